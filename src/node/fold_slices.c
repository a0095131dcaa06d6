/* A long reduction. Each rank folds one p-th of every round and posts that, so all cores work and
 * every input byte crosses shared memory once. call->piece is one slice.
 *
 * Turn t posts the inputs of round t, folds round t - 1 and collects round t - 2, which gives the
 * others a turn's time to answer. */
#include "node/fold.h"

enum slices_phase {
    POSTING,
    FOLDING,
    COLLECTING
};

static struct block slices(const struct direct *call, size_t round, int first, int count)
{
    size_t offset = (round * (size_t)call->lane->size + (size_t)first) * call->piece;
    size_t length = piece_length(call->problem->shape.bytes, offset, (size_t)count * call->piece);
    return (struct block){length ? (ptrdiff_t)offset : 0, length};
}

static uint64_t inputs_position(const struct direct *call, size_t round)
{
    return call->base + 2 * round;
}

static uint64_t results_position(const struct direct *call, size_t round)
{
    return inputs_position(call, round + 1) + 1;
}

static bool post_slices(struct direct *call, size_t round)
{
    struct lane *lane = call->lane;
    uint64_t position = inputs_position(call, round);
    struct post post =
        lane_reserve(lane, position, slices(call, round, 0, lane->size).bytes, READERS_ALL);
    if (!post.data)
        return false;
    struct block below = slices(call, round, 0, lane->rank);
    struct block above = slices(call, round, lane->rank + 1, lane->size - 1 - lane->rank);
    fill_post(lane, post, 0, call->input + below.offset, below.bytes);
    if (above.bytes)
        fill_post(lane, post, below.bytes + call->piece, call->input + above.offset, above.bytes);
    lane_publish(lane, post, position, READERS_ALL);
    return true;
}

static bool fold_slice(struct direct *call, size_t round)
{
    struct lane *lane = call->lane;
    struct block own = slices(call, round, lane->rank, 1);
    if (!peek_all(call, lane->size, inputs_position(call, round),
                  slices(call, round, 0, lane->size).bytes,
                  own.bytes ? (size_t)lane->rank * call->piece : 0))
        return false;
    int readers = result_readers(call);
    if (readers == lane->rank || !own.bytes) {
        fold_to_output(call, call->output + own.offset, call->input + own.offset, own.bytes);
        return true;
    }
    struct post post = lane_reserve(lane, results_position(call, round), own.bytes, readers);
    if (!post.data)
        return false;
    char *result = gets_result(call) ? call->output + own.offset : post.data;
    fold_inputs(call, result, call->input + own.offset, own.bytes);
    if (result != post.data)
        fill_post(lane, post, 0, result, own.bytes);
    lane_publish(lane, post, results_position(call, round), readers);
    return true;
}

static bool collect_slices(struct direct *call, size_t round)
{
    struct lane *lane = call->lane;
    for (; gets_result(call) && call->in.peer + 1 < lane->size; call->in.peer++) {
        int writer = rank_after(lane, call->in.peer + 1);
        struct block slice = slices(call, round, writer, 1);
        if (!slice.bytes)
            continue;
        const char *data =
            lane_peek(lane, writer, results_position(call, round), slice.bytes, false);
        if (!data)
            return false;
        copy_to_output(call, call->output + slice.offset, data, slice.bytes);
    }
    call->in.peer = 0;
    return true;
}

static enum progress fold_slices(struct direct *call)
{
    size_t turn = call->out.round;
    if (call->phase == POSTING) {
        if (turn < call->rounds && !post_slices(call, turn))
            return PROGRESS_NONE;
        call->phase = FOLDING;
    }
    if (call->phase == FOLDING) {
        if (turn >= 1 && turn <= call->rounds && !fold_slice(call, turn - 1))
            return PROGRESS_NONE;
        call->phase = COLLECTING;
    }
    if (turn >= 2 && !collect_slices(call, turn - 2))
        return PROGRESS_NONE;
    if (turn == call->rounds + 1)
        return direct_finish(call);
    lane_pass(call->lane, inputs_position(call, turn));
    call->out.round++;
    call->phase = POSTING;
    return PROGRESS_SOME;
}

void fold_slices_begin(struct direct *call)
{
    size_t bytes = call->problem->shape.bytes;
    size_t ranks = (size_t)call->lane->size;
    size_t even = round_up(divide_up(bytes, ranks), 64) + call->reduction->element - 1;
    call->piece = whole_elements(call, smaller(even, LARGE_CHUNK / ranks / 16 * 16));
    call->rounds = rounds_for(bytes, ranks * call->piece);
    note_footprint(call, 2 * bytes);
    if (gets_result(call))
        expect_output(call, whole_message(call));
    direct_plan(call, fold_slices, results_position(call, call->rounds - 1) + 1 - call->base);
}
