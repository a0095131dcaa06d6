/* Resizes a cached plan, so that it serves a blocking call with other counts, lists or another
 * root.
 *
 * On one node a call takes less time than making a plan. But a plan for predefined datatypes
 * depends on neither the counts nor the root, if `shm` is chosen at every size or there is only one
 * rank. plan_choose() marks such a plan as resizable, and cache_find() then updates it in place for
 * each call in which this rank keeps its role.
 *
 * These functions report no errors. They return false for any unusual argument, and the call then
 * goes through plan_examine(). What they store must agree with what plan_examine() and
 * plan_create() would work out. */
#ifndef CHOIR_PLAN_RESIZE_H
#define CHOIR_PLAN_RESIZE_H

#include "call/blocking.h"
#include "diagnosis/choice_code.h"
#include "plan/alias.h"
#include "shm/short_path.h"

/* Whether the collective has a send count and datatype. A bcast has only a receive side. */
ALWAYS_INLINE bool has_send_side(enum collective collective)
{
    return collective_traits(collective)->send != ABSENT;
}

/* Whether the collective has a receive count and datatype of its own. Both sides of a reduction
 * share theirs. */
ALWAYS_INLINE bool has_own_receive_side(enum collective collective)
{
    return collective != BARRIER && !collective_reduces(collective);
}

/* Whether the call's root is valid, and this rank uses the same buffers as in the plan: it is the
 * root in both or in neither. In a bcast, all ranks have the same buffer. */
ALWAYS_INLINE bool keeps_role(const struct plan *plan, const struct arguments *given)
{
    const struct problem *problem = &plan->problem;
    return !collective_has_root(given->collective) ||
           ((unsigned)given->root < (unsigned)plan->communicator->size &&
            (given->collective == BCAST ||
             (given->root == problem->rank) == (problem->root == problem->rank)));
}

/* Resizes the plan of a collective without lists to the call's count and root. Returns false, with
 * the plan unchanged, if the call does not fit it. */
ALWAYS_INLINE bool resize_counts(struct plan *plan, const struct arguments *given)
{
    enum collective collective = given->collective;
    struct problem *problem = &plan->problem;
    bool sends = has_send_side(collective) && plan->send.spread != ABSENT;
    bool has_both = sends && has_own_receive_side(collective) && plan->receive.spread != ABSENT;
    MPI_Count count = sends ? given->send.count : given->receive.count;
    if (count <= 0 || (has_both && given->receive.count != count) || !keeps_role(plan, given))
        return false;
    size_t block = (size_t)count * (sends ? plan->send.type : plan->receive.type)->size;
    size_t bytes = collective_hides_sizes(collective)   ? 0
                   : collective == REDUCE_SCATTER_BLOCK ? block * (size_t)plan->communicator->size
                                                        : block;
    if (collective_reduces(collective) && bytes > plan->reducer.most_bytes)
        return false;
    plan->key.root = problem->root = given->root;
    plan->key.send_count = given->send.count;
    plan->key.receive_count = given->receive.count;
    problem->shape.bytes = bytes;
    problem->own_bytes = block;
    if (collective_pairs_ranks(collective))
        plan->send.bytes = plan->receive.bytes = problem->room = block;
    if (alias_may_be_inside(collective) && has_both)
        plan->alias_distance = alias_distance(given, problem->rank, plan->send.type->size);
    /* The record of a user-defined operation may have been freed, so it is not read here. All such
     * operations have the code OPERATIONS. The caller checks the operation next. */
    unsigned operation = !collective_reduces(collective) ? 0
                         : plan->has_user_handles        ? OPERATIONS
                                                         : plan->reducer.operation->operation;
    plan->label = call_label_of(signature_call(collective, BLOCKING, operation, given->root), bytes,
                                collective_pairs_ranks(collective) ? 0 : bytes, CHOICE_OF_SHM);
    /* A charge of 0 means that the learner does not count these calls, so it stays 0. */
    plan->charge = plan->charge ? learner_charge(collective, bytes) : 0;
    if (short_path_may_apply(collective))
        plan->run_blocking =
            !plan->has_extra_work && short_path_applies(plan->context->team, collective, bytes)
                ? blocking_short_paths[collective]
                : blocking_any;
    return true;
}

/* Updates the size of one view and, if the side has lists, the plan's blocks in `kept`. Returns
 * false for a missing list or a negative count. */
ALWAYS_INLINE bool resize_side(const struct arguments *given, const struct side *side,
                               enum spread spread, struct view *view, const struct block *kept)
{
    if (view->spread == ABSENT)
        return true;
    MPI_Count size = (MPI_Count)view->type->size, total = side->count;
    if (spread == LISTED_BLOCKS) {
        struct block *blocks = (struct block *)kept; /* they are the plan's own */
        if (!side->counts || !side->displacements)
            return false;
        for (int block = 0; block < view->blocks; block++) {
            MPI_Count count = side_count(given, side, block);
            if (count < 0)
                return false;
            blocks[block] = (struct block){count ? side_displacement(given, side, block) * size : 0,
                                           (size_t)(count * size)};
            total += count;
        }
    }
    view->bytes = (size_t)(total * size);
    return total >= 0;
}

/* Whether resize_lists() serves the collective: it has lists, but neither lists of datatypes nor an
 * operation. */
ALWAYS_INLINE bool has_resizable_lists(enum collective collective)
{
    return collective_has_lists(collective) && !collective_is_typed(collective) &&
           !collective_reduces(collective);
}

/* Resizes the plan to the call's lists and root, without asking whether they have changed: reading
 * the lists costs no more than comparing them would. Returns false if the call does not fit. The
 * plan may then be partly overwritten, which does no harm, since it is resized again before any
 * call runs it. */
ALWAYS_INLINE bool resize_lists(struct plan *plan, const struct arguments *given)
{
    enum collective collective = given->collective;
    const struct traits *traits = collective_traits(collective);
    struct problem *problem = &plan->problem;
    plan->has_stale_lists = true;
    if (!keeps_role(plan, given) ||
        !resize_side(given, &given->send, traits->send, &plan->send, problem->input_blocks) ||
        !resize_side(given, &given->receive, traits->receive, &plan->receive,
                     problem->output_blocks))
        return false;
    if (!collective_follows_edges(collective) && plan->send.spread != ABSENT &&
        plan->receive.spread != ABSENT) {
        size_t sent = traits->send == LISTED_BLOCKS ? problem->input_blocks[problem->rank].bytes
                                                    : plan->send.bytes;
        size_t room = traits->receive == LISTED_BLOCKS ? problem->output_blocks[problem->rank].bytes
                                                       : plan->receive.bytes;
        if (collective == ALLGATHERV ? sent != room || !plan->receive.bytes : sent > room)
            return false;
        if (alias_may_be_inside(collective))
            plan->alias_distance = alias_distance(given, problem->rank, plan->send.type->size);
    }
    problem->own_bytes = traits->send == ONE_BLOCK ? plan->send.bytes : plan->receive.bytes;
    if (collective == ALLGATHERV) {
        problem->shape.bytes = divide_up(plan->receive.bytes, (size_t)plan->communicator->size);
        plan->charge = plan->charge ? learner_charge(collective, problem->shape.bytes) : 0;
    }
    if (collective == ALLGATHERV ||
        (collective_has_root(collective) && given->root != problem->root)) {
        problem->root = given->root;
        plan_label(plan);
    }
    return true;
}

#endif
