/* Computes the difference in time between runs without and with choir, by call and size, and the
 * noise: how large a difference could be due to chance.
 *
 * The ranks of a call wait for each other, so a row of a report has only as many independent
 * samples as one rank made calls. Those give a 95% interval for each mean. What changes from run to
 * run, such as placement and load, shows in no single run, so a fixed allowance is added for it. If
 * both sides have repeated runs, neither is needed: each run is one sample, and the noise is
 * Welch's 95% interval of the difference. */
#ifndef CHOIR_REPORTS_DIFFERENCE_H
#define CHOIR_REPORTS_DIFFERENCE_H

#include "report/report.h"

enum {
    /* The allowances for variation between runs, as percentages of the longer of the two times.
     * Short calls vary more between runs than a whole job does. */
    CALL_NOISE_PERCENT = 25,
    RUN_NOISE_PERCENT = 10,
    /* Each rank must make this many calls for the spread (the standard deviation) of their times to
     * mean anything. */
    FEWEST_CALLS = 5
};

enum {
    WITHOUT,
    WITH,
    SIDES
};

enum outcome {
    OUTCOME_FASTER,
    OUTCOME_SLOWER,
    OUTCOME_WITHIN_NOISE,
    OUTCOME_NOISE_UNKNOWN,  /* a report lacks the standard deviation of a call's time */
    OUTCOME_TOO_FEW,        /* a rank made fewer than FEWEST_CALLS */
    OUTCOME_NOT_COMPARABLE, /* such as the host's nonblocking calls without `waits_timed` */
    OUTCOME_ONLY_WITHOUT,
    OUTCOME_ONLY_WITH
};

/* The reports of one side of the comparison, WITHOUT or WITH choir. There is at least one. */
struct runs {
    const struct report *of;
    size_t count;
};

/* The sums from which the mean and variance of a figure over several runs follow. */
struct moments {
    double count, sum, squares;
};

/* The sum of one side's rows for one call and size class, whatever their algorithms, reasons and
 * layouts. */
struct side {
    double count, seconds, squares; /* over all calls: their number, times and squared times */
    double calls, time;             /* `count` and `seconds` for one rank in one run */
    struct moments each;            /* of each run's mean time of a call */
    /* Whether any row lacks a spread, whether any ran on the host, and whether the rows have
     * different algorithms. */
    bool spread_unknown, on_host, mixed;
    const struct report_row *costliest; /* the row with the most time; NULL if there is no row */
};

struct difference {
    enum collective collective;
    enum form form;
    struct range bytes; /* unknown where all sizes are taken together */
    struct side sides[SIDES];
    double noise; /* seconds a call, for the first three outcomes */
    enum outcome outcome;
};

/* Returns an array of `count` differences, which the caller frees. Those with the most time come
 * first, and those that are not comparable last. Returns NULL if memory runs out. */
struct difference *differences_of(const struct runs runs[SIDES], size_t *count);

/* A difference over all calls, or over the whole run. Times are seconds for one rank in one run. */
struct overall_difference {
    double time[SIDES], noise;
    enum outcome outcome;
};

/* Returns whether all reports include the time spent waiting for nonblocking and persistent calls.
 * If not, only the times of blocking calls can be added up. */
bool runs_have_timed_waits(const struct runs runs[SIDES]);

static inline bool runs_are_repeated(const struct runs runs[SIDES])
{
    return runs[WITHOUT].count > 1 && runs[WITH].count > 1;
}

/* Compares the total time in collectives. `differences` and `count` come from differences_of(). */
struct overall_difference difference_of_collectives(const struct runs runs[SIDES],
                                                    const struct difference *differences,
                                                    size_t count);

/* Compares the time from MPI_Init to MPI_Finalize. */
struct overall_difference difference_of_whole_runs(const struct runs runs[SIDES]);

#endif
