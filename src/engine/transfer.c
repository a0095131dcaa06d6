/* A schedule's sends and receives, as the host's messages.
 *
 * Long data goes in fragments. Where the receiver knows only an upper bound of its length, the last
 * fragment is one that is not full, and may be empty. */
#include "engine/state.h"

struct address step_address(const struct run *run, const struct step_record *record)
{
    const struct routes *routes = run->binding.routes;
    int receiver = record->kind == STEP_SEND ? record->peer : run->binding.problem->rank;
    return (struct address){record->peer == ANY_PEER ? MPI_ANY_SOURCE : routes->peers[record->peer],
                            routes_tag(routes, receiver) + record->stream};
}

struct pace transfer_pace(struct run *run, const struct step_record *record)
{
    enum {
        MOST_UNCONFIRMED = 256,
        BYTES_LIKE_A_MESSAGE = 16 * KIB
    };
    struct routes *routes = run->binding.routes;
    return (struct pace){
        &routes->unconfirmed[routes->peers[record->peer]],
        (unsigned)smaller(1 + record->from.bytes / BYTES_LIKE_A_MESSAGE, MOST_UNCONFIRMED / 16),
        record->synchronous ? 0 : MOST_UNCONFIRMED,
        run->binding.takes_shorter ? routes_last_call(routes, record->peer) : &run->unread_call};
}

static struct span span_of(const struct step_record *record)
{
    return record->kind == STEP_SEND ? record->from : record->to;
}

static size_t fragments_of(const struct run *run, const struct step_record *record)
{
    return larger(divide_up(span_of(record).bytes + run->binding.takes_shorter, FRAGMENT), 1);
}

static size_t fragment_bytes(const struct step_record *record, size_t fragment)
{
    return smaller(FRAGMENT, span_of(record).bytes - fragment * FRAGMENT);
}

static bool is_scattered(const struct run *run, struct span span)
{
    return span.bytes && ((span.buffer == BUFFER_INPUT && run->binding.input.map) ||
                          (span.buffer == BUFFER_OUTPUT && run->binding.output.map));
}

bool transfer_is_simple(const struct run *run, const struct step_record *record)
{
    return fragments_of(run, record) == 1 && !is_scattered(run, span_of(record));
}

static struct cursor fragment_cursor(const struct run *run, const struct step_record *record,
                                     size_t fragment)
{
    return cursor_at(step_cursor(run, span_of(record)), (ptrdiff_t)(fragment * FRAGMENT));
}

static char *packed_fragment(struct staging *staging, size_t fragment)
{
    return staging->buffer + fragment % MOST_SCATTERED_FRAGMENTS * FRAGMENT;
}

static size_t bytes_received(MPI_Status *status)
{
    int bytes = 0;
    host.Get_count(status, host.byte, &bytes);
    return bytes < 0 ? 0 : (size_t)bytes;
}

static void refuse(struct run *run, const struct step_record *record, size_t bytes)
{
    run->outcome.mismatch = (struct mismatch){record->peer, record->to.bytes, bytes};
    run->outcome.error = ERROR_MISMATCH;
}

/* Hosts take a message that is longer than its receive badly: Open MPI's single copy writes past
 * the buffer, and MPICH calls the world's handler. */
static bool has_come_and_fits(struct run *run, const struct step_record *record,
                              struct address from, size_t fragment)
{
    int found = false;
    MPI_Status status;
    run->outcome.error = host.Iprobe(from.peer, from.tag, message_world, &found, &status);
    if (found && bytes_received(&status) > fragment_bytes(record, fragment))
        refuse(run, record, fragment * FRAGMENT + bytes_received(&status));
    return found && !run->outcome.error;
}

static bool post_fragment(struct run *run, step s, size_t fragment, MPI_Request *request)
{
    const struct step_record *record = &run->schedule.steps[s];
    struct address address = step_address(run, record);
    struct cursor data = fragment_cursor(run, record, fragment);
    struct staging *staging = run->states[s].staging;
    char *memory = staging && data.map ? packed_fragment(staging, fragment) : data.base;
    size_t bytes = fragment_bytes(record, fragment);
    address.tag += run->label;
    if (record->kind == STEP_RECEIVE) {
        if (run->probes && !has_come_and_fits(run, record, address, fragment))
            return false;
        run->outcome.error = host.Irecv(memory, (int)bytes, host.byte, address.peer, address.tag,
                                        message_world, request);
        return !run->outcome.error;
    }
    if (data.map && bytes)
        cursor_pack(memory, data, bytes);
    bool synchronous =
        run->is_paced ? send_is_synchronous(run, transfer_pace(run, record)) : record->synchronous;
    run->outcome.error = (synchronous ? host.Issend : host.Isend)(
        memory, (int)bytes, host.byte, address.peer, address.tag, message_world, request);
    return !run->outcome.error;
}

/* How many of the step's fragments may be in flight. A receive for one that is never sent could
 * take a later call's. */
static size_t window_of(const struct run *run, const struct step_record *record)
{
    if (record->kind == STEP_RECEIVE && run->binding.takes_shorter)
        return 1;
    return is_scattered(run, span_of(record)) ? MOST_SCATTERED_FRAGMENTS : MOST_FRAGMENTS;
}

enum posting transfer_post(struct run *run, step s, MPI_Request *request)
{
    const struct step_record *record = &run->schedule.steps[s];
    if (transfer_is_simple(run, record))
        return post_fragment(run, s, 0, request) ? POSTED_ALL : POSTED_NOTHING;

    struct span span = span_of(record);
    size_t room = is_scattered(run, span)
                      ? smaller(span.bytes, (size_t)MOST_SCATTERED_FRAGMENTS * FRAGMENT)
                      : 0;
    struct staging *staging = run->states[s].staging;
    if (!staging &&
        !(staging = run->states[s].staging = staging_take(&run->unused_staging, room))) {
        run->outcome.error = MPI_ERR_NO_MEM;
        return POSTED_NOTHING;
    }
    size_t fragments = fragments_of(run, record);
    size_t end = smaller(fragments, staging->done + window_of(run, record));
    while (staging->posted < end &&
           post_fragment(run, s, staging->posted,
                         &staging->requests[staging->posted % MOST_FRAGMENTS]))
        staging->posted++;
    if (staging->posted == staging->done)
        return POSTED_NOTHING;
    *request = staging->requests[staging->done % MOST_FRAGMENTS];
    return staging->posted == fragments ? POSTED_ALL : POSTED_SOME;
}

void transfer_check_length(struct run *run, const struct step_record *record, MPI_Status *status,
                           size_t expected)
{
    if (bytes_received(status) != expected)
        refuse(run, record, 0);
}

bool transfer_complete(struct run *run, step s, MPI_Status *status)
{
    const struct step_record *record = &run->schedule.steps[s];
    struct staging *staging = run->states[s].staging;
    bool receives = record->kind == STEP_RECEIVE;
    size_t fragment = staging ? staging->done++ : 0, bytes = fragment_bytes(record, fragment);
    if (receives && run->checks_lengths)
        transfer_check_length(run, record, status, bytes);
    if (!staging || run->outcome.error)
        return !run->outcome.error;

    if (receives && run->binding.takes_shorter)
        bytes = bytes_received(status);
    if (receives && is_scattered(run, record->to))
        cursor_unpack(fragment_cursor(run, record, fragment), packed_fragment(staging, fragment),
                      bytes);
    if (bytes == FRAGMENT && staging->done < fragments_of(run, record))
        return false;
    run->states[s].staging = NULL;
    staging_put_back(&run->unused_staging, staging);
    return true;
}

void transfer_fail(struct run *run, const struct step_record *record, int error, MPI_Status *status)
{
    int class = MPI_SUCCESS;
    host.Error_class(error, &class);
    run->outcome.error = error;
    /* Open MPI's status has the length that was sent, and MPICH's the room. */
    if (class == MPI_ERR_TRUNCATE && record->kind == STEP_RECEIVE)
        refuse(run, record,
               bytes_received(status) > record->to.bytes ? bytes_received(status)
                                                         : LONGER_THAN_ROOM);
}
