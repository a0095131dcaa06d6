/* Runs the timing rounds for one row, and accumulates speedups. */
#include "measure/row.h"

#include <math.h>
#include <stdlib.h>

void row_measure(struct row *row, const struct contender by_role[ROLES], double seconds,
                 int least_rounds)
{
    struct contender contenders[ROLES];
    enum role roles[ROLES];
    int count = 0;
    for (enum role role = 0; role < ROLES; role++)
        if (by_role[role].take_turn) {
            roles[count] = role;
            contenders[count++] = by_role[role];
        }
    if (count == 0)
        return;
    struct rounds run = timing_run(contenders, count, seconds, least_rounds);
    bool has_choir = roles[0] == ROLE_CHOIR;
    for (int k = 0; k < count; k++) {
        struct figures *figures = &row->of[roles[k]];
        figures->measured = true;
        for (enum metric metric = 0; metric < METRICS; metric++)
            figures->timing.of[metric] = rounds_median(&run, k, metric);
        figures->ratio = has_choir ? rounds_ratio(&run, k, 0) : 0;
        if (has_choir && roles[k] == ROLE_HOST)
            row->added = rounds_difference(&run, 0, k);
    }
    row->rounds = run.rounds;
    row->burst = contenders[0].burst;
    free(run.timings);
}

void score_add(struct score *score, const struct row *row)
{
    double speedup = row_speedup(row);
    if (speedup <= 0)
        return;
    if (score->count++ == 0 || speedup < score->worst) {
        score->worst = speedup;
        score->worst_bytes = row->bytes;
        score->worst_call = row->call;
    }
    score->logarithms += log(speedup);
}

double score_mean(const struct score *score)
{
    return exp(score->logarithms / score->count);
}
