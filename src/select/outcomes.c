#include "select/outcomes.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct outcome outcomes[MOST_OUTCOMES];
static size_t used;

static bool same_calls(const struct rule *a, const struct rule *b)
{
    return algorithms[a->algorithm].collective == algorithms[b->algorithm].collective &&
           a->bytes.most == b->bytes.most && a->ranks.least == b->ranks.least &&
           a->nodes.least == b->nodes.least && a->ranks_per_node.least == b->ranks_per_node.least &&
           a->in_rank_order == b->in_rank_order && a->commutative == b->commutative &&
           a->arithmetic == b->arithmetic;
}

void outcomes_merge(const struct outcome *outcome)
{
    pthread_mutex_lock(&lock);
    size_t at = 0, least = 0;
    for (; at < used && !same_calls(&outcomes[at].rule, &outcome->rule); at++)
        least = outcomes[at].looks < outcomes[least].looks ? at : least;
    unsigned looks = at < used ? outcomes[at].looks : 0;
    at = at == MOST_OUTCOMES ? least : at;
    used += at == used;
    outcomes[at] = *outcome;
    outcomes[at].looks += looks;
    pthread_mutex_unlock(&lock);
}

static struct tried tried_of(const struct prediction *prediction)
{
    return (struct tried){(int)(prediction->algorithm - algorithms), prediction->parameters,
                          prediction->seconds};
}

void outcomes_add(const struct race *race, const struct shape *shape, struct range sizes,
                  const struct prediction *predicted, double gain)
{
    const struct prediction *winner = &race->candidates[race->leader].prediction;
    struct outcome outcome = {.rule = rule_for_layout(winner->algorithm, shape->layout),
                              .predicted = tried_of(predicted),
                              .count = race->count,
                              .looks = 1,
                              .gain = gain};
    outcome.rule.parameters = winner->parameters;
    outcome.rule.bytes = sizes;
    if (collective_reduces(shape->collective)) {
        outcome.rule.commutative = shape->commutative ? MUST : MUST_NOT;
        outcome.rule.arithmetic = 1 + (int)shape->arithmetic;
    }
    for (int i = 0; i < race->count; i++)
        outcome.tried[i] = tried_of(&race->candidates[i].prediction);
    outcomes_merge(&outcome);
}

const struct outcome *outcomes_list(size_t *count)
{
    *count = used;
    return outcomes;
}

bool outcome_is_news(const struct outcome *outcome)
{
    return outcome->rule.algorithm != outcome->predicted.algorithm ||
           !parameters_equal(outcome->rule.parameters, outcome->predicted.parameters);
}
