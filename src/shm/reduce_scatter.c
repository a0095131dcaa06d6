/* Reduce-scatter, with equal or unequal blocks, where it does not go along the cache tree. In each
 * round a rank makes one post with a fragment of every other rank's block, and folds a fragment of
 * its own block from the others' posts.
 *
 * The output may be the input. A round's result then overwrites only what has already been posted
 * or folded, and nothing beyond the result is written. */
#include "shm/reduce.h"

/* Returns the fragment of `rank`'s block in the input that a round reduces. */
static struct block scattered(const struct shm_call *call, int rank, size_t round)
{
    const struct problem *problem = call->problem;
    return fragment_of(call, block_of(problem->input_blocks, rank, problem->own_bytes), round);
}

static size_t blocks_post_bytes(const struct shm_call *call)
{
    return (size_t)(call->team->size - 1) * call->fragment;
}

static bool post_blocks(struct shm_call *call)
{
    struct team *team = call->team;
    uint64_t position = call->base + call->out.round;
    struct post post = team_reserve(team, position, blocks_post_bytes(call), READERS_ALL);
    if (!post.data)
        return false;
    for (int rank = 0; rank < team->size; rank++) {
        struct block fragment = scattered(call, rank, call->out.round);
        if (rank != team->rank)
            fill_post(team, post, place_in_post(call, rank, team->rank),
                      input_at(call, fragment.offset), fragment.bytes);
    }
    team_publish(team, post, position, READERS_ALL);
    call->out.round++;
    return true;
}

static bool fold_block_round(struct shm_call *call)
{
    struct team *team = call->team;
    if (!peek_all(call, call->base + call->in.round, blocks_post_bytes(call)))
        return false;
    for (int rank = 0; rank < team->size; rank++)
        if (rank != team->rank)
            team->inputs[rank] =
                (const char *)team->inputs[rank] + place_in_post(call, team->rank, rank);
    struct block own = scattered(call, team->rank, call->in.round);
    expect_input(call, scattered(call, team->rank, call->in.round + 1));
    ptrdiff_t offset = (ptrdiff_t)(call->in.round * call->fragment);
    /* In place, this rank's operand may overlap the result. It is then moved there first, because a
     * fold may write over an operand only if the two coincide. */
    if (cursor_equal(call->input, call->output) && own.offset < offset + (ptrdiff_t)own.bytes) {
        cursor_move_down(output_at(call, offset), output_at(call, own.offset), own.bytes);
        fold_inputs(call, output_at(call, offset), (struct block){offset, own.bytes});
    } else if (own.bytes) {
        fold_to_output(call, offset, own);
    }
    team_done_below(team, call->base + ++call->in.round);
    return true;
}

static enum progress reduce_scatter_step(struct shm_call *call)
{
    bool moved = call->out.round < smaller(call->rounds, call->in.round + lead_of(call)) &&
                 post_blocks(call);
    moved |= call->in.round < call->out.round && fold_block_round(call);
    return call->in.round == call->rounds ? shm_finish(call) : progress_if(moved);
}

void reduce_scatter_begin(struct shm_call *call)
{
    const struct problem *problem = call->problem;
    size_t others = (size_t)call->team->size - 1;
    size_t longest = longest_of(problem->input_blocks, call->team->size, problem->own_bytes);
    call->fragment = longest;
    if (others * longest > SHORTEST_FRAGMENT)
        call->fragment = whole_elements(
            call, smaller(longest, smaller(fragment_for(longest), LARGE_CELL / others / 16 * 16)));
    call->rounds = rounds_for(longest, call->fragment);
    note_footprint(call, problem->shape.bytes + problem->own_bytes);
    expect_output(call, (struct block){0, problem->own_bytes});
    start_algorithm(call, reduce_scatter_step, call->rounds);
}
