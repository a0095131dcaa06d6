/* Matches sends with receives through one queue for each sender, receiver and stream. */
#include "verify/messages.h"

#include <stdlib.h>
#include <string.h>

/* A send or receive that has started and waits for its partner. Those with the same sender,
 * receiver and stream form a queue. Only in the head of a queue are `last` and `next_queue` valid;
 * the latter links to the queue of another stream between the same two ranks. */
struct pending_message {
    struct event event;
    bool sends;
    int stream;
    struct contents data;
    char *notes;
    struct pending_message *next, *last, *next_queue;
};

static const struct step_record *record_of(const struct verifier *v, struct event event)
{
    return &v->rank_states[event.rank].schedule.steps[event.at];
}

bool matcher_open(struct matcher *matcher, struct verifier *v)
{
    size_t ranks = (size_t)v->test->ranks;
    *matcher = (struct matcher){
        .between = (struct pending_message **)calloc(ranks * ranks, sizeof(void *)),
        .ranks = v->test->ranks};
    return matcher->between || verifier_out_of_memory(v);
}

static void free_queue(struct pending_message *pending)
{
    while (pending) {
        struct pending_message *next = pending->next;
        free(pending->data.ranges);
        free(pending->notes);
        free(pending);
        pending = next;
    }
}

void matcher_close(struct matcher *matcher)
{
    for (int i = 0; matcher->waiting > 0 && i < matcher->ranks * matcher->ranks; i++)
        for (struct pending_message *queue = matcher->between[i]; queue;) {
            struct pending_message *next = queue->next_queue;
            free_queue(queue);
            queue = next;
        }
    free_queue(matcher->spare);
    free((void *)matcher->between);
}

static int receiver_of(const struct step_record *record, int rank)
{
    return record->kind == STEP_SEND ? record->peer : rank;
}

/* Returns the sender under which a message is queued. All senders on STREAM_ANY share one queue,
 * which is filed under the receiver itself. */
static int sender_of(const struct step_record *record, int rank)
{
    if (record->stream == STREAM_ANY)
        return receiver_of(record, rank);
    return record->kind == STEP_SEND ? rank : record->peer;
}

static struct pending_message **queue_of(const struct matcher *matcher,
                                         const struct step_record *record, int rank)
{
    struct pending_message **queue =
        &matcher->between[receiver_of(record, rank) * matcher->ranks + sender_of(record, rank)];
    while (*queue && (*queue)->stream != record->stream)
        queue = &(*queue)->next_queue;
    return queue;
}

/* Reads a send's data. That happens as the send starts, because it may be buffered. */
static bool read_send_data(struct verifier *v, struct pending_message *pending)
{
    struct span from = record_of(v, pending->event)->from;
    if (from.buffer == BUFFER_NOTES && from.bytes > 0) {
        pending->notes = malloc(from.bytes);
        if (!pending->notes)
            return verifier_out_of_memory(v);
        const char *notes = v->rank_states[pending->event.rank].schedule.notes;
        memcpy(pending->notes, notes + from.offset, from.bytes);
    }
    return memory_read(v, pending->event.rank, pending->event.at, from, &pending->data);
}

static bool deliver(struct verifier *v, const struct pending_message *send, struct event receive)
{
    struct span from = record_of(v, send->event)->from;
    struct span to = record_of(v, receive)->to;
    if (from.bytes != to.bytes)
        return verifier_fail(v, FAULT_SIZE, receive.rank, receive.at,
                             "takes %zu B, but step %d of rank %d sends %zu B", to.bytes,
                             send->event.at, send->event.rank, from.bytes);
    if (to.bytes > 0 && (to.buffer == BUFFER_NOTES) != (send->notes != NULL))
        return verifier_fail(v, FAULT_MALFORMED, receive.rank, receive.at,
                             "mixes notes and data with rank %d", send->event.rank);
    if (send->notes) {
        const struct rank_state *sender = &v->rank_states[send->event.rank];
        if (!sender->finished[send->event.at] &&
            memcmp(send->notes, (char *)sender->schedule.notes + from.offset, from.bytes) != 0)
            return verifier_fail(v, FAULT_RACE, send->event.rank, send->event.at,
                                 "its notes change while it is under way");
        memcpy((char *)v->rank_states[receive.rank].schedule.notes + to.offset, send->notes,
               to.bytes);
    }
    return memory_write(v, receive.rank, receive.at, to, &send->data);
}

static struct pending_message *take_spare(struct matcher *matcher)
{
    struct pending_message *pending = matcher->spare;
    if (!pending)
        return calloc(1, sizeof *pending);
    matcher->spare = pending->next;
    return pending;
}

static void put_spare(struct matcher *matcher, struct pending_message *pending)
{
    free(pending->notes);
    *pending = (struct pending_message){.data = pending->data, .next = matcher->spare};
    matcher->spare = pending;
}

static void enqueue(struct pending_message **queue, struct pending_message *pending)
{
    if (*queue)
        (*queue)->last->next = pending;
    else
        *queue = pending;
    (*queue)->last = pending;
}

static struct pending_message *dequeue(struct pending_message **queue)
{
    struct pending_message *head = *queue;
    if (head->next) {
        head->next->last = head->last;
        head->next->next_queue = head->next_queue;
    }
    *queue = head->next ? head->next : head->next_queue;
    return head;
}

bool matcher_start(struct matcher *matcher, struct verifier *v, struct event event,
                   struct event *partner)
{
    const struct step_record *record = record_of(v, event);
    struct pending_message *pending = take_spare(matcher);
    if (!pending)
        return verifier_out_of_memory(v);
    *pending = (struct pending_message){.event = event,
                                        .sends = record->kind == STEP_SEND,
                                        .stream = record->stream,
                                        .data = pending->data};
    bool ok = !pending->sends || read_send_data(v, pending);
    struct pending_message **queue = queue_of(matcher, record, event.rank);
    if (!*queue || (*queue)->sends == pending->sends) {
        enqueue(queue, pending);
        matcher->waiting++;
        partner->at = NO_STEP;
        return ok;
    }
    struct pending_message *other = dequeue(queue);
    matcher->waiting--;
    *partner = other->event;
    ok = ok && (pending->sends ? deliver(v, pending, *partner) : deliver(v, other, event));
    put_spare(matcher, pending);
    put_spare(matcher, other);
    return ok;
}

/* Counts the sends less the receives with the sender, receiver and stream of `message`, whether
 * they have started or not. */
static int excess_sends(const struct verifier *v, struct event message)
{
    const struct step_record *model = record_of(v, message);
    int sender = sender_of(model, message.rank);
    int receiver = receiver_of(model, message.rank);
    int count = 0;
    for (int rank = 0; rank < v->test->ranks; rank++) {
        const struct schedule *s = &v->rank_states[rank].schedule;
        if (rank != sender && rank != receiver && sender != receiver)
            continue;
        for (const struct step_record *record = s->steps; record != s->steps + s->count; record++)
            if (record->kind <= STEP_RECEIVE && record->stream == model->stream &&
                sender_of(record, rank) == sender && receiver_of(record, rank) == receiver)
                count += record->kind == STEP_SEND ? 1 : -1;
    }
    return count;
}

bool matcher_check_counts(const struct matcher *matcher, struct verifier *v)
{
    for (int i = 0; matcher->waiting > 0 && i < matcher->ranks * matcher->ranks; i++)
        for (const struct pending_message *head = matcher->between[i]; head;
             head = head->next_queue)
            if (excess_sends(v, head->event) * (head->sends ? 1 : -1) > 0)
                return verifier_fail(v, FAULT_UNMATCHED, head->event.rank, head->event.at,
                                     "rank %d has no %s for it on stream %d",
                                     record_of(v, head->event)->peer,
                                     head->sends ? "receive" : "send", head->stream);
    return true;
}
