/* Allgather and allgatherv. Each rank posts its block for everybody, one fragment in each round,
 * and copies each fragment to its own output while that is still in the cache. Every byte enters
 * shared memory once. Round r uses the call's position r. */
#include "shm/algorithms.h"
#include "shm/single_copy.h"

/* Returns where `rank`'s block lies in the output. */
static struct block gathered(const struct shm_call *call, int rank)
{
    return block_of(call->problem->output_blocks, rank, call->problem->shape.bytes);
}

/* Posts this rank's next fragment and copies it to the output. Returns false if there is no room
 * yet. */
static bool post_round(struct shm_call *call)
{
    struct block own = gathered(call, call->team->rank);
    struct block input = {0, own.bytes};
    struct block fragment = fragment_of(call, input, call->out.round);
    if (fragment.bytes) {
        struct cursor from = input_at(call, fragment.offset);
        bool posted = single_copy_is_chosen(call->team)
                          ? call->out.round || single_copy_post(call->team, call->base, from.base,
                                                                own.bytes, READERS_ALL)
                          : post_copy(call->team, call->base + call->out.round, from,
                                      fragment.bytes, READERS_ALL);
        if (!posted)
            return false;
        expect_input(call, fragment_of(call, input, call->out.round + 1));
        copy_to_output(call, own.offset + fragment.offset, from, fragment.bytes);
    }
    call->out.round++;
    return true;
}

/* Reads `writer`'s fragment of the current round. A block that comes by single copy is read whole
 * in the first round. */
static enum progress read_from(struct shm_call *call, int writer)
{
    struct team *team = call->team;
    struct block block = gathered(call, writer),
                 fragment = fragment_of(call, block, call->in.round);
    if (!fragment.bytes || (call->in.round && team->members[writer].uses_single_copy))
        return PROGRESS_DONE;
    if (!call->in.round && !team_find(team, writer, call->base, false))
        return PROGRESS_NONE;
    team->members[writer].uses_single_copy =
        !call->in.round && single_copy_is_posted(team, writer, call->base);
    if (team->members[writer].uses_single_copy)
        return single_copy_read(call, writer, call->base, block);
    const char *data = team_peek(team, writer, call->base + call->in.round, fragment.bytes, false);
    if (data)
        copy_to_output(call, fragment.offset, cursor_flat(data), fragment.bytes);
    return data ? PROGRESS_DONE : PROGRESS_NONE;
}

/* Reads the current round from the other ranks. Returns true if it completes the round or advances
 * a single copy. Each rank starts with its neighbour, so that not all pull on one writer's lines at
 * once. */
static bool read_round(struct shm_call *call)
{
    struct team *team = call->team;
    for (; call->in.peer + 1 < team->size; call->in.peer++) {
        enum progress progress = read_from(call, rank_after(team, call->in.peer + 1));
        if (progress != PROGRESS_DONE)
            return progress == PROGRESS_SOME;
    }
    call->in = (struct resume_point){call->in.round + 1, 0};
    team_done_below(team, call->base + call->in.round);
    return true;
}

static enum progress allgather(struct shm_call *call)
{
    bool moved =
        call->out.round < smaller(call->rounds, call->in.round + lead_of(call)) && post_round(call);
    moved |= call->in.round < call->out.round && read_round(call);
    return call->in.round == call->rounds ? shm_finish(call) : progress_if(moved);
}

void allgather_begin(struct shm_call *call)
{
    const struct problem *problem = call->problem;
    struct team *team = call->team;
    size_t longest = longest_of(problem->output_blocks, team->size, problem->shape.bytes);
    note_footprint(call, (size_t)(team->size + 1) * problem->shape.bytes);
    call->fragment = TWO_WAY_FRAGMENT;
    call->rounds = rounds_for(longest, call->fragment);
    expect_output(call, gathered(call, rank_after(team, 1)));
    /* Single copy needs an input that does not change. An input at the start of the output is
     * overwritten, unless the block there is this rank's own. */
    struct block own = gathered(call, team->rank);
    begin_copying(team, ALLGATHER, own.bytes,
                  !call->input.map && (!cursor_equal(call->input, call->output) || !own.offset));
    single_copy_prepare(call, longest);
    start_algorithm(call, allgather, call->rounds);
}
