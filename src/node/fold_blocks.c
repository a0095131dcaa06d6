/* The reduce-scatters. A post holds one piece of each other rank's block. */
#include "node/fold.h"

static struct block scattered(const struct direct *call, int rank, size_t round)
{
    const struct problem *problem = call->problem;
    return piece_of(call, block_of(problem->input_blocks, rank, problem->own_bytes), round);
}

static size_t blocks_post_bytes(const struct direct *call)
{
    return (size_t)(call->lane->size - 1) * call->piece;
}

static bool post_blocks(struct direct *call)
{
    struct lane *lane = call->lane;
    uint64_t position = call->base + call->out.round;
    struct post post = lane_reserve(lane, position, blocks_post_bytes(call), READERS_ALL);
    if (!post.data)
        return false;
    for (int rank = 0; rank < lane->size; rank++) {
        struct block piece = scattered(call, rank, call->out.round);
        if (rank != lane->rank)
            fill_post(lane, post, (size_t)(rank - (rank > lane->rank)) * call->piece,
                      call->input + piece.offset, piece.bytes);
    }
    lane_publish(lane, post, position, READERS_ALL);
    call->out.round++;
    return true;
}

static bool fold_block_round(struct direct *call)
{
    struct lane *lane = call->lane;
    if (!peek_all(call, lane->size, call->base + call->in.round, blocks_post_bytes(call), 0))
        return false;
    for (int rank = 0; rank < lane->size; rank++)
        if (rank != lane->rank)
            lane->inputs[rank] = (const char *)lane->inputs[rank] +
                                 (size_t)(lane->rank - (lane->rank > rank)) * call->piece;
    struct block own = scattered(call, lane->rank, call->in.round);
    expect_input(call, scattered(call, lane->rank, call->in.round + 1));
    if (own.bytes)
        fold_to_output(call, call->output + call->in.round * call->piece, call->input + own.offset,
                       own.bytes);
    lane_pass(lane, call->base + ++call->in.round);
    return true;
}

static enum progress fold_blocks(struct direct *call)
{
    bool moved =
        call->out.round < smaller(call->rounds, call->in.round + LEAD) && post_blocks(call);
    moved |= call->in.round < call->out.round && fold_block_round(call);
    return call->in.round == call->rounds ? direct_finish(call) : progress_if(moved);
}

void fold_blocks_begin(struct direct *call)
{
    const struct problem *problem = call->problem;
    size_t others = (size_t)call->lane->size - 1;
    size_t longest = longest_of(problem->input_blocks, call->lane->size, problem->own_bytes);
    call->piece = longest;
    if (others * longest > SHORTEST_PIECE)
        call->piece = whole_elements(
            call, smaller(longest, smaller(piece_for(longest), LARGE_CHUNK / others / 16 * 16)));
    call->rounds = rounds_for(longest, call->piece);
    note_footprint(call, problem->shape.bytes + problem->own_bytes);
    expect_output(call, (struct block){0, problem->own_bytes});
    direct_plan(call, fold_blocks, call->rounds);
}
