/* Finds the plan for a call's arguments in its communicator's cache. The lookup is inlined into
 * each entry point, where the collective and the form are constants, so that most conditions here
 * cost nothing at run time.
 *
 * Ranks need not agree on what their caches hold. A rank that has to make a plan anew comes to the
 * same choice as one that finds it, and takes the same charge from the learner's budget.
 *
 * A cache has no lock, since MPI lets only one thread at a time call a collective on a
 * communicator. */
#ifndef CHOIR_PLAN_CACHE_H
#define CHOIR_PLAN_CACHE_H

#include "plan/resize.h"

#include <string.h>

/* Whether the call has the plan's flags, datatype handles and operation handle. This compares only
 * the handles; plan_matches_rest() checks what they stand for. */
ALWAYS_INLINE bool plan_has_types(const struct plan *plan, const struct arguments *given)
{
    enum collective collective = given->collective;
    return plan->key.flags == key_flags(given) &&
           (!has_send_side(collective) || plan->key.send_type == given->send.type) &&
           (!has_own_receive_side(collective) || plan->key.receive_type == given->receive.type) &&
           (!collective_reduces(collective) || plan->key.op == *given->op);
}

/* Whether the call has the plan's root and counts. */
ALWAYS_INLINE bool plan_has_counts(const struct plan *plan, const struct arguments *given)
{
    enum collective collective = given->collective;
    return (!collective_has_root(collective) || plan->key.root == given->root) &&
           (!has_send_side(collective) || plan->key.send_count == given->send.count) &&
           (!has_own_receive_side(collective) || plan->key.receive_count == given->receive.count);
}

ALWAYS_INLINE bool is_same_list(const struct argument_list *kept, const void *values)
{
    return !kept->bytes || (values && memcmp(kept->values, values, kept->bytes) == 0);
}

/* Whether the call has the plan's lists of counts, displacements and datatypes. */
ALWAYS_INLINE bool plan_has_lists(const struct plan *plan, const struct arguments *given)
{
    const struct traits *traits = collective_traits(given->collective);
    const struct argument_list *lists = plan->lists;
    bool sends = traits->send == LISTED_BLOCKS, receives = traits->receive == LISTED_BLOCKS;
    return !(has_resizable_lists(given->collective) && plan->has_stale_lists) &&
           (!sends || is_same_list(&lists[0], given->send.counts)) &&
           (!receives || is_same_list(&lists[3], given->receive.counts)) &&
           (!sends || is_same_list(&lists[1], given->send.displacements)) &&
           (!receives || is_same_list(&lists[4], given->receive.displacements)) &&
           (!collective_is_typed(given->collective) ||
            (is_same_list(&lists[2], given->send.types) &&
             is_same_list(&lists[5], given->receive.types)));
}

/* Whether the lists, derived types and operation are still those that the plan was made for. */
ALWAYS_INLINE bool plan_matches_rest(const struct plan *plan, const struct arguments *given,
                                     bool may_ask)
{
    if (!plan_has_lists(plan, given))
        return false;
    if (given->collective == BARRIER || LIKELY(!plan->has_user_handles))
        return true;
    return plan_has_its_types(plan, may_ask) &&
           (!collective_reduces(given->collective) || plan_has_its_operation(plan));
}

/* Returns the communicator whose context and cache serve the collective. That is `communicator`,
 * which may be NULL, unless a neighbourhood collective runs on an inner one: see
 * communicator/graph.h. */
ALWAYS_INLINE struct communicator *communicator_for(struct communicator *communicator,
                                                    enum collective collective)
{
    bool has_inner = collective_follows_edges(collective) && communicator &&
                     communicator->graph.state == GRAPH_SERVED && communicator->graph.inner;
    return has_inner ? communicator->graph.inner : communicator;
}

/* Returns the plan that was chosen last for these arguments, or NULL. A resizable plan is resized
 * to fit them. The caller must ask plan_admit() before it runs the plan. For `may_ask`, see
 * plan_has_its_types(). */
ALWAYS_INLINE struct plan *cache_find(const struct plan_cache *cache, const struct arguments *given,
                                      bool may_ask)
{
    enum collective collective = given->collective;
    bool blocks = given->form == BLOCKING;
    struct plan *plan = cache->of[collective];
    for (; LIKELY(plan); plan = plan->next) {
        if (UNLIKELY(!plan_has_types(plan, given)))
            continue;
        if (blocks && has_resizable_lists(collective) && plan->is_resizable) {
            if (LIKELY(resize_lists(plan, given)))
                break;
        } else if ((LIKELY(plan_has_counts(plan, given)) ||
                    (blocks && !collective_has_lists(collective) && plan->is_resizable &&
                     resize_counts(plan, given))) &&
                   LIKELY(plan_matches_rest(plan, given, may_ask))) {
            break;
        }
    }
    return plan;
}

/* Returns true if a plan from cache_find() may run as it is, and then takes its charge from its
 * budget. Returns false if the call must be examined and choose again, because its buffers look
 * aliased or the budget is used up. */
ALWAYS_INLINE bool plan_admit(struct plan *plan, const struct arguments *given)
{
    if (alias_may_be_inside(given->collective) &&
        UNLIKELY(buffer_distance(given) == plan->alias_distance))
        return false;
    if (UNLIKELY(*plan->budget < plan->charge))
        return false;
    *plan->budget -= plan->charge;
    return true;
}

/* Returns the plan for a draft whose choice has been made, with a reference that the caller must
 * release. `was_found` says that cache_find() had a plan for these arguments; if so, a cached plan
 * with the same choice is reused. Otherwise the plan is new. It goes to the front of the cache, if
 * it can be cached at all. Returns NULL if memory runs out. */
struct plan *cache_provide(const struct plan *draft, const struct arguments *given, bool was_found);

/* Gives a draft or plan an empty budget, so that the next call to find it chooses again. */
void plan_expire(struct plan *plan);

/* Sets a draft's charge to 0, so that its calls never run out of budget, and makes it not
 * resizable. */
void plan_clear_charge(struct plan *draft);

#endif
