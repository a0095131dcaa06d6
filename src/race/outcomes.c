/* Keeps the outcomes of races in one fixed table under a lock, and turns them into learnt rules. */
#include "race/outcomes.h"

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
    size_t at = 0, least_raced = 0;
    for (; at < used && !same_calls(&outcomes[at].rule, &outcome->rule); at++)
        least_raced = outcomes[at].races < outcomes[least_raced].races ? at : least_raced;
    struct outcome merged = *outcome;
    if (at < used) {
        const struct outcome *old = &outcomes[at];
        /* An unfinished race on another communicator does not overturn a proven winner. */
        if (old->decision.is_proven && !outcome->decision.is_proven && !outcome->decision.is_final)
            merged = *old;
        merged.races = old->races + outcome->races;
        merged.decision.learnt_rule =
            (outcome->decision.learnt_rule.origin == WITHDRAWN ? outcome : old)
                ->decision.learnt_rule;
    }
    at = at == MOST_OUTCOMES ? least_raced : at;
    used += at == used;
    outcomes[at] = merged;
    pthread_mutex_unlock(&lock);
}

static struct tried tried_of(const struct prediction *prediction)
{
    return (struct tried){(int)(prediction->algorithm - algorithms), prediction->parameters,
                          prediction->seconds};
}

void outcomes_add(const struct race *race, const struct shape *shape, struct range sizes,
                  const struct prediction *predicted, const struct decision *decision)
{
    const struct prediction *winner = &race->candidates[race->best].prediction;
    /* This runs after every stage, so a race is counted only after its first round. */
    struct outcome outcome = {.rule = rule_for_layout(winner->algorithm, shape->layout),
                              .predicted = tried_of(predicted),
                              .count = race->count,
                              .races = race->candidates->rounds == 1,
                              .decision = *decision};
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

size_t outcome_rules(const struct outcome *outcome, struct rule *rules)
{
    const struct decision *decision = &outcome->decision;
    size_t count = 0;
    if (decision->learnt_rule.origin == WITHDRAWN)
        rules[count++] = decision->learnt_rule;
    if (decision->is_proven && decision->sizes_seen.least <= decision->sizes_seen.most) {
        rules[count] = outcome->rule;
        rules[count].bytes = decision->sizes_seen;
        rules[count++].origin = LEARNT;
    }
    return count;
}
