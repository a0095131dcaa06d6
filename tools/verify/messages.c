#include "verify/messages.h"

#include <stdlib.h>
#include <string.h>

/* A send or receive that has started and waits for its partner. Those of one channel form a queue,
 * whose head also links to the next channel between the same two ranks. */
struct posting {
    struct event event;
    bool sends;
    int stream;
    struct contents data;
    char *notes;
    struct posting *next, *last, *next_channel;
};

static const struct step_record *record_of(const struct verifier *v, struct event event)
{
    return &v->rank_states[event.rank].schedule.steps[event.at];
}

bool post_open(struct post *post, struct verifier *v)
{
    size_t ranks = (size_t)v->test->ranks;
    *post = (struct post){.between = (struct posting **)calloc(ranks * ranks, sizeof(void *)),
                          .ranks = v->test->ranks};
    return post->between || verifier_out_of_memory(v);
}

static void free_queue(struct posting *posting)
{
    while (posting) {
        struct posting *next = posting->next;
        free(posting->data.ranges);
        free(posting->notes);
        free(posting);
        posting = next;
    }
}

void post_close(struct post *post)
{
    for (int i = 0; post->waiting > 0 && i < post->ranks * post->ranks; i++)
        for (struct posting *channel = post->between[i]; channel;) {
            struct posting *next = channel->next_channel;
            free_queue(channel);
            channel = next;
        }
    free_queue(post->spare);
    free((void *)post->between);
}

static int receiver_of(const struct step_record *record, int rank)
{
    return record->kind == STEP_SEND ? record->peer : rank;
}

/* All senders on STREAM_ANY share one channel, filed under the receiver itself. */
static int sender_of(const struct step_record *record, int rank)
{
    if (record->stream == STREAM_ANY)
        return receiver_of(record, rank);
    return record->kind == STEP_SEND ? rank : record->peer;
}

static struct posting **channel_of(const struct post *post, const struct step_record *record,
                                   int rank)
{
    struct posting **channel =
        &post->between[receiver_of(record, rank) * post->ranks + sender_of(record, rank)];
    while (*channel && (*channel)->stream != record->stream)
        channel = &(*channel)->next_channel;
    return channel;
}

/* A send takes its data as it starts, for it may be buffered. */
static bool load(struct verifier *v, struct posting *posting)
{
    struct span from = record_of(v, posting->event)->from;
    if (from.buffer == BUFFER_NOTES && from.bytes > 0) {
        posting->notes = malloc(from.bytes);
        if (!posting->notes)
            return verifier_out_of_memory(v);
        const char *notes = v->rank_states[posting->event.rank].schedule.notes;
        memcpy(posting->notes, notes + from.offset, from.bytes);
    }
    return memory_read(v, posting->event.rank, posting->event.at, from, &posting->data);
}

static bool deliver(struct verifier *v, const struct posting *send, struct event receive)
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

static struct posting *take_spare(struct post *post)
{
    struct posting *posting = post->spare;
    if (!posting)
        return calloc(1, sizeof *posting);
    post->spare = posting->next;
    return posting;
}

static void put_spare(struct post *post, struct posting *posting)
{
    free(posting->notes);
    *posting = (struct posting){.data = posting->data, .next = post->spare};
    post->spare = posting;
}

static void enqueue(struct posting **channel, struct posting *posting)
{
    if (*channel)
        (*channel)->last->next = posting;
    else
        *channel = posting;
    (*channel)->last = posting;
}

static struct posting *dequeue(struct posting **channel)
{
    struct posting *head = *channel;
    if (head->next) {
        head->next->last = head->last;
        head->next->next_channel = head->next_channel;
    }
    *channel = head->next ? head->next : head->next_channel;
    return head;
}

bool post_start(struct post *post, struct verifier *v, struct event event, struct event *partner)
{
    const struct step_record *record = record_of(v, event);
    struct posting *posting = take_spare(post);
    if (!posting)
        return verifier_out_of_memory(v);
    *posting = (struct posting){.event = event,
                                .sends = record->kind == STEP_SEND,
                                .stream = record->stream,
                                .data = posting->data};
    bool sound = !posting->sends || load(v, posting);
    struct posting **channel = channel_of(post, record, event.rank);
    if (!*channel || (*channel)->sends == posting->sends) {
        enqueue(channel, posting);
        post->waiting++;
        partner->at = NO_STEP;
        return sound;
    }
    struct posting *other = dequeue(channel);
    post->waiting--;
    *partner = other->event;
    sound = sound && (posting->sends ? deliver(v, posting, *partner) : deliver(v, other, event));
    put_spare(post, posting);
    put_spare(post, other);
    return sound;
}

/* Sends less receives on the channel of `message`, whether they have started or not. */
static int surplus(const struct verifier *v, struct event message)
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

bool post_check_counts(const struct post *post, struct verifier *v)
{
    for (int i = 0; post->waiting > 0 && i < post->ranks * post->ranks; i++)
        for (const struct posting *head = post->between[i]; head; head = head->next_channel)
            if (surplus(v, head->event) * (head->sends ? 1 : -1) > 0)
                return verifier_fail(v, FAULT_UNMATCHED, head->event.rank, head->event.at,
                                     "rank %d has no %s for it on stream %d",
                                     record_of(v, head->event)->peer,
                                     head->sends ? "receive" : "send", head->stream);
    return true;
}
