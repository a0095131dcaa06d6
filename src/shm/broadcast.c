/* Broadcast. The root posts its pieces for everybody at once, so no receiver relays for another
 * and a late one delays nobody.
 *
 * A message that outgrows the ring would make the root wait for the latest rank, and the others
 * with it. It goes in passes instead: receivers say that they have arrived, the root admits those
 * who have and posts the whole message for just them, and then does so afresh for the rest. Where
 * it may, a receiver who finds the root busy or away reads the root's buffer itself. */
#include "base/clock.h"
#include "shm/pieces.h"
#include "shm/segment.h"

enum {
    LONGEST_SINGLE_PASS = RING_SLOTS / 2 * LARGE_CHUNK,
    SINGLE_COPY_PIECE = 16 * LARGE_CHUNK
};

/* The root waits for stragglers about as long as a small part of a pass would take. */
static const double patience_per_byte = 2e-11;

enum phase {
    ARRIVING,
    ADMITTING = ARRIVING,
    COPYING,
    WAITING_FOR_PASS,
    IN_PASS,
    DRAINING
};

static bool post_piece(struct shm_call *call, uint64_t first, int readers)
{
    struct block piece = piece_of(call, whole_message(call), call->out.round);
    if (!post_copy(call->team, first + call->out.round, output_at(call, piece.offset), piece.bytes,
                   readers))
        return false;
    call->out.round++;
    return true;
}

static enum progress read_piece(struct shm_call *call)
{
    struct block piece = piece_of(call, whole_message(call), call->in.round);
    uint64_t position = call->base + call->in.round;
    const char *data =
        team_peek(call->team, call->problem->root, position, piece.bytes, call->phase == IN_PASS);
    if (!data)
        return PROGRESS_NONE;
    copy_to_output(call, piece.offset, cursor_flat(data), piece.bytes);
    if (++call->in.round == call->rounds)
        return shm_finish(call);
    team_pass(call->team, position + 1);
    return PROGRESS_SOME;
}

static enum progress post_for_all(struct shm_call *call)
{
    if (!post_piece(call, call->base, READERS_ALL))
        return PROGRESS_NONE;
    return call->out.round == call->rounds ? shm_finish(call) : PROGRESS_SOME;
}

/* The call's first position stands for arrival, and the passes follow. A rank that has no pass has
 * team->next in its place. Counts those who now want one, and admits them to `pass`; or only
 * counts, if that is team->next. */
static int look_for_arrivals(struct shm_call *call, uint64_t arrival, uint64_t pass)
{
    struct team *team = call->team;
    int arrived = 0;
    call->waiting = 0;
    for (int rank = 0; rank < team->size; rank++) {
        struct member *member = &team->members[rank];
        if (rank == team->rank || member->pass != team->next)
            continue;
        uint64_t done = atomic_load_explicit(&member->channel->done, memory_order_acquire);
        call->waiting += position_before(done, team->next);
        if (done != arrival + 1)
            continue;
        arrived++;
        member->pass = pass;
        if (pass != team->next)
            atomic_store_explicit(&member->channel->ticket, pass, memory_order_release);
    }
    return arrived;
}

static uint64_t arrival_position(const struct shm_call *call)
{
    return call->team->next - 1 - (uint64_t)(call->team->size - 1) * call->rounds;
}

static enum progress admit(struct shm_call *call)
{
    uint64_t arrival = arrival_position(call);
    int arrived = look_for_arrivals(call, arrival, call->team->next);
    if (!call->waiting) {
        call->phase = DRAINING;
        return PROGRESS_SOME;
    }
    if (!arrived)
        return PROGRESS_NONE;
    if (arrived < call->waiting) {
        double now = clock_seconds();
        call->since = call->since > 0 ? call->since : now;
        if (now - call->since < patience_per_byte * (double)call->problem->shape.bytes)
            return PROGRESS_NONE;
    }
    look_for_arrivals(call, arrival, call->base);
    call->since = 0;
    call->out.round = 0;
    call->phase = IN_PASS;
    return PROGRESS_SOME;
}

static enum progress serve_passes(struct shm_call *call)
{
    if (call->phase == ADMITTING)
        return admit(call);
    if (call->phase == DRAINING)
        /* This also raises the floor, so that nobody asks about these passes again. */
        return team_was_read(call->team, call->team->next - 1, READERS_ALL) ? shm_finish(call)
                                                                            : PROGRESS_NONE;
    if (!post_piece(call, call->base, READERS_PASS))
        return PROGRESS_NONE;
    if (call->out.round == call->rounds) {
        call->base += call->rounds;
        call->phase = ADMITTING;
    }
    return PROGRESS_SOME;
}

/* A refusal by the kernel costs only time: the rank asks for a pass like any other. So does one
 * whose root has no flat buffer to offer. */
static enum progress copy_from_root(struct shm_call *call, const struct member *root)
{
    size_t bytes = call->problem->shape.bytes;
    size_t length = piece_length(bytes, call->copied, SINGLE_COPY_PIECE);
    if (!root->channel->offer || !segment_read_owner(root->region, call->output.base + call->copied,
                                                     root->channel->offer + call->copied, length)) {
        team_pass(call->team, call->base + 1);
        call->phase = WAITING_FOR_PASS;
        return PROGRESS_SOME;
    }
    call->copied += length;
    if (atomic_load(&root->channel->offered) != call->base) /* the root's call has failed */
        team_refuse(call->team, call->problem->root, ~call->team->label, 0, 0);
    return call->team->error       ? PROGRESS_NONE
           : call->copied == bytes ? shm_finish(call)
                                   : PROGRESS_SOME;
}

static enum progress join_pass(struct shm_call *call)
{
    struct team *team = call->team;
    const struct member *root = &team->members[call->problem->root];
    if (call->phase == ARRIVING) {
        /* Where ranks take turns on the cores, a pass would switch between them for every few
         * pieces. Acquire: the offer and the root's data come before the position. */
        if (team->node->single_copy && team->node->oversubscribed && !call->output.map) {
            if (atomic_load_explicit(&root->channel->offered, memory_order_acquire) != call->base)
                return PROGRESS_NONE;
            if (root->channel->offer_label != team->label) {
                team_refuse(team, call->problem->root, root->channel->offer_label, 0, 0);
                return PROGRESS_NONE;
            }
            call->phase = COPYING;
        } else {
            team_pass(team, call->base + 1);
            call->phase = WAITING_FOR_PASS;
        }
    }
    if (call->phase == COPYING)
        return copy_from_root(call, root);
    uint64_t ticket = atomic_load_explicit(&team->own->ticket, memory_order_acquire);
    if (!position_before(call->base, ticket))
        return PROGRESS_NONE;
    call->base = ticket;
    call->phase = IN_PASS;
    call->step = read_piece;
    return PROGRESS_SOME;
}

static void begin_passes(struct shm_call *call)
{
    struct team *team = call->team;
    bool root = team->rank == call->problem->root;
    shm_plan(call, root ? serve_passes : join_pass, 1 + (uint64_t)(team->size - 1) * call->rounds);
    note_footprint(call, call->problem->shape.bytes);
    if (!root)
        return;
    for (int rank = 0; rank < team->size; rank++)
        team->members[rank].pass = team->next;
    team->pass_length = call->rounds;
    team->own->offer = call->output.map ? NULL : call->output.base;
    team->own->offer_label = team->label;
    atomic_store_explicit(&team->own->offered, call->base, memory_order_release);
    call->since = 0;
    call->base++;
}

void broadcast_begin(struct shm_call *call)
{
    size_t bytes = call->problem->shape.bytes;
    call->piece = piece_for(bytes);
    call->rounds = rounds_for(bytes, call->piece);
    if (bytes > LONGEST_SINGLE_PASS)
        begin_passes(call);
    else
        shm_plan(call, call->team->rank == call->problem->root ? post_for_all : read_piece,
                 call->rounds);
    if (call->team->rank != call->problem->root)
        expect_output(call, whole_message(call));
}
