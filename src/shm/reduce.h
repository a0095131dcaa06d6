/* What the shared-memory reductions have in common. Unless a reduction goes along the cache tree,
 * the rank that computes a range of the result folds all ranks' inputs for it, from left to right
 * and straight out of their posts. So the bits are the same whichever rank does that, and a sum
 * that must be rounded only once (pack/reduction.h) has all its operands at hand. */
#ifndef CHOIR_SHM_REDUCE_H
#define CHOIR_SHM_REDUCE_H

#include "shm/algorithms.h"

static inline bool gets_result(const struct shm_call *call)
{
    return call->problem->shape.collective != REDUCE || call->problem->root == call->team->rank;
}

/* Returns the `readers` value for the ranks that get the result. */
static inline int result_readers(const struct shm_call *call)
{
    return call->problem->shape.collective == REDUCE ? call->problem->root : READERS_ALL;
}

/* Folds one range of all ranks' inputs into `to`. team->inputs points at the other ranks' data, and
 * `own` is the range in this rank's input. */
ALWAYS_INLINE void fold_inputs(struct shm_call *call, struct cursor to, struct block own)
{
    struct team *team = call->team;
    if (own.bytes)
        reduction_fold(call->reduction, to,
                       operands_of(team, input_at(call, own.offset), team->size), own.bytes);
}

/* Does fold_inputs() into `offset` of the output, for a result that is not posted afterwards and so
 * may be streamed. It may change team->inputs. */
void fold_to_output(struct shm_call *call, ptrdiff_t offset, struct block own);

/* Returns the offset of `rank`'s data in `writer`'s post. Such a post has call->fragment bytes for
 * every rank but its writer, in rank order. */
static inline size_t place_in_post(const struct shm_call *call, int rank, int writer)
{
    return (size_t)(rank - (rank > writer)) * call->fragment;
}

#endif
