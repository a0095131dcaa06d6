/* One line of a benchmark's results, and the race that fills it. */
#ifndef CHOIR_MEASURE_ROW_H
#define CHOIR_MEASURE_ROW_H

#include "measure/measurement.h"
#include "measure/timing.h"

enum role {
    ROLE_CHOIR,
    ROLE_HOST,
    ROLE_PLAIN, /* choir's inexact or float sum, or a plain loop */
    ROLE_LIMIT,
    ROLES
};

struct figures {
    bool measured;
    struct timing timing;
    double ratio;  /* this role's time over choir's; 0 where choir was not measured */
    double hidden; /* with --overlap */
};

struct row {
    const char *call;
    const char *type;   /* NULL unless it reduces */
    struct item series; /* the item of --algorithm */
    struct data_kind kind;
    bool extra, habit; /* a habit is an extra too */
    bool host_wrong;
    size_t bytes, block; /* as in struct work */
    struct choir_choice choice;
    struct figures of[ROLES];
    double added; /* choir's time less the host's */
    double delay; /* of late ranks */
    int rounds, burst;
};

/* Races the roles that have a contender. */
void row_measure(struct row *row, const struct contender by_role[ROLES], double seconds,
                 int least_rounds);

/* The host's time over choir's; 0 unless both were measured and right. */
static inline double row_speedup(const struct row *row)
{
    return row->host_wrong ? 0 : row->of[ROLE_HOST].ratio;
}

struct score {
    int count;
    double logarithms;
    double worst;
    size_t worst_bytes;
    const char *worst_call;
};

/* Ignores a row without a speedup. */
void score_add(struct score *score, const struct row *row);
double score_mean(const struct score *score);

#endif
