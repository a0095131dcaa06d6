/* Broadcast. The root posts its pieces for everybody at once, so no receiver relays for another
 * and a late one delays nobody.
 *
 * A message that outgrows the ring would make the root wait for the latest rank, and the others
 * with it. It goes in passes instead: receivers say that they have arrived, the root admits those
 * who have and posts the whole message for just them, and then does so afresh for the rest. Where
 * it may, a receiver who finds the root busy or away reads the root's buffer itself. */
#include "base/clock.h"
#include "node/pieces.h"
#include "node/segment.h"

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

static bool post_piece(struct direct *call, uint64_t first, int readers)
{
    struct block piece = piece_of(call, whole_message(call), call->out.round);
    if (!post_copy(call->lane, first + call->out.round, call->output + piece.offset, piece.bytes,
                   readers))
        return false;
    call->out.round++;
    return true;
}

static enum progress read_piece(struct direct *call)
{
    struct block piece = piece_of(call, whole_message(call), call->in.round);
    uint64_t position = call->base + call->in.round;
    const char *data =
        lane_peek(call->lane, call->problem->root, position, piece.bytes, call->phase == IN_PASS);
    if (!data)
        return PROGRESS_NONE;
    copy_to_output(call, call->output + piece.offset, data, piece.bytes);
    if (++call->in.round == call->rounds)
        return direct_finish(call);
    lane_pass(call->lane, position + 1);
    return PROGRESS_SOME;
}

static enum progress post_for_all(struct direct *call)
{
    if (!post_piece(call, call->base, READERS_ALL))
        return PROGRESS_NONE;
    return call->out.round == call->rounds ? direct_finish(call) : PROGRESS_SOME;
}

/* The call's first position stands for arrival, and the passes follow. A rank that has no pass has
 * lane->next in its place. Counts those who now want one, and gives them `pass` unless that too is
 * lane->next. */
static int look_for_arrivals(struct direct *call, uint64_t arrival, uint64_t pass)
{
    struct lane *lane = call->lane;
    int arrived = 0;
    call->waiting = 0;
    for (int rank = 0; rank < lane->size; rank++) {
        struct member *member = &lane->members[rank];
        if (rank == lane->rank || member->pass != lane->next)
            continue;
        uint64_t done = atomic_load_explicit(&member->channel->done, memory_order_acquire);
        call->waiting += position_before(done, lane->next);
        if (done != arrival + 1)
            continue;
        arrived++;
        member->pass = pass;
        if (pass != lane->next)
            atomic_store_explicit(&member->channel->ticket, pass, memory_order_release);
    }
    return arrived;
}

static uint64_t arrival_position(const struct direct *call)
{
    return call->lane->next - 1 - (uint64_t)(call->lane->size - 1) * call->rounds;
}

static enum progress admit(struct direct *call)
{
    uint64_t arrival = arrival_position(call);
    int arrived = look_for_arrivals(call, arrival, call->lane->next);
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

static enum progress serve_passes(struct direct *call)
{
    if (call->phase == ADMITTING)
        return admit(call);
    if (call->phase == DRAINING)
        /* This also raises the floor, so that nobody asks about these passes again. */
        return lane_was_read(call->lane, call->lane->next - 1, READERS_ALL) ? direct_finish(call)
                                                                            : PROGRESS_NONE;
    if (!post_piece(call, call->base, READERS_PASS))
        return PROGRESS_NONE;
    if (call->out.round == call->rounds) {
        call->base += call->rounds;
        call->phase = ADMITTING;
    }
    return PROGRESS_SOME;
}

/* A refusal by the kernel costs only time: the rank asks for a pass like any other. */
static enum progress copy_from_root(struct direct *call, const struct member *root)
{
    size_t bytes = call->problem->shape.bytes;
    size_t length = piece_length(bytes, call->copied, SINGLE_COPY_PIECE);
    if (!segment_read_owner(root->region, call->output + call->copied,
                            root->channel->offer + call->copied, length)) {
        lane_pass(call->lane, call->base + 1);
        call->phase = WAITING_FOR_PASS;
        return PROGRESS_SOME;
    }
    call->copied += length;
    return call->copied == bytes ? direct_finish(call) : PROGRESS_SOME;
}

static enum progress join_pass(struct direct *call)
{
    struct lane *lane = call->lane;
    const struct member *root = &lane->members[call->problem->root];
    if (call->phase == ARRIVING) {
        /* Where ranks take turns on the cores, a pass would switch between them for every few
         * pieces. Acquire: the offer and the root's data come before the position. */
        if (lane->node->single_copy && lane->node->crowded) {
            if (atomic_load_explicit(&root->channel->offered, memory_order_acquire) != call->base)
                return PROGRESS_NONE;
            call->phase = COPYING;
        } else {
            lane_pass(lane, call->base + 1);
            call->phase = WAITING_FOR_PASS;
        }
    }
    if (call->phase == COPYING)
        return copy_from_root(call, root);
    uint64_t ticket = atomic_load_explicit(&lane->own->ticket, memory_order_acquire);
    if (!position_before(call->base, ticket))
        return PROGRESS_NONE;
    call->base = ticket;
    call->phase = IN_PASS;
    call->step = read_piece;
    return PROGRESS_SOME;
}

static void begin_passes(struct direct *call)
{
    struct lane *lane = call->lane;
    bool root = lane->rank == call->problem->root;
    direct_plan(call, root ? serve_passes : join_pass,
                1 + (uint64_t)(lane->size - 1) * call->rounds);
    note_footprint(call, call->problem->shape.bytes);
    if (!root)
        return;
    for (int rank = 0; rank < lane->size; rank++)
        lane->members[rank].pass = lane->next;
    lane->pass_length = call->rounds;
    lane->own->offer = call->output;
    atomic_store_explicit(&lane->own->offered, call->base, memory_order_release);
    call->since = 0;
    call->base++;
}

void broadcast_begin(struct direct *call)
{
    size_t bytes = call->problem->shape.bytes;
    call->piece = piece_for(bytes);
    call->rounds = rounds_for(bytes, call->piece);
    if (bytes > LONGEST_SINGLE_PASS)
        begin_passes(call);
    else
        direct_plan(call, call->lane->rank == call->problem->root ? post_for_all : read_piece,
                    call->rounds);
    if (call->lane->rank != call->problem->root)
        expect_output(call, whole_message(call));
}
