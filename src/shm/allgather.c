/* Allgather. Each rank posts its block for everybody, piece by piece, and copies each piece to its
 * own output while that is still in cache. Every byte enters shared memory once. */
#include "shm/pieces.h"

static struct block gathered(const struct shm_call *call, int rank)
{
    return block_of(call->problem->output_blocks, rank, call->problem->shape.bytes);
}

static bool post_round(struct shm_call *call)
{
    struct block own = gathered(call, call->team->rank);
    struct block input = {0, own.bytes};
    struct block piece = piece_of(call, input, call->out.round);
    if (piece.bytes) {
        struct cursor from = input_at(call, piece.offset);
        if (!post_copy(call->team, call->base + call->out.round, from, piece.bytes, READERS_ALL))
            return false;
        expect_input(call, piece_of(call, input, call->out.round + 1));
        copy_to_output(call, own.offset + piece.offset, from, piece.bytes);
    }
    call->out.round++;
    return true;
}

/* Each rank starts with its neighbour, so that not all pull on one writer's lines at once. */
static bool read_round(struct shm_call *call)
{
    struct team *team = call->team;
    for (; call->in.peer + 1 < team->size; call->in.peer++) {
        int writer = rank_after(team, call->in.peer + 1);
        struct block piece = piece_of(call, gathered(call, writer), call->in.round);
        if (!piece.bytes)
            continue;
        const char *data = team_peek(team, writer, call->base + call->in.round, piece.bytes, false);
        if (!data)
            return false;
        copy_to_output(call, piece.offset, cursor_flat(data), piece.bytes);
    }
    call->in = (struct mark){call->in.round + 1, 0};
    team_pass(team, call->base + call->in.round);
    return true;
}

static enum progress allgather(struct shm_call *call)
{
    bool moved = call->out.round < smaller(call->rounds, call->in.round + LEAD) && post_round(call);
    moved |= call->in.round < call->out.round && read_round(call);
    return call->in.round == call->rounds ? shm_finish(call) : progress_if(moved);
}

void allgather_begin(struct shm_call *call)
{
    const struct problem *problem = call->problem;
    struct team *team = call->team;
    size_t longest = longest_of(problem->output_blocks, team->size, problem->shape.bytes);
    note_footprint(call, (size_t)(team->size + 1) * problem->shape.bytes);
    call->piece = two_way_piece_for(call, longest);
    call->rounds = rounds_for(longest, call->piece);
    expect_output(call, gathered(call, rank_after(team, 1)));
    shm_plan(call, allgather, call->rounds);
}
