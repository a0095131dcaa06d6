#include "measure/prune.h"

#include "cost/cost.h"

#include <math.h>
#include <string.h>

enum {
    MOST_STEPS = 4000000,
    MOST_RANKS_ALL_TO_ALL = 32
};

static const double hopeless = 2.5;

/* The job's layout knows no box, so the algorithms that need one get no prediction. */
static struct cost predict(const struct work *work, const struct entrant *entrant, double limit)
{
    struct cost_question question = {
        .build = entrant->algorithm->build,
        .flags = entrant->algorithm->flags,
        .shape = {.collective = work->collective,
                  .layout = job.layout,
                  .bytes = collective_hides_sizes(work->collective) ? 0 : work->bytes,
                  .element = collective_reduces(work->collective) ? sizeof(double) : 1,
                  .commutative = true},
        .parameters = entrant->parameters,
        .hidden_bytes = work->bytes,
        .most_seconds = limit,
        .most_steps = MOST_STEPS};
    if (!question.build || algorithm_obstacle(entrant->algorithm, &question.shape))
        return (struct cost){.outcome = COST_UNSEEN};
    struct cost_model *model = cost_model_create();
    if (!model)
        job_fail("out of memory");
    struct cost cost = cost_predict(model, &question);
    cost_model_destroy(model);
    return cost;
}

/* SimGrid shares out its links anew whenever a message ends, so p squared of them, each at a time
 * of its own, take it long. sim/figures compares the tuned choice with the same field. */
static bool swamps_simulator(const struct entrant *entrant)
{
    return job.ranks > MOST_RANKS_ALL_TO_ALL && entrant->algorithm->collective == ALLREDUCE &&
           strcmp(entrant->algorithm->name, "direct") == 0;
}

bool survives_pruning(struct pruning *pruning, const struct arena *arena,
                      const struct entrant *entrant)
{
    bool passes = true;
    if (!SIMULATED || arena->delay > 0 || !entrant->algorithm)
        return passes;
    if (swamps_simulator(entrant))
        return false;
    if (job.rank == 0) {
        double least = pruning->least_seconds > 0 ? pruning->least_seconds : INFINITY;
        struct cost cost = predict(&arena->work, entrant, hopeless * least);
        passes = cost.outcome != COST_OVER_LIMIT;
        if (cost.outcome == COST_KNOWN)
            pruning->least_seconds = fmin(least, cost.seconds);
    }
    job_share(&passes, sizeof passes);
    return passes;
}
