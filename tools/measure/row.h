/* A row is one line of the results of `choir bench`: one call at one size, with the times of choir
 * and of what it is compared with. This module measures a row, and summarises the speedups of
 * several. */
#ifndef CHOIR_MEASURE_ROW_H
#define CHOIR_MEASURE_ROW_H

#include "measure/measurement.h"
#include "measure/timing.h"

/* The things that a row can compare. */
enum role {
    ROLE_CHOIR,
    ROLE_HOST,
    ROLE_PLAIN, /* choir's inexact or float sum, or a plain loop */
    ROLE_LIMIT, /* the machine's lower bound (machine_limits.h) */
    ROLES
};

/* What was measured for one role. */
struct figures {
    bool measured;
    struct timing timing; /* medians over the rounds */
    double ratio;         /* this role's time over choir's; 0 where choir was not measured */
    double hidden;        /* with --overlap: the fraction of the call's time that the sleep hid */
};

struct row {
    const char *call;
    const char *type;   /* the element type's name; NULL unless the call is a reduction */
    struct item series; /* the item of --algorithm */
    struct data_kind kind;
    bool extra, habit;   /* see extras.h and habits.h; a habit's row sets both */
    bool host_wrong;     /* the host gave a wrong result */
    size_t bytes, block; /* as in struct work */
    struct choir_choice choice;
    struct figures of[ROLES];
    double added;      /* choir's time less the host's, if both were measured */
    double delay;      /* the full delay of the arrival pattern, or 0 */
    int rounds, burst; /* `burst` is the calls in one turn of the first role measured */
};

/* Collective. Times the roles whose contender has a `take_turn`, and stores their figures in `row`.
 * `seconds` and `least_rounds` are as for timing_run(). */
void row_measure(struct row *row, const struct contender by_role[ROLES], double seconds,
                 int least_rounds);

/* Returns the host's time over choir's, or 0 unless both were measured and gave right results. */
static inline double row_speedup(const struct row *row)
{
    return row->host_wrong ? 0 : row->of[ROLE_HOST].ratio;
}

/* A summary of the speedups of several rows: their geometric mean and the worst. It starts
 * zeroed. */
struct score {
    int count;
    double logarithms; /* the sum of the speedups' logarithms */
    double worst;
    size_t worst_bytes;
    const char *worst_call;
};

/* Adds a row's speedup to the score. A row without a speedup is ignored. */
void score_add(struct score *score, const struct row *row);

/* Returns the geometric mean. The score must not be empty. */
double score_mean(const struct score *score);

#endif
