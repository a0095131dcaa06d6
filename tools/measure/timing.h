/* Times several contenders, such as choir and the host, so that they can be compared fairly.
 *
 * A burst is a few calls in a row. In a turn, one contender times one burst. In a round, each
 * contender takes one turn. The cores of a virtual machine can move closer together or further
 * apart within seconds, which changes all times, so only times from the same round are compared.
 *
 * Running rounds is collective and gives all ranks the same numbers, so they all take the same
 * decisions. */
#ifndef CHOIR_MEASURE_TIMING_H
#define CHOIR_MEASURE_TIMING_H

#include "race/sign_test.h"

#include <stdbool.h>

enum {
    MOST_CONTENDERS = 4
};

/* One rank's view of one turn, in seconds. */
struct turn {
    double seconds; /* the mean time of one call of the burst */
    /* Whether ranks arrived at different times. The fields below are set only then. */
    bool skewed;
    double entered, left; /* the call's entry and exit, counted from job_synchronise() */
    bool punctual;        /* this rank was neither late nor the root */
};

enum metric {
    /* The time in the call: the slowest rank's, or the mean if ranks arrived at different times. */
    METRIC_TIME,
    METRIC_TAIL,     /* from the last arrival to the last exit */
    METRIC_PUNCTUAL, /* the longest time of a punctual rank */
    METRICS
};

/* One turn's times, reduced over all ranks. */
struct timing {
    double of[METRICS];
};

/* Something that can be timed. */
struct contender {
    /* Takes one turn of `burst` calls. `round` selects the roots and the random delays. */
    struct turn (*take_turn)(void *subject, int round, int burst);
    void *subject;
    int burst; /* calls in a turn */
};

/* Runs one round, and fills one entry of `timings` for each contender. The first two contenders
 * swap places from round to round. Returns the wall-clock seconds since `began`, as the maximum
 * over all ranks. */
double timing_round(const struct contender *contenders, int count, int round, double began,
                    struct timing *timings);

struct rounds {
    int count, rounds;      /* the numbers of contenders and of rounds */
    struct timing *timings; /* indexed by round * count + contender */
};

/* Warms the contenders up, shortens the bursts of slow ones, and runs rounds for about `seconds`,
 * but at least `least_rounds`. A simulation runs exactly `least_rounds`. The caller frees the
 * result's `timings`. */
struct rounds timing_run(struct contender *contenders, int count, double seconds, int least_rounds);

/* These return medians over the rounds: of one contender's metric, and of the quotient or the
 * difference of two contenders' times. Contenders are given by their index. */
double rounds_median(const struct rounds *race, int contender, enum metric metric);
double rounds_ratio(const struct rounds *race, int numerator, int denominator);
double rounds_difference(const struct rounds *race, int minuend, int subtrahend);

#endif
