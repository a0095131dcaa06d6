/* For reductions in which whoever owns a result folds all ranks' inputs, from left to right and
 * straight out of their posts. The bits are therefore the same whoever that is, and a sum can be
 * rounded once. */
#ifndef CHOIR_NODE_FOLD_H
#define CHOIR_NODE_FOLD_H

#include "node/pieces.h"

static inline bool gets_result(const struct direct *call)
{
    return call->problem->shape.collective != REDUCE || call->problem->root == call->lane->rank;
}

static inline int result_readers(const struct direct *call)
{
    return call->problem->shape.collective == REDUCE ? call->problem->root : READERS_ALL;
}

/* lane->inputs has the other ranks' parts. */
static inline void fold_inputs(struct direct *call, char *to, const char *own, size_t bytes)
{
    struct lane *lane = call->lane;
    lane->inputs[lane->rank] = own;
    if (bytes)
        reduction_fold(call->reduction, to, lane->inputs, (size_t)lane->size, bytes);
}

/* The same for a part of the output that is not posted afterwards. It spoils lane->inputs. */
void fold_to_output(struct direct *call, char *to, const char *own, size_t bytes);

#endif
