/* Turns a schedule's sends and receives into the host's messages.
 *
 * Long data is sent in fragments (staging.h). If the receiver knows only an upper bound of the
 * length, it recognises the last fragment by its not being full, so that one may be empty. Data
 * that is just too long for the host's eager protocol is also sent in fragments, where start-up has
 * measured that to be faster (struct eager_split). */
#include "engine/state.h"
#include "host/simulator.h"

struct address step_address(const struct run *run, const struct step_record *record)
{
    const struct routes *routes = run->binding.routes;
    int receiver = record->kind == STEP_SEND ? record->peer : run->binding.problem->rank;
    return (struct address){record->peer == ANY_PEER ? MPI_ANY_SOURCE : routes->peers[record->peer],
                            routes_tag(routes, receiver) + record->stream};
}

/* A send counts as one unit, plus one for each BYTES_PER_UNIT, and at most as a sixteenth of the
 * limit. A send that the schedule makes synchronous gets a limit of 0. */
struct flow_control transfer_flow_control(struct run *run, const struct step_record *record)
{
    enum {
        MOST_UNACKNOWLEDGED = 256,
        BYTES_PER_UNIT = 16 * KIB
    };
    struct routes *routes = run->binding.routes;
    return (struct flow_control){
        &routes->unacknowledged[routes->peers[record->peer]],
        (unsigned)smaller(1 + record->from.bytes / BYTES_PER_UNIT, MOST_UNACKNOWLEDGED / 16),
        record->synchronous ? 0 : MOST_UNACKNOWLEDGED,
        message_may_be_missing(run, record) ? routes_last_call(routes, record->peer)
                                            : &run->dummy_last_call};
}

static struct span span_of(const struct step_record *record)
{
    return record->kind == STEP_SEND ? record->from : record->to;
}

/* Returns the length of each fragment of the step but the last. */
static size_t full_fragment(const struct run *run, const struct step_record *record)
{
    size_t bytes = span_of(record).bytes;
    if (run->binding.takes_shorter)
        return FRAGMENT_OF_UNKNOWN_LENGTH;
    return bytes >= run->eager_split.shortest && bytes <= run->eager_split.longest && bytes
               ? run->eager_split.shortest / 2
               : FRAGMENT;
}

size_t transfer_fragments(const struct run *run, const struct step_record *record)
{
    return larger(
        divide_up(span_of(record).bytes + run->binding.takes_shorter, full_fragment(run, record)),
        1);
}

struct span transfer_fragment(const struct run *run, const struct step_record *record,
                              size_t fragment)
{
    size_t full = full_fragment(run, record), start = fragment * full;
    return subspan(span_of(record), start, smaller(full, span_of(record).bytes - start));
}

/* Whether the span lies in a buffer of the program's that is not contiguous. */
static bool is_scattered(const struct run *run, struct span span)
{
    return span.bytes && ((span.buffer == BUFFER_INPUT && run->binding.input.map) ||
                          (span.buffer == BUFFER_OUTPUT && run->binding.output.map));
}

static char *packed_fragment(struct staging *staging, size_t fragment)
{
    return staging->buffer + fragment % staging->window * staging->full;
}

static size_t bytes_received(MPI_Status *status)
{
    int bytes = 0;
    host.Get_count(status, host.byte, &bytes);
    return bytes < 0 ? 0 : (size_t)bytes;
}

/* Fails the run because a message of the wrong length has come for this receive. `bytes` is as in
 * struct mismatch. */
static void fail_with_mismatch(struct run *run, const struct step_record *record, size_t bytes)
{
    run->outcome.mismatch = (struct mismatch){record->peer, record->to.bytes, bytes};
    run->outcome.error = ERROR_MISMATCH;
}

/* Probes for a fragment, and returns whether it has arrived and fits its receive. If it is too long
 * the run fails, and if it is not full it is noted as the last. The host must never get to match a
 * message that is longer than its receive: Open MPI's single copy then writes past the buffer, and
 * MPICH calls the error handler of MPI_COMM_WORLD. */
static bool has_arrived_and_fits(struct run *run, step s, struct address from, size_t fragment)
{
    const struct step_record *record = &run->schedule.steps[s];
    int found = false;
    MPI_Status status;
    run->outcome.error = host.Iprobe(from.peer, from.tag, message_world, &found, &status);
    if (!found || run->outcome.error)
        return false;
    size_t bytes = bytes_received(&status), full = full_fragment(run, record);
    if (bytes > transfer_fragment(run, record, fragment).bytes)
        fail_with_mismatch(run, record, fragment * full + bytes);
    if (run->states[s].staging && bytes < full)
        run->states[s].staging->fragments = fragment + 1;
    return !run->outcome.error;
}

/* Whether the step is a receive that may get fewer fragments than it has room for. A receive for a
 * fragment that is never sent could match a later call's message. So each is posted only when the
 * fragment before has arrived, or a probe has found its message. */
static bool may_end_early(const struct run *run, const struct step_record *record)
{
    return record->kind == STEP_RECEIVE && run->binding.takes_shorter;
}

/* Posts the send or receive of one fragment. Returns false after an error, or if the receive needs
 * a probe and that has found nothing yet. */
static bool post_fragment(struct run *run, step s, size_t fragment, MPI_Request *request)
{
    const struct step_record *record = &run->schedule.steps[s];
    struct address address = step_address(run, record);
    struct span span = transfer_fragment(run, record, fragment);
    struct cursor data = step_cursor(run, span);
    struct staging *staging = run->states[s].staging;
    char *memory = staging && data.map ? packed_fragment(staging, fragment) : data.base;
    size_t bytes = span.bytes;
    address.tag += run->label;
    if (record->kind == STEP_RECEIVE) {
        bool probes =
            run->probes || (staging && may_end_early(run, record) && fragment > staging->done);
        if (probes && !has_arrived_and_fits(run, s, address, fragment))
            return false;
        run->outcome.error = host.Irecv(memory, (int)bytes, host.byte, address.peer, address.tag,
                                        message_world, request);
        return !run->outcome.error;
    }
    if (data.map && bytes)
        cursor_pack(memory, data, bytes);
    bool synchronous = run->has_flow_control
                           ? send_is_synchronous(run, transfer_flow_control(run, record))
                           : record->synchronous;
    run->outcome.error = (synchronous ? host.Issend : host.Isend)(
        memory, (int)bytes, host.byte, address.peer, address.tag, message_world, request);
    return !run->outcome.error;
}

/* Returns how many of the step's fragments may be in flight at once. */
static size_t window_of(const struct run *run, const struct step_record *record)
{
    bool is_simulated_probe = may_end_early(run, record) && SIMULATED;
    if (!is_scattered(run, span_of(record)))
        return is_simulated_probe ? 1 : MOST_FRAGMENTS;
    return run->binding.takes_shorter ? 1 : MOST_SCATTERED_FRAGMENTS;
}

static struct staging *open_staging(struct run *run, const struct step_record *record)
{
    struct span span = span_of(record);
    size_t full = full_fragment(run, record);
    size_t room = is_scattered(run, span) ? smaller(span.bytes, window_of(run, record) * full) : 0;
    struct staging *staging = staging_take(&run->unused_staging, room);
    if (staging) {
        staging->full = full;
        staging->window = window_of(run, record);
        staging->fragments = transfer_fragments(run, record);
    }
    return staging;
}

enum posting transfer_post(struct run *run, step s, MPI_Request *request)
{
    const struct step_record *record = &run->schedule.steps[s];
    if (transfer_fragments(run, record) == 1 && !is_scattered(run, span_of(record)))
        return post_fragment(run, s, 0, request) ? POSTED_ALL : POSTED_NOTHING;

    struct staging *staging = run->states[s].staging;
    if (!staging && !(staging = run->states[s].staging = open_staging(run, record))) {
        run->outcome.error = MPI_ERR_NO_MEM;
        return POSTED_NOTHING;
    }
    while (staging->posted < smaller(staging->fragments, staging->done + staging->window) &&
           post_fragment(run, s, staging->posted,
                         &staging->requests[staging->posted % MOST_FRAGMENTS]))
        staging->posted++;
    if (staging->posted == staging->done)
        return POSTED_NOTHING;
    *request = staging->requests[staging->done % MOST_FRAGMENTS];
    return staging->posted == staging->fragments ? POSTED_ALL : POSTED_SOME;
}

void transfer_check_length(struct run *run, const struct step_record *record, MPI_Status *status,
                           size_t expected)
{
    if (bytes_received(status) != expected)
        fail_with_mismatch(run, record, 0);
}

bool transfer_complete(struct run *run, step s, MPI_Status *status)
{
    const struct step_record *record = &run->schedule.steps[s];
    struct staging *staging = run->states[s].staging;
    bool receives = record->kind == STEP_RECEIVE;
    size_t fragment = staging ? staging->done++ : 0,
           bytes = transfer_fragment(run, record, fragment).bytes;
    if (receives && run->checks_lengths)
        transfer_check_length(run, record, status, bytes);
    if (!staging || run->outcome.error)
        return !run->outcome.error;

    if (receives && run->binding.takes_shorter)
        bytes = bytes_received(status);
    if (receives && is_scattered(run, record->to))
        cursor_unpack(step_cursor(run, transfer_fragment(run, record, fragment)),
                      packed_fragment(staging, fragment), bytes);
    if (bytes == staging->full && staging->done < staging->fragments)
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
    /* After a truncation, Open MPI's status has the length that was sent, but MPICH's only has the
     * size of the receive. */
    if (class == MPI_ERR_TRUNCATE && record->kind == STEP_RECEIVE)
        fail_with_mismatch(run, record,
                           bytes_received(status) > record->to.bytes ? bytes_received(status)
                                                                     : LONGER_THAN_ROOM);
}
