/* On one node a call takes less time than making a plan. But where nothing but `shm` has a say, or
 * there is only one rank, and the datatypes are predefined, a plan rests on neither the counts nor
 * the root. It is then `elastic`, and is refitted to each call in which this rank's part stays the
 * same. Arguments that are in any way unusual do not fit, and so come before plan_examine(). */
#ifndef CHOIR_PLAN_REFIT_H
#define CHOIR_PLAN_REFIT_H

#include "call/blocking.h"
#include "diagnosis/choice_code.h"
#include "plan/alias.h"
#include "shm/short_path.h"

/* A reduction's sides share their count and type, and a bcast has only one side. */
ALWAYS_INLINE bool has_send_side(enum collective collective)
{
    return collective_traits(collective)->send != ABSENT;
}

ALWAYS_INLINE bool has_own_receive_side(enum collective collective)
{
    return collective != BARRIER && !collective_reduces(collective);
}

ALWAYS_INLINE bool keeps_role(const struct plan *plan, const struct arguments *given)
{
    const struct problem *problem = &plan->problem;
    return !collective_has_root(given->collective) ||
           ((unsigned)given->root < (unsigned)plan->communicator->size &&
            (given->collective == BCAST ||
             (given->root == problem->rank) == (problem->root == problem->rank)));
}

/* For a collective without lists. */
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
    if (collective_reduces(collective) && bytes > plan->combiner.most_bytes)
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
    /* The record of a program's operation may be gone. The caller finds that out next. */
    unsigned operation = !collective_reduces(collective) ? 0
                         : plan->has_user_handles        ? OPERATIONS
                                                         : plan->combiner.operation->operation;
    plan->label = call_label_of(signature_call(collective, BLOCKING, operation, given->root), bytes,
                                collective_pairs_ranks(collective) ? 0 : bytes, CHOICE_OF_SHM);
    plan->price = plan->price ? learner_price(collective, bytes) : 0;
    if (short_path_may_apply(collective))
        plan->run_blocking =
            !plan->has_extra_work && short_path_applies(plan->context->team, collective, bytes)
                ? blocking_short_paths[collective]
                : blocking_any;
    return true;
}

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

ALWAYS_INLINE bool has_resizable_lists(enum collective collective)
{
    return collective_has_lists(collective) && !collective_is_typed(collective) &&
           !collective_reduces(collective);
}

/* For those that it takes. Reading the lists costs no more than comparing them would. */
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
        plan->price = plan->price ? learner_price(collective, problem->shape.bytes) : 0;
    }
    if (collective == ALLGATHERV ||
        (collective_has_root(collective) && given->root != problem->root)) {
        problem->root = given->root;
        plan_label(plan);
    }
    return true;
}

#endif
