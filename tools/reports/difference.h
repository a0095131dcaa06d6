/* The difference between two jobs, by call and size, and how much of it may be chance.
 *
 * The ranks of a call wait for each other, so a row has only as many independent samples as one
 * rank made calls. That gives a 95% interval for each mean. What changes from run to run, such as
 * placement and load, shows in no single run, so a fixed allowance is added for it. */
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
    OUTCOME_NOT_COMPARABLE, /* of the host's nonblocking calls only the start is timed */
    OUTCOME_ONLY_WITHOUT,
    OUTCOME_ONLY_WITH
};

/* One job's rows of one call and size class, whatever their algorithms, reasons and layouts. */
struct side {
    double count, seconds, squares;
    double calls, time; /* count and seconds, a rank */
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
struct difference *differences_of(const struct report *const jobs[SIDES], size_t *count);

/* Of all blocking calls together, in seconds a rank. The others overlap the program's own work. */
struct overall_difference {
    double time[SIDES], noise;
    enum outcome outcome;
};

struct overall_difference differences_overall(const struct difference *differences, size_t count);

#endif
