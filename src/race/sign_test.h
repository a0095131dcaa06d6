/* Decides between two ways to make a call, by a sign test on rounds in which both ran. */
#ifndef CHOIR_RACE_SIGN_TEST_H
#define CHOIR_RACE_SIGN_TEST_H

#include "algorithms/table.h"

struct comparison {
    double gain;    /* how many times as fast the challenger is, at least, in most rounds */
    bool clear;     /* it has won */
    bool is_proven; /* so clearly that later jobs may rest on it */
    bool is_over;   /* more rounds are unlikely to change that */
};

/* `gains` has one for each round, and is sorted. */
struct comparison compare_gains(double *gains, int rounds, const struct algorithm *challenger);

/* The least gain that is worth a change. */
double compare_margin(const struct algorithm *challenger);

/* Sorts the values. */
double median(double *values, int count);

#endif
