/* For reductions. On few ranks, whoever owns a result folds all ranks' inputs, from left to right
 * and straight out of their posts. The bits are therefore the same whoever that is, and a sum can
 * be rounded once. */
#ifndef CHOIR_SHM_REDUCE_H
#define CHOIR_SHM_REDUCE_H

#include "shm/algorithms.h"

static inline bool gets_result(const struct shm_call *call)
{
    return call->problem->shape.collective != REDUCE || call->problem->root == call->team->rank;
}

static inline int result_readers(const struct shm_call *call)
{
    return call->problem->shape.collective == REDUCE ? call->problem->root : READERS_ALL;
}

/* team->inputs has the other ranks' parts, and this rank's is `own` in its input. */
ALWAYS_INLINE void fold_inputs(struct shm_call *call, struct cursor to, struct block own)
{
    struct team *team = call->team;
    if (own.bytes)
        reduction_fold(call->reduction, to,
                       operands_of(team, input_at(call, own.offset), team->size), own.bytes);
}

/* The same for a part of the output that is not posted afterwards. It spoils team->inputs. */
void fold_to_output(struct shm_call *call, ptrdiff_t offset, struct block own);

/* Where a rank's part lies in another's post, which has one of call->piece for all but its
 * writer. */
static inline size_t place_in_post(const struct shm_call *call, int rank, int writer)
{
    return (size_t)(rank - (rank > writer)) * call->fragment;
}

#endif
