/* A reduce or allreduce in which each rank that gets the result reads every input whole and folds
 * it. That takes a single exchange, and suits short messages and teams of two ranks. */
#include "shm/reduce.h"

static bool post_whole(struct shm_call *call)
{
    struct block own = fragment_of(call, whole_message(call), call->out.round);
    if (!post_copy(call->team, call->base + call->out.round, input_at(call, own.offset), own.bytes,
                   result_readers(call)))
        return false;
    call->out.round++;
    return true;
}

static bool reduce_whole_round(struct shm_call *call)
{
    struct block own = fragment_of(call, whole_message(call), call->in.round);
    if (!peek_all(call, call->base + call->in.round, own.bytes))
        return false;
    /* The input needed next is the next one to post. If there is none, as at the root of a reduce,
     * it is the next one to fold. */
    bool posts = call->out.round < call->rounds;
    expect_input(
        call, fragment_of(call, whole_message(call), posts ? call->out.round : call->in.round + 1));
    fold_to_output(call, own.offset, own);
    team_done_below(call->team, call->base + ++call->in.round);
    return true;
}

/* A fragment is posted before it is folded, so the output may be the input. */
static enum progress reduce_whole(struct shm_call *call)
{
    bool moved =
        call->out.round < smaller(call->rounds, call->in.round + lead_of(call)) && post_whole(call);
    moved |= call->in.round < call->out.round && reduce_whole_round(call);
    bool done = call->in.round == call->rounds && call->out.round == call->rounds;
    return done ? shm_finish(call) : progress_if(moved);
}

void reduce_whole_begin(struct shm_call *call)
{
    size_t bytes = call->problem->shape.bytes;
    bool one_way = call->problem->shape.collective == REDUCE;
    note_footprint(call, 2 * bytes);
    size_t fragment = one_way ? fragment_for(bytes) : TWO_WAY_FRAGMENT;
    call->fragment = bytes <= SHORTEST_FRAGMENT ? bytes : whole_elements(call, fragment);
    call->rounds = rounds_for(bytes, call->fragment);
    /* In a reduce the root posts nothing and the others read nothing, so that loop starts at its
     * end. */
    if (one_way)
        (gets_result(call) ? &call->out : &call->in)->round = call->rounds;
    if (gets_result(call))
        expect_output(call, whole_message(call));
    start_algorithm(call, reduce_whole, call->rounds);
}
