/* Chooses an algorithm by trying the forced one, the tuning rules and the built-in choices in
 * order. */
#include "select/select.h"

#include "select/predict.h"

static bool applies(const struct algorithm *algorithm, const struct shape *shape)
{
    return algorithm && !algorithm_obstacle(algorithm, shape);
}

/* Returns the algorithm that replaces `shm` in a reduction on one node, or NULL if there is none.
 * It gives the same bits as `shm`, so that a result does not depend on whether shared memory was
 * free. */
static const struct algorithm *substitute_for_shm(const struct shape *shape)
{
    if (shape->layout->nodes > 1 || !collective_reduces(shape->collective))
        return NULL;
    bool scans = shape->collective == SCAN || shape->collective == EXSCAN;
    const struct algorithm *algorithm =
        algorithm_find(shape->collective, scans ? "chain" : "direct");
    return applies(algorithm, shape) ? algorithm : NULL;
}

static enum reason default_reason(const struct shape *shape)
{
    return shape->layout->nodes == 1 && !shape->shared ? REASON_NO_SHARED_MEMORY : REASON_BUILT_IN;
}

/* Fills in `choice` and returns true if the algorithm applies to the call, or if it is `shm` and
 * has a substitute that does. */
static bool try_algorithm(const struct algorithm *algorithm, struct parameters parameters,
                          enum reason reason, const struct shape *shape, struct choice *choice)
{
    if (!applies(algorithm, shape)) {
        algorithm = algorithm && algorithm->runner == RUN_SHM ? substitute_for_shm(shape) : NULL;
        if (algorithm)
            *choice = (struct choice){.algorithm = algorithm, .reason = default_reason(shape)};
        return algorithm != NULL;
    }
    if (!(algorithm->flags & TAKES_SEGMENT))
        parameters.segment = 0;
    if (!(algorithm->flags & TAKES_RADIX))
        parameters.radix = 0;
    *choice = (struct choice){algorithm, parameters, reason, NULL};
    return true;
}

static bool try_rules(const struct rule *rules, size_t count, enum reason reason,
                      const struct shape *shape, struct choice *choice)
{
    for (size_t i = 0; i < count; i++)
        if (rule_matches(&rules[i], shape) &&
            try_algorithm(&algorithms[rules[i].algorithm], rules[i].parameters, reason, shape,
                          choice)) {
            choice->rule = &rules[i];
            return true;
        }
    return false;
}

/* Returns whether a call should use switches that can add, which beat any schedule on short calls.
 * A race must not change the bits of a floating-point sum, so this rests on the call's shape and
 * not on a measurement. The limit is the length up to which MVAPICH uses such hardware. */
static bool suits_network_sums(const struct shape *shape)
{
    return shape->collective == ALLREDUCE && shape->adds_words && shape->bytes <= 2 * KIB &&
           shape->layout->nodes > 1 && !shape->has_time_limit;
}

static bool try_unforced(const struct policy *policy, const struct shape *shape,
                         struct choice *choice)
{
    return try_rules(policy->tuning, policy->tuning_count, REASON_TUNING, shape, choice) ||
           (policy->network_sums && suits_network_sums(shape) &&
            try_algorithm(algorithm_find(ALLREDUCE, "offload"), (struct parameters){0},
                          REASON_NETWORK_SUMS, shape, choice)) ||
           (shape->layout->nodes == 1 &&
            try_algorithm(algorithm_find(shape->collective, "shm"), (struct parameters){0},
                          REASON_ONE_NODE, shape, choice));
}

struct choice select_by_policy(const struct policy *policy, const struct shape *shape)
{
    const struct forced *forced = &policy->forced.of[shape->collective];
    const struct algorithm *wanted = forced->set ? &algorithms[forced->algorithm] : NULL;
    struct choice choice;
    if ((!wanted || !try_algorithm(wanted, forced->parameters, REASON_FORCED, shape, &choice)) &&
        !try_unforced(policy, shape, &choice))
        choice = (struct choice){.reason = default_reason(shape)};
    if (shape->rounds_once)
        choice.reason = REASON_EXACT_SUM;
    else if (wanted && choice.algorithm != wanted)
        choice.reason = REASON_FORCED_DOES_NOT_APPLY;
    return choice;
}

struct choice select_algorithm(const struct policy *policy, const struct shape *shape)
{
    struct choice choice = select_by_policy(policy, shape);
    struct prediction ranked[MOST_PREDICTIONS];
    if (!choice.algorithm && predict_all(shape, ranked)) {
        choice.algorithm = ranked->algorithm;
        choice.parameters = ranked->parameters;
    }
    return choice;
}

const char *reason_text(enum reason reason)
{
#define X(name, text) text,
    static const char *const texts[] = {REASONS(X)};
#undef X
    return texts[reason];
}
