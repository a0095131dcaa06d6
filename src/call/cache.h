/* The one lookup from a call's arguments to its plan. It is inlined into each entry point, where
 * the collective and the form are constants.
 *
 * Finding a plan is a rank's own affair: one that makes it anew chooses alike, and pays the learner
 * alike. Only the thread whose turn it is to call a collective uses a cache. */
#ifndef CHOIR_CALL_CACHE_H
#define CHOIR_CALL_CACHE_H

#include "call/alias.h"
#include "call/plan.h"
#include "diagnosis/choice_code.h"
#include "shm/brief.h"

/* A reduction's sides share their count and type, and a bcast has only one side. */
ALWAYS_INLINE bool has_send_side(enum collective collective)
{
    return collective_traits(collective)->send != ABSENT;
}

ALWAYS_INLINE bool has_own_receive_side(enum collective collective)
{
    return collective != BARRIER && !collective_reduces(collective);
}

ALWAYS_INLINE bool plan_has_types(const struct plan *plan, const struct arguments *given)
{
    enum collective collective = given->collective;
    return plan->key.manner == key_manner(given) &&
           (!has_send_side(collective) || plan->key.send_type == given->send.type) &&
           (!has_own_receive_side(collective) || plan->key.receive_type == given->receive.type) &&
           (!collective_reduces(collective) || plan->key.op == *given->op);
}

ALWAYS_INLINE bool plan_has_counts(const struct plan *plan, const struct arguments *given)
{
    enum collective collective = given->collective;
    return (!collective_has_root(collective) || plan->key.root == given->root) &&
           (!has_send_side(collective) || plan->key.send_count == given->send.count) &&
           (!has_own_receive_side(collective) || plan->key.receive_count == given->receive.count);
}

/* On one node a call takes less time than making a plan. But where nothing but `shm` has a say, and
 * both sides are one count of a predefined type, a plan rests on neither the count nor the root. So
 * it is refitted to them, if this rank's part stays the same. */
ALWAYS_INLINE bool plan_refit(struct plan *plan, const struct arguments *given)
{
    enum collective collective = given->collective;
    struct problem *problem = &plan->problem;
    bool sends = has_send_side(collective) && plan->send.spread != ABSENT;
    bool has_both = sends && has_own_receive_side(collective) && plan->receive.spread != ABSENT;
    MPI_Count count = sends ? given->send.count : given->receive.count;
    if (count <= 0 || (has_both && given->receive.count != count))
        return false;
    if (collective_has_root(collective) &&
        ((unsigned)given->root >= (unsigned)plan->communicator->size ||
         (collective != BCAST &&
          (given->root == problem->rank) != (problem->root == problem->rank))))
        return false;
    size_t block = (size_t)count * (sends ? plan->send.type : plan->receive.type)->size;
    size_t bytes = collective_hides_sizes(collective)   ? 0
                   : collective == REDUCE_SCATTER_BLOCK ? block * (size_t)plan->communicator->size
                                                        : block;
    plan->key.root = problem->root = given->root;
    plan->key.send_count = given->send.count;
    plan->key.receive_count = given->receive.count;
    problem->shape.bytes = bytes;
    problem->own_bytes = block;
    if (collective_pairs_ranks(collective))
        plan->send.bytes = plan->receive.bytes = problem->room = block;
    if (alias_may_be_inside(collective) && has_both)
        plan->alias_distance = alias_distance(given, problem->rank, plan->send.type->size);
    unsigned operation = collective_reduces(collective) ? plan->combiner.operation->operation : 0;
    plan->label = call_label_of(signature_call(collective, BLOCKING, operation, given->root), bytes,
                                collective_pairs_ranks(collective) ? 0 : bytes, CHOICE_OF_SHM);
    plan->price = plan->price ? learner_price(collective, bytes) : 0;
    plan->is_brief = !plan->has_chores && brief_applies(plan->context->team, collective, bytes);
    return true;
}

/* The communicator whose context and cache serve that collective: see communicator/graph.h. */
ALWAYS_INLINE struct communicator *communicator_for(struct communicator *communicator,
                                                    enum collective collective)
{
    bool has_inner = collective_follows_edges(collective) && communicator &&
                     communicator->graph.state == GRAPH_SERVED && communicator->graph.inner;
    return has_inner ? communicator->graph.inner : communicator;
}

/* The plan that was chosen last for these arguments, or NULL. */
ALWAYS_INLINE struct plan *cache_find(const struct plan_cache *cache, const struct arguments *given)
{
    enum collective collective = given->collective;
    bool may_refit = given->form == BLOCKING && !collective_has_lists(collective);
    for (struct plan *plan = cache->of[collective]; LIKELY(plan); plan = plan->next) {
        if (UNLIKELY(!plan_has_types(plan, given)) ||
            (UNLIKELY(!plan_has_counts(plan, given)) &&
             !(may_refit && plan->is_elastic && plan_refit(plan, given))))
            continue;
        if (collective == BARRIER || LIKELY(!plan->has_more_to_match))
            return plan;
        /* Only this copy has its address taken, so the arguments can stay in registers. */
        struct arguments copy = *given;
        if (plan_matches_rest(plan, &copy))
            return plan;
    }
    return NULL;
}

/* Whether a plan that was found may run without another choice. If so, the call has been paid for.
 */
ALWAYS_INLINE bool plan_admit(struct plan *plan, const struct arguments *given)
{
    if (alias_may_be_inside(given->collective) &&
        UNLIKELY(buffer_distance(given) == plan->alias_distance))
        return false;
    if (UNLIKELY(*plan->credit < plan->price))
        return false;
    *plan->credit -= plan->price;
    return true;
}

/* The plan for a draft whose choice has been made, from the cache or new, with a hold for the
 * caller. `found` is what cache_find() gave. NULL without memory. */
struct plan *cache_provide(const struct plan *draft, const struct arguments *given, bool was_found);

/* For a draft or plan that is good for one call only. */
void plan_expire(struct plan *plan);

/* For a draft that no call need pay for. */
void plan_make_free(struct plan *draft);

#endif
