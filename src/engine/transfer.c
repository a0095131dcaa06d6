/* A schedule's sends and receives.
 *
 * Mail always has a header. Through the host, a part's first message to each peer on each stream is
 * an envelope: the header, and the data too if it is short. Longer data follows by itself, in
 * fragments, and without a copy if it is flat. No receive on that stream finishes until the header
 * has been checked. */
#include "engine/state.h"
#include "host/message.h"
#include "shm/mailbox.h"

enum {
    /* Hosts take any number of short messages that nobody has asked for yet. So a sender waits for
     * its receiver after so many envelopes, or as many times their room in bytes. */
    MOST_UNCONFIRMED = 256
};

/* A receive that is posted before its stream's header has been checked may get too long a message.
 * Open MPI's single copy then writes past the buffer, and MPICH calls the world's handler. Waiting
 * is nearly free, since a host announces a long message at once. SimGrid does not. */
#ifdef CHOIR_SIMULATED
static const bool posts_ahead = true;
#else
static const bool posts_ahead = false;
#endif

static int peer_of(const struct run *run, const struct step_record *record)
{
    return record->peer == ANY_PEER ? MPI_ANY_SOURCE : run->binding.routes->peers[record->peer];
}

static int tag_of(const struct run *run, const struct step_record *record)
{
    int receiver = record->kind == STEP_SEND ? record->peer : run->problem.rank;
    return routes_tag(run->binding.routes, receiver) + record->stream;
}

static bool accept(struct run *run, const struct step_record *record, const struct header *header)
{
    size_t room = record->to.bytes;
    if (header->signature.digest == run->binding.header.signature.digest &&
        (run->binding.takes_shorter ? header->bytes <= room : header->bytes == room))
        return true;
    run->mismatch = (struct mismatch){record->peer, room, *header};
    run->error = ERROR_MISMATCH;
    return false;
}

static struct cursor data_of(const struct run *run, const struct step_record *record)
{
    return step_cursor(run, record->kind == STEP_SEND ? record->from : record->to);
}

static struct carrier *take_carrier(struct run *run, step s)
{
    if (!(run->states[s].carrier = carrier_take(&run->carriers)))
        run->error = MPI_ERR_NO_MEM;
    return run->states[s].carrier;
}

static int post(const struct run *run, const struct step_record *record, char *data, size_t bytes,
                bool synchronous, MPI_Request *request)
{
    int peer = peer_of(run, record);
    int tag = tag_of(run, record);
    return record->kind == STEP_SEND ? message_send(data, bytes, peer, tag, synchronous, request)
                                     : message_receive(data, bytes, peer, tag, request);
}

static size_t fragment_bytes(const struct carrier *carrier, size_t fragment)
{
    return smaller(FRAGMENT, carrier->bytes - fragment * FRAGMENT);
}

static char *bounce_for(const struct carrier *carrier, size_t fragment)
{
    return carrier->bounce + fragment % FEW_FRAGMENTS * FRAGMENT;
}

static bool all_are_posted(const struct carrier *carrier)
{
    return carrier->posted * FRAGMENT >= carrier->bytes;
}

static void post_fragments(struct run *run, const struct step_record *record,
                           struct carrier *carrier)
{
    while (!run->error && !all_are_posted(carrier) &&
           carrier->posted < carrier->done + carrier->most_posted) {
        size_t fragment = carrier->posted;
        size_t bytes = fragment_bytes(carrier, fragment);
        struct cursor data = cursor_at(data_of(run, record), (ptrdiff_t)(fragment * FRAGMENT));
        char *memory = data.map ? bounce_for(carrier, fragment) : data.base;
        if (data.map && record->kind == STEP_SEND)
            cursor_pack(memory, data, bytes);
        run->error = post(run, record, memory, bytes, carrier->synchronous,
                          &carrier->requests[fragment % carrier->most_posted]);
        carrier->posted += !run->error;
    }
}

static void start_fragments(struct run *run, const struct step_record *record,
                            struct carrier *carrier, size_t bytes, bool synchronous)
{
    carrier->synchronous = synchronous;
    if (!run->error && !carrier_load(carrier, bytes, data_of(run, record).map))
        run->error = MPI_ERR_NO_MEM;
    post_fragments(run, record, carrier);
}

/* Hands the oldest fragment's request to the run, or ends the step if there is none. */
static enum outcome await_fragment(struct run *run, step s, MPI_Request *request)
{
    struct carrier *carrier = run->states[s].carrier;
    if (carrier->done < carrier->posted) {
        *request = carrier->requests[carrier->done % carrier->most_posted];
        return all_are_posted(carrier) ? IN_FLIGHT : UNDER_WAY;
    }
    run->states[s].carrier = NULL;
    carrier_put_back(&run->carriers, carrier);
    return run->error ? NOT_YET : FINISHED;
}

/* Data that has no envelope. */
static enum outcome start_data(struct run *run, step s, size_t bytes, bool synchronous)
{
    const struct step_record *record = &run->schedule.steps[s];
    MPI_Request *request = &run->requests[run->outstanding];
    struct cursor data = data_of(run, record);
    if (!bytes || (!data.map && bytes <= FRAGMENT)) {
        run->error = post(run, record, data.base, bytes, synchronous, request);
        return run->error ? NOT_YET : IN_FLIGHT;
    }
    if (!take_carrier(run, s))
        return NOT_YET;
    start_fragments(run, record, run->states[s].carrier, bytes, synchronous);
    return await_fragment(run, s, request);
}

static enum outcome send_envelope(struct run *run, step s, struct header header, bool synchronous)
{
    const struct step_record *record = &run->schedule.steps[s];
    struct carrier *carrier = take_carrier(run, s);
    if (!carrier)
        return NOT_YET;
    bool followed = header.bytes > ENVELOPE_ROOM;
    size_t inside = followed ? 0 : header.bytes;
    carrier->header = header;
    cursor_pack(carrier->payload, data_of(run, record), inside);
    run->error = post(run, record, (char *)&carrier->header, sizeof header + inside,
                      synchronous && !followed, &run->requests[run->outstanding]);
    if (run->error)
        return NOT_YET;
    carrier->envelope_is_out = true;
    if (followed)
        start_fragments(run, record, carrier, header.bytes, synchronous);
    return all_are_posted(carrier) ? IN_FLIGHT : UNDER_WAY;
}

static bool by_mail(const struct run *run, const struct step_record *record)
{
    const int *node_of = run->problem.shape.layout->node_of;
    return record->stream != STREAM_ANY && run->binding.node &&
           node_of[record->peer] == node_of[run->problem.rank];
}

static int inbox_of(const struct run *run, const struct step_record *record)
{
    return run->binding.routes->local_ranks[peer_of(run, record)];
}

static bool is_first(const struct step_record *record)
{
    return record->behind == AT_START || record->stream == STREAM_ANY;
}

static enum outcome send(struct run *run, step s)
{
    const struct step_record *record = &run->schedule.steps[s];
    struct routes *routes = run->binding.routes;
    _Atomic unsigned short *debt = &routes->unconfirmed[peer_of(run, record)];
    size_t unconfirmed = atomic_load_explicit(debt, memory_order_relaxed);
    struct cursor data = data_of(run, record);
    struct header header = run->binding.header;
    header.bytes = record->from.bytes;
    bool confirms = is_first(record) && unconfirmed >= MOST_UNCONFIRMED;
    enum delivery delivery = DELIVERY_BY_MESSAGE;
    if (by_mail(run, record))
        delivery = mailbox_send(run->binding.node, inbox_of(run, record), tag_of(run, record),
                                &header, confirms ? NULL : &data);
    if (delivery == DELIVERY_NOT_YET)
        return NOT_YET;

    size_t weight = is_first(record) + divide_up(header.bytes, ENVELOPE_ROOM) * !is_first(record);
    atomic_store_explicit(
        debt, confirms ? 0 : (unsigned short)smaller(unconfirmed + weight, MOST_UNCONFIRMED),
        memory_order_relaxed);
    atomic_store_explicit(routes_last_call(routes, record->peer), (uint32_t)header.number,
                          memory_order_relaxed);
    if (delivery == DELIVERY_DONE)
        return FINISHED;
    bool synchronous = record->synchronous || confirms;
    if (!by_mail(run, record) && is_first(record))
        return send_envelope(run, s, header, synchronous);
    return start_data(run, s, header.bytes, synchronous);
}

/* Long mail leaves only a notice in the inbox. It still goes that way, so that its receive is
 * posted in order with the mail before it. */
static enum outcome receive_mail(struct run *run, step s)
{
    const struct step_record *record = &run->schedule.steps[s];
    struct header header;
    enum delivery delivery =
        mailbox_receive(run->binding.node, inbox_of(run, record), tag_of(run, record), &header,
                        data_of(run, record), record->to.bytes);
    if (delivery == DELIVERY_NOT_YET || !accept(run, record, &header))
        return NOT_YET;
    return delivery == DELIVERY_DONE ? FINISHED : start_data(run, s, header.bytes, false);
}

static enum outcome receive(struct run *run, step s)
{
    const struct step_record *record = &run->schedule.steps[s];
    run->states[s].head = is_first(record) ? s : run->states[record->behind].head;
    if (by_mail(run, record))
        return receive_mail(run, s);
    if (!is_first(record))
        return start_data(run, s, record->to.bytes, false);
    struct carrier *carrier = take_carrier(run, s);
    if (!carrier)
        return NOT_YET;
    carrier->header = run->binding.header; /* so one that never comes is no mismatch */
    carrier->header.bytes = record->to.bytes;
    run->error = post(run, record, (char *)&carrier->header, sizeof carrier->header + ENVELOPE_ROOM,
                      false, &run->requests[run->outstanding]);
    if (run->error)
        return NOT_YET;
    carrier->envelope_is_out = true;
    if (posts_ahead && record->to.bytes <= ENVELOPE_ROOM)
        return IN_FLIGHT;
    if (!posts_ahead || run->binding.takes_shorter)
        return UNDER_WAY;
    start_fragments(run, record, carrier, record->to.bytes, false);
    return all_are_posted(carrier) ? IN_FLIGHT : UNDER_WAY;
}

static bool awaits_envelope(const struct run *run, step s)
{
    const struct carrier *carrier = run->states[s].carrier;
    return run->schedule.steps[s].kind == STEP_RECEIVE && carrier && carrier->envelope_is_out;
}

bool transfer_is_unchecked(const struct run *run, step s)
{
    return run->schedule.steps[s].kind == STEP_RECEIVE && awaits_envelope(run, run->states[s].head);
}

void transfer_explain(struct run *run, step s)
{
    if (awaits_envelope(run, s))
        accept(run, &run->schedule.steps[s], &run->states[s].carrier->header);
}

enum outcome transfer_start(struct run *run, step s)
{
    return run->schedule.steps[s].kind == STEP_SEND ? send(run, s) : receive(run, s);
}

static void open_envelope(struct run *run, const struct step_record *record,
                          struct carrier *carrier)
{
    size_t bytes = carrier->header.bytes;
    if (!accept(run, record, &carrier->header) || carrier->bytes)
        return;
    if (bytes <= ENVELOPE_ROOM)
        cursor_unpack(data_of(run, record), carrier->payload, bytes);
    else
        start_fragments(run, record, carrier, bytes, false);
}

static void finish_fragment(struct run *run, const struct step_record *record,
                            struct carrier *carrier)
{
    size_t fragment = carrier->done++;
    struct cursor data = cursor_at(data_of(run, record), (ptrdiff_t)(fragment * FRAGMENT));
    if (data.map && record->kind == STEP_RECEIVE)
        cursor_unpack(data, bounce_for(carrier, fragment), fragment_bytes(carrier, fragment));
    post_fragments(run, record, carrier);
}

enum outcome transfer_continue(struct run *run, step s, MPI_Request *request)
{
    const struct step_record *record = &run->schedule.steps[s];
    struct carrier *carrier = run->states[s].carrier;
    if (!carrier)
        return FINISHED;
    if (!carrier->envelope_is_out)
        finish_fragment(run, record, carrier);
    else if (record->kind == STEP_RECEIVE)
        open_envelope(run, record, carrier);
    carrier->envelope_is_out = false;
    return await_fragment(run, s, request);
}

void transfer_cancel(struct run *run, step s, MPI_Request *request)
{
    struct carrier *carrier = run->states[s].carrier;
    if (run->schedule.steps[s].kind != STEP_RECEIVE)
        return;
    if (*request != host.request_null)
        host.Cancel(request);
    for (size_t fragment = carrier ? carrier->done + !carrier->envelope_is_out : 0;
         carrier && fragment < carrier->posted; fragment++)
        host.Cancel(&carrier->requests[fragment % carrier->most_posted]);
}
