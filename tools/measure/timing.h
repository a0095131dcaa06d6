/* Times contenders turn about. Cores drift between near and far placements within seconds, so only
 * times from the same round are compared. Every function is collective and gives all ranks the same
 * numbers, so they take the same decisions. */
#ifndef CHOIR_MEASURE_TIMING_H
#define CHOIR_MEASURE_TIMING_H

#include "race/sign_test.h"

#include <stdbool.h>

enum {
    MOST_CONTENDERS = 4
};

/* One rank's view of one turn, in seconds. */
struct turn {
    double seconds; /* for each call of the burst */
    /* Only where ranks arrive apart: */
    bool skewed;
    double entered, left; /* since the ranks lined up */
    bool punctual;        /* neither late nor the root */
};

enum metric {
    METRIC_TIME,     /* in the call: the slowest rank's, or the mean where ranks arrive apart */
    METRIC_TAIL,     /* from the last arrival to the last exit */
    METRIC_PUNCTUAL, /* the longest time of a punctual rank */
    METRICS
};

struct timing {
    double of[METRICS];
};

struct contender {
    /* `round` picks the root and the random delays. */
    struct turn (*take_turn)(void *subject, int round, int burst);
    void *subject;
    int burst; /* calls in a turn */
};

/* Gives each contender a turn; the first two swap places from round to round. Returns the seconds
 * on the wall clock since `began`, as the rank that counts most sees them. */
double timing_round(const struct contender *contenders, int count, int round, double began,
                    struct timing *timings);

struct rounds {
    int count, rounds;
    struct timing *timings; /* round by round */
};

/* Warms the contenders up, shortens the bursts of slow ones, and runs rounds for about `seconds`
 * (simulated: `least` rounds). The caller frees race.timings. */
struct rounds timing_run(struct contender *contenders, int count, double seconds, int least_rounds);

/* Medians over the rounds. */
double rounds_median(const struct rounds *race, int contender, enum metric metric);
double rounds_ratio(const struct rounds *race, int numerator, int denominator);
double rounds_difference(const struct rounds *race, int minuend, int subtrahend);

#endif
