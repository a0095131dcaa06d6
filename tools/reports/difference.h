/* The difference between runs without and with choir, by call and size, and how much of it may be
 * chance.
 *
 * The ranks of a call wait for each other, so a row has only as many independent samples as one
 * rank made calls. That gives a 95% interval for each mean. What changes from run to run, such as
 * placement and load, shows in no single run, so a fixed allowance is added for it. Repeated runs
 * need neither: each is one sample, and Welch's 95% interval of the difference is the noise. */
#ifndef CHOIR_REPORTS_DIFFERENCE_H
#define CHOIR_REPORTS_DIFFERENCE_H

#include "report/report.h"

enum {
    /* Allowances, of the longer time. Short calls vary more between runs than a whole job does. */
    CALL_NOISE_PERCENT = 25,
    RUN_NOISE_PERCENT = 10,
    FEWEST_CALLS = 5 /* a rank, for their spread to mean anything */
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
    OUTCOME_NOISE_UNKNOWN, /* a file has no spread */
    OUTCOME_TOO_FEW,
    OUTCOME_NOT_COMPARABLE, /* a file has only the starts of the host's nonblocking calls */
    OUTCOME_ONLY_WITHOUT,
    OUTCOME_ONLY_WITH
};

/* One side's reports; at least one. */
struct runs {
    const struct report *of;
    size_t count;
};

/* Of a figure over runs. */
struct moments {
    double count, sum, squares;
};

/* One side's rows of one call and size class, whatever their algorithms, reasons and layouts. */
struct side {
    double count, seconds, squares;
    double calls, time;  /* count and seconds, a rank and run */
    struct moments each; /* the mean time of a call */
    bool spread_unknown, on_host, mixed;
    const struct report_row *costliest; /* NULL if the job has no such row */
};

struct difference {
    enum collective collective;
    enum form form;
    struct range bytes; /* unknown where all sizes are taken together */
    struct side sides[SIDES];
    double noise; /* seconds a call, for the first three outcomes */
    enum outcome outcome;
};

/* Returns an array that the caller frees, with the most time first and the incomparable last. NULL
 * without memory. */
struct difference *differences_of(const struct runs runs[SIDES], size_t *count);

/* In seconds a rank and run. */
struct overall_difference {
    double time[SIDES], noise;
    enum outcome outcome;
};

/* If not, only blocking calls can be added up. */
bool runs_have_timed_waits(const struct runs runs[SIDES]);

static inline bool runs_are_repeated(const struct runs runs[SIDES])
{
    return runs[WITHOUT].count > 1 && runs[WITH].count > 1;
}

struct overall_difference difference_of_collectives(const struct runs runs[SIDES],
                                                    const struct difference *differences,
                                                    size_t count);

struct overall_difference difference_of_whole_runs(const struct runs runs[SIDES]);

#endif
