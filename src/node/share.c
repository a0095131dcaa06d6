/* Allgather. Each rank posts its block for everybody, piece by piece, and copies each piece to its
 * own output while that is still in cache. Every byte enters shared memory once. */
#include "node/pieces.h"

static struct block gathered(const struct direct *call, int rank)
{
    return block_of(call->problem->output_blocks, rank, call->problem->shape.bytes);
}

static bool post_round(struct direct *call)
{
    struct block own = gathered(call, call->lane->rank);
    struct block input = {0, own.bytes};
    struct block piece = piece_of(call, input, call->out.round);
    if (piece.bytes) {
        const char *from = call->input + piece.offset;
        if (!post_copy(call->lane, call->base + call->out.round, from, piece.bytes, READERS_ALL))
            return false;
        expect_input(call, piece_of(call, input, call->out.round + 1));
        copy_to_output(call, displace(call->output, own.offset + piece.offset), from, piece.bytes);
    }
    call->out.round++;
    return true;
}

/* Each rank starts with its neighbour, so that not all pull on one writer's lines at once. */
static bool read_round(struct direct *call)
{
    struct lane *lane = call->lane;
    for (; call->in.peer + 1 < lane->size; call->in.peer++) {
        int writer = rank_after(lane, call->in.peer + 1);
        struct block piece = piece_of(call, gathered(call, writer), call->in.round);
        if (!piece.bytes)
            continue;
        const char *data = lane_peek(lane, writer, call->base + call->in.round, piece.bytes, false);
        if (!data)
            return false;
        copy_to_output(call, displace(call->output, piece.offset), data, piece.bytes);
    }
    call->in = (struct cursor){call->in.round + 1, 0};
    lane_pass(lane, call->base + call->in.round);
    return true;
}

static enum progress share(struct direct *call)
{
    bool moved = call->out.round < smaller(call->rounds, call->in.round + LEAD) && post_round(call);
    moved |= call->in.round < call->out.round && read_round(call);
    return call->in.round == call->rounds ? direct_finish(call) : progress_if(moved);
}

void share_begin(struct direct *call)
{
    const struct problem *problem = call->problem;
    struct lane *lane = call->lane;
    size_t longest = longest_of(problem->output_blocks, lane->size, problem->shape.bytes);
    note_footprint(call, (size_t)(lane->size + 1) * problem->shape.bytes);
    call->piece = two_way_piece_for(call, longest);
    call->rounds = rounds_for(longest, call->piece);
    expect_output(call, gathered(call, rank_after(lane, 1)));
    direct_plan(call, share, call->rounds);
}
