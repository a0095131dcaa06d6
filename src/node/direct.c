#include "node/pieces.h"

/* A letter needs its sender inside MPI until it has arrived. */
enum progress direct_settle(struct direct *call)
{
    call->step = direct_settle;
    return lane_settle_letters(call->lane) ? PROGRESS_DONE : PROGRESS_NONE;
}

/* Each rank makes one post, in the slot itself, and reads everybody's. So nobody gets two calls
 * ahead, and the slot is always free. */
bool direct_posts_at_once(const struct shape *shape, const struct cache_tree *tree)
{
    bool folds = shape->collective == BARRIER || shape->collective == ALLREDUCE;
    return shape->bytes <= SLOT_ROOM && (shape->collective == ALLGATHER || (folds && !tree));
}

static void begin_reduction(struct direct *call)
{
    const struct shape *shape = &call->problem->shape;
    size_t others = (size_t)call->lane->size - 1;
    if (call->lane->tree && direct_uses_tree(shape, call->lane->tree))
        fold_tree_begin(call);
    /* By slices a rank reads 2n(p - 1)/p bytes from the others, which is no gain until p > 2. */
    else if (others < 2 || others * shape->bytes <= WHOLE_INPUTS_MOST)
        fold_whole_begin(call);
    else
        fold_slices_begin(call);
}

void direct_begin(struct direct *call)
{
    call->base = call->lane->next;
    call->out = call->in = (struct cursor){0, 0};
    call->copied = 0;
    call->phase = 0;
    call->ahead = NULL;
    switch (call->problem->shape.collective) {
    case BARRIER:
    case ALLREDUCE:
    case REDUCE:
        begin_reduction(call);
        break;
    case BCAST:
        broadcast_begin(call);
        break;
    case ALLGATHER:
    case ALLGATHERV:
        share_begin(call);
        break;
    case REDUCE_SCATTER:
    case REDUCE_SCATTER_BLOCK:
        fold_blocks_begin(call);
        break;
    case SCAN:
    case EXSCAN:
        scan_begin(call);
        break;
    default:
        exchange_begin(call);
    }
}
