/* Decides whether a challenger is faster than another algorithm, by a sign test over the rounds in
 * which both ran. The test counts the rounds that each has won, so one stray delay cannot sway
 * it. */
#ifndef CHOIR_RACE_SIGN_TEST_H
#define CHOIR_RACE_SIGN_TEST_H

#include "algorithms/table.h"

struct comparison {
    double gain;    /* how many times as fast the challenger is: the lower median over the rounds */
    bool clear;     /* the challenger has passed the test, and gains more than compare_margin() */
    bool is_proven; /* it has won so clearly that later jobs may rely on the result */
    bool is_over;   /* more rounds are unlikely to change whether it wins */
};

/* Runs the test. `gains` holds, for each round, how many times as fast the challenger was. The
 * function sorts that array. */
struct comparison compare_gains(double *gains, int rounds, const struct algorithm *challenger);

/* Returns the least gain, as a factor, for which it is worth changing to `challenger`. */
double compare_margin(const struct algorithm *challenger);

/* Returns the median of the values, and leaves them sorted. */
double median(double *values, int count);

#endif
