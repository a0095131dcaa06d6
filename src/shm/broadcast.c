/* Broadcast. The root posts its fragments for everybody at once, so no receiver relays for another
 * and a late receiver delays no other.
 *
 * With a message of more than RING_BYTES, the root would have to wait for the latest rank before it
 * could reuse its slots, and the other receivers would wait with it. Such a message goes in passes
 * instead:
 *
 * - The root announces the passes with an empty post at the call's first position.
 * - A receiver reports its arrival by moving its `done` word just past that position.
 * - The root admits the ranks that have arrived by writing the first position of a pass into their
 *   `pass_start` words, and posts the whole message for just those ranks.
 * - It repeats that for the rest. The call reserves positions for one pass for each receiver.
 *
 * A message that goes by single copy needs neither fragments nor passes. tests/model/late.pml
 * models both forms of the long broadcast. */
#include "os/clock.h"
#include "shm/algorithms.h"
#include "shm/single_copy.h"

/* How long the root holds back a pass for ranks that have not arrived, in seconds for each byte of
 * the message. It is a small fraction of the time that a pass takes. */
static const double wait_per_byte = 2e-11;

enum phase {
    /* The root waits for ranks to arrive. */
    ADMITTING,
    /* The root is posting a pass, or a receiver is reading one. */
    IN_PASS,
    /* Every rank has had its pass, and the root waits until they have all finished. */
    DRAINING
};

static bool post_fragment(struct shm_call *call, uint64_t first, int readers)
{
    struct block fragment = fragment_of(call, whole_message(call), call->out.round);
    if (!post_copy(call->team, first + call->out.round, output_at(call, fragment.offset),
                   fragment.bytes, readers))
        return false;
    call->out.round++;
    return true;
}

static enum progress read_fragment(struct shm_call *call)
{
    struct block fragment = fragment_of(call, whole_message(call), call->in.round);
    uint64_t position = call->base + call->in.round;
    const char *data = team_peek(call->team, call->problem->root, position, fragment.bytes,
                                 call->phase == IN_PASS);
    if (!data)
        return PROGRESS_NONE;
    copy_to_output(call, fragment.offset, cursor_flat(data), fragment.bytes);
    if (++call->in.round == call->rounds)
        return shm_finish(call);
    team_done_below(call->team, position + 1);
    return PROGRESS_SOME;
}

static enum progress post_for_all(struct shm_call *call)
{
    if (!post_fragment(call, call->base, READERS_ALL))
        return PROGRESS_NONE;
    return call->out.round == call->rounds ? shm_finish(call) : PROGRESS_SOME;
}

/* Returns how many ranks have arrived and have no pass yet, and admits them to the pass that starts
 * at `pass`. If `pass` is team->next, it only counts them. It also sets call->unserved. `arrival`
 * is the position of the announcement. */
static int look_for_arrivals(struct shm_call *call, uint64_t arrival, uint64_t pass)
{
    struct team *team = call->team;
    int arrived = 0;
    call->unserved = 0;
    for (int rank = 0; rank < team->size; rank++) {
        struct member *member = &team->members[rank];
        if (rank == team->rank || member->pass != team->next)
            continue;
        /* Acquire: a rank that has arrived has finished with its previous `pass_start`. */
        uint64_t done = atomic_load_explicit(&member->channel->done, memory_order_acquire);
        call->unserved += position_before(done, team->next);
        if (done != arrival + 1)
            continue;
        arrived++;
        member->pass = pass;
        /* Release: pairs with the acquire in await_pass(). */
        if (pass != team->next)
            atomic_store_explicit(&member->channel->pass_start, pass, memory_order_release);
    }
    return arrived;
}

/* Returns the call's first position. call->base does not keep it, since it moves from pass to
 * pass. */
static uint64_t arrival_position(const struct shm_call *call)
{
    return call->team->next - 1 - (uint64_t)(call->team->size - 1) * call->rounds;
}

/* Starts a pass once all remaining ranks have arrived, or some have and the root has waited long
 * enough for the others. */
static enum progress admit(struct shm_call *call)
{
    uint64_t arrival = arrival_position(call);
    int arrived = look_for_arrivals(call, arrival, call->team->next);
    if (!call->unserved) {
        call->phase = DRAINING;
        return PROGRESS_SOME;
    }
    if (!arrived)
        return PROGRESS_NONE;
    if (arrived < call->unserved) {
        double now = clock_seconds();
        call->waiting_since = call->waiting_since > 0 ? call->waiting_since : now;
        if (now - call->waiting_since < wait_per_byte * (double)call->problem->shape.bytes)
            return PROGRESS_NONE;
    }
    look_for_arrivals(call, arrival, call->base);
    team_note_change(call->team);
    call->waiting_since = 0;
    call->out.round = 0;
    call->phase = IN_PASS;
    return PROGRESS_SOME;
}

static enum progress serve_passes(struct shm_call *call)
{
    if (call->phase == ADMITTING)
        return admit(call);
    if (call->phase == DRAINING)
        /* This also raises team->floor, so that nobody asks about these passes again after the next
         * broadcast has overwritten the members' `pass`. */
        return team_was_read(call->team, call->team->next - 1, READERS_ALL) ? shm_finish(call)
                                                                            : PROGRESS_NONE;
    if (!post_fragment(call, call->base, READERS_PASS))
        return PROGRESS_NONE;
    if (call->out.round == call->rounds) {
        call->base += call->rounds;
        call->phase = ADMITTING;
    }
    return PROGRESS_SOME;
}

static enum progress announce_passes(struct shm_call *call)
{
    struct team *team = call->team;
    struct post post = team_reserve(team, call->base, 0, READERS_ALL);
    if (!post.data)
        return PROGRESS_NONE;
    team_publish(team, post, call->base++, READERS_ALL);
    for (int rank = 0; rank < team->size; rank++)
        team->members[rank].pass = team->next;
    team->pass_length = call->rounds;
    call->waiting_since = 0;
    call->step = serve_passes;
    return PROGRESS_SOME;
}

static enum progress await_pass(struct shm_call *call)
{
    /* Acquire: pairs with the release in look_for_arrivals(). A value from an earlier call is not
     * beyond call->base. */
    uint64_t pass_start = atomic_load_explicit(&call->team->own->pass_start, memory_order_acquire);
    if (!position_before(call->base, pass_start))
        return PROGRESS_NONE;
    call->base = pass_start;
    call->phase = IN_PASS;
    call->step = read_fragment;
    return PROGRESS_SOME;
}

static enum progress post_single_copy(struct shm_call *call)
{
    return single_copy_post(call->team, call->base, call->output.base, call->problem->shape.bytes,
                            READERS_ALL)
               ? shm_finish(call)
               : PROGRESS_NONE;
}

/* A receiver's first step function. The root's first post tells it whether the message comes by
 * single copy; otherwise the length decides between plain fragments and passes. */
static enum progress read_first(struct shm_call *call)
{
    struct team *team = call->team;
    int root = call->problem->root;
    if (!team_find(team, root, call->base, false))
        return PROGRESS_NONE;
    if (single_copy_is_posted(team, root, call->base)) {
        enum progress progress = single_copy_read(call, root, call->base, whole_message(call));
        return progress == PROGRESS_DONE ? shm_finish(call) : progress;
    }
    if (call->problem->shape.bytes <= RING_BYTES)
        return (call->step = read_fragment)(call);
    if (!team_peek(team, root, call->base, 0, false))
        return PROGRESS_NONE;
    team_done_below(team, call->base + 1);
    call->step = await_pass;
    return PROGRESS_SOME;
}

void broadcast_begin(struct shm_call *call)
{
    struct team *team = call->team;
    size_t bytes = call->problem->shape.bytes;
    bool is_root = team->rank == call->problem->root, has_passes = bytes > RING_BYTES;
    call->fragment = fragment_for(bytes);
    call->rounds = rounds_for(bytes, call->fragment);
    note_footprint(call, bytes);
    if (is_root)
        begin_copying(team, BCAST, bytes, !call->output.map);
    else
        single_copy_prepare(call, bytes);
    start_algorithm(call,
                    !is_root                      ? read_first
                    : single_copy_is_chosen(team) ? post_single_copy
                    : has_passes                  ? announce_passes
                                                  : post_for_all,
                    has_passes ? 1 + (uint64_t)(team->size - 1) * call->rounds : call->rounds);
    if (!is_root)
        expect_output(call, whole_message(call));
}
