/* Adds plans to a communicator's cache, and keeps the cache within its limits. Each collective has
 * a list of plans, with the most recently chosen first. */
#include "plan/cache.h"

enum {
    MOST_PLANS = 32, /* of one collective */
    /* Plans with lists take longer to compare with a call, so fewer are kept. Only a schedule takes
     * so long to build that it is worth many such comparisons. */
    MOST_PLANS_WITH_LISTS = 4,
    MOST_SCHEDULES_WITH_LISTS = 16,
    LARGEST_KEPT_PLAN = 512 * KIB,
    MOST_KEPT_BYTES = 2 * MIB /* of one communicator */
};

void plan_expire(struct plan *plan)
{
    static uint32_t none;
    plan->budget = &none;
    plan->charge = 1;
    plan->is_resizable = false;
}

/* A call writes to its budget even if the charge is 0. So the dummy budget belongs to the
 * communicator: a global one would be shared between threads. */
void plan_clear_charge(struct plan *draft)
{
    draft->budget = &draft->communicator->plans.dummy_budget;
    draft->charge = 0;
    draft->is_resizable = false;
}

static void drop(struct plan_cache *cache, struct plan **link)
{
    struct plan *plan = *link;
    *link = plan->next;
    cache->bytes -= plan->bytes;
    plan_release(plan);
}

void cache_expire(struct plan_cache *cache, enum collective collective)
{
    for (struct plan *plan = cache->of[collective]; plan; plan = plan->next)
        plan_expire(plan);
}

void cache_clear(struct plan_cache *cache)
{
    for (enum collective collective = 0; cache->bytes && collective < COLLECTIVES; collective++)
        while (cache->of[collective])
            drop(cache, &cache->of[collective]);
}

static bool has_same_choice(const struct plan *plan, const struct plan *draft)
{
    return plan->runner == draft->runner && plan->algorithm == draft->algorithm &&
           parameters_equal(plan->problem.parameters, draft->problem.parameters) &&
           (plan->reason == draft->reason || plan->form == BLOCKING);
}

/* Unlinks and returns the cached plan that has the call's arguments and the draft's choice, or
 * returns NULL. A race goes through its candidates in turn, so the cache keeps a plan for each of
 * them. */
static struct plan *take_out(struct plan_cache *cache, const struct plan *draft,
                             const struct arguments *given)
{
    for (struct plan **link = &cache->of[given->collective]; *link; link = &(*link)->next) {
        struct plan *plan = *link;
        if (plan_has_types(plan, given) && plan_has_counts(plan, given) &&
            has_same_choice(plan, draft) && plan_matches_rest(plan, given, true)) {
            *link = plan->next;
            cache->bytes -= plan->bytes;
            return plan;
        }
    }
    return NULL;
}

/* Updates a cached plan from a draft that has come to the same choice. Other threads may be running
 * a nonblocking plan, so in that only the three fields that they never read are changed. */
static void renew(struct plan *plan, const struct plan *draft)
{
    plan->budget = draft->budget;
    plan->charge = draft->charge;
    plan->is_resizable = draft->is_resizable;
    if (plan->form != BLOCKING)
        return;
    plan->reason = draft->reason;
    plan->time_reduction_calls = draft->time_reduction_calls;
    plan_label(plan);
}

/* Makes room for `plan`: drops the obsolete and the oldest plans of its collective, and all plans
 * if the cache would grow too large. */
static void make_room(struct plan_cache *cache, const struct plan *plan)
{
    enum collective collective = plan->problem.shape.collective;
    int room = !collective_has_lists(collective) ? MOST_PLANS
               : plan->run                       ? MOST_SCHEDULES_WITH_LISTS
                                                 : MOST_PLANS_WITH_LISTS;
    /* With threads, the types of other plans must not be looked at: another thread may be freeing
     * one that this call does not use. */
    for (struct plan **link = &cache->of[collective]; *link;)
        if ((!job.threads && plan_is_obsolete(*link)) || --room <= 0)
            drop(cache, link);
        else
            link = &(*link)->next;
    if (cache->bytes + plan->bytes > MOST_KEPT_BYTES)
        cache_clear(cache);
}

struct plan *cache_provide(const struct plan *draft, const struct arguments *given, bool was_found)
{
    struct plan_cache *cache = &draft->communicator->plans;
    struct plan *plan = was_found ? take_out(cache, draft, given) : NULL;
    if (plan)
        renew(plan, draft);
    else if (!(plan = plan_create(draft, given)))
        return NULL;
    /* With threads, a communicator of one rank caches nothing. Programs use MPI_COMM_SELF from
     * several threads at once, and hosts let them. */
    if (plan->bytes > LARGEST_KEPT_PLAN || (!plan->context && job.threads)) {
        if (was_found)
            cache_expire(cache, given->collective);
        return plan;
    }
    make_room(cache, plan);
    plan->next = cache->of[given->collective];
    cache->of[given->collective] = plan;
    cache->bytes += plan->bytes;
    plan_hold(plan);
    return plan;
}
