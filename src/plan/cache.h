/* The one lookup from a call's arguments to its plan. It is inlined into each entry point, where
 * the collective and the form are constants.
 *
 * Finding a plan is a rank's own affair: one that makes it anew chooses alike, and pays the learner
 * alike. Only the thread whose turn it is to call a collective uses a cache. */
#ifndef CHOIR_PLAN_CACHE_H
#define CHOIR_PLAN_CACHE_H

#include "plan/refit.h"

#include <string.h>

ALWAYS_INLINE bool plan_has_types(const struct plan *plan, const struct arguments *given)
{
    enum collective collective = given->collective;
    return plan->key.flags == key_flags(given) &&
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

ALWAYS_INLINE bool is_same_list(const struct argument_list *kept, const void *values)
{
    return !kept->bytes || (values && memcmp(kept->values, values, kept->bytes) == 0);
}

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

/* The communicator whose context and cache serve that collective: see communicator/graph.h. */
ALWAYS_INLINE struct communicator *communicator_for(struct communicator *communicator,
                                                    enum collective collective)
{
    bool has_inner = collective_follows_edges(collective) && communicator &&
                     communicator->graph.state == GRAPH_SERVED && communicator->graph.inner;
    return has_inner ? communicator->graph.inner : communicator;
}

/* The plan that was chosen last for these arguments, or NULL. See plan_has_its_types(). */
ALWAYS_INLINE struct plan *cache_find(const struct plan_cache *cache, const struct arguments *given,
                                      bool may_ask)
{
    enum collective collective = given->collective;
    bool blocks = given->form == BLOCKING;
    struct plan *plan = cache->of[collective];
    for (; LIKELY(plan); plan = plan->next) {
        if (UNLIKELY(!plan_has_types(plan, given)))
            continue;
        if (blocks && has_resizable_lists(collective) && plan->is_elastic) {
            if (LIKELY(resize_lists(plan, given)))
                break;
        } else if ((LIKELY(plan_has_counts(plan, given)) ||
                    (blocks && !collective_has_lists(collective) && plan->is_elastic &&
                     resize_counts(plan, given))) &&
                   LIKELY(plan_matches_rest(plan, given, may_ask))) {
            break;
        }
    }
    return plan;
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
 * caller. `was_found` tells that cache_find() gave one. NULL without memory. */
struct plan *cache_provide(const struct plan *draft, const struct arguments *given, bool was_found);

/* For a draft or plan that is good for one call only. */
void plan_expire(struct plan *plan);

/* For a draft that no call need pay for. */
void plan_clear_charge(struct plan *draft);

#endif
