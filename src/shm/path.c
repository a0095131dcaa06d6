/* Chooses the shared-memory algorithm for a call, and wraps short_path.h as a step function. */
#include "shm/short_path.h"

enum progress shm_settle(struct shm_call *call)
{
    struct team *team = call->team;
    call->step = shm_settle;
    if (!team_is_settled(team) && !team_settle(team))
        return PROGRESS_NONE;
    if (team->copying.method == BY_SINGLE_COPY && team->copying.mark.timed_call)
        copying_stop_post(team, READERS_ALL);
    if (team->copying.is_active)
        copying_end(team);
    return PROGRESS_DONE;
}

/* In these calls each rank makes one post, in the slot itself, and reads everybody's. So no rank
 * gets two calls ahead of another, and the slot is always free. */
bool shm_posts_at_once(const struct shape *shape, const struct cache_tree *tree)
{
    bool folds = shape->collective == BARRIER || shape->collective == ALLREDUCE;
    return shape->layout->nodes == 1 && shape->bytes <= SLOT_ROOM &&
           (shape->collective == ALLGATHER || (folds && !tree));
}

static void begin_reduction(struct shm_call *call)
{
    const struct shape *shape = &call->problem->shape;
    size_t others = (size_t)call->team->size - 1;
    if (call->team->tree && shm_uses_tree(shape, call->team->tree))
        reduce_tree_begin(call);
    else if (collective_family(shape->collective) == FAMILY_REDUCE_SCATTER)
        reduce_scatter_begin(call);
    /* With reduce_split.c a rank reads 2n(p - 1)/p bytes from the others instead of n(p - 1), which
     * is no gain until p > 2. But it folds only n/p, which counts where folding is slow. */
    else if (others * shape->bytes <= WHOLE_INPUTS_MOST ||
             (others < 2 && !call->reduction->is_slow))
        reduce_whole_begin(call);
    else
        reduce_split_begin(call);
}

static struct short_call as_short_call(const struct shm_call *call)
{
    const struct problem *problem = call->problem;
    return (struct short_call){call->team,
                               problem->shape.collective,
                               problem->shape.bytes,
                               problem->root,
                               call->input,
                               call->output,
                               call->reduction,
                               call->base,
                               problem->shape.commutative};
}

static enum progress step_short_call(struct shm_call *call)
{
    struct short_call short_call = as_short_call(call);
    struct resume_point before = call->in;
    return short_path_step(&short_call, &call->in) ? shm_finish(call)
                                                   : progress_if(call->in.round != before.round);
}

enum progress shm_step_ahead(struct shm_call *call)
{
    call->team->goes_ahead = true;
    enum progress progress = call->step(call);
    call->team->goes_ahead = false;
    return progress;
}

/* This is known only for a short call whose post has been made and fits its slot. Such a post never
 * overflows, so its readers need nothing more from the writer. */
bool shm_has_given_all(const struct shm_call *call)
{
    const struct shape *shape = &call->problem->shape;
    if (call->step != step_short_call || shape->bytes > SLOT_ROOM)
        return false;
    const struct cache_tree *tree = call->team->tree;
    return tree && short_path_folds_all(shape->collective)
               ? call->in.round > (size_t)cache_tree_for(tree, shape->commutative)->levels
               : call->in.round;
}

void shm_begin(struct shm_call *call)
{
    call->base = call->team->next;
    call->out = call->in = (struct resume_point){0, 0};
    call->copied = 0;
    call->phase = 0;
    call->next_input = NULL;
    struct short_call short_call = as_short_call(call);
    /* A sum that must be rounded only once cannot be made from partial sums along a tree. */
    if (short_path_applies(short_call.team, short_call.collective, short_call.bytes) &&
        !(call->team->tree && call->problem->shape.rounds_once)) {
        call->step = step_short_call;
        short_path_begin(&short_call);
        return;
    }
    static void (*const beginnings[])(struct shm_call *) = {
        [FAMILY_BARRIER] = begin_reduction,        [FAMILY_BCAST] = broadcast_begin,
        [FAMILY_ALLGATHER] = allgather_begin,      [FAMILY_GATHER] = alltoall_begin,
        [FAMILY_SCATTER] = alltoall_begin,         [FAMILY_ALLTOALL] = alltoall_begin,
        [FAMILY_ALLREDUCE] = begin_reduction,      [FAMILY_REDUCE] = begin_reduction,
        [FAMILY_REDUCE_SCATTER] = begin_reduction, [FAMILY_SCAN] = scan_begin,
        [FAMILY_NEIGHBOR] = neighbours_begin};
    if (collective_reduces(short_call.collective))
        begin_copying(call->team, short_call.collective, short_call.bytes, false);
    beginnings[collective_family(call->problem->shape.collective)](call);
}
