/* Relates this rank's record_clock() to rank 0's, so that the report can compare the times at which
 * different ranks entered a call. */
#ifndef CHOIR_SHUTDOWN_CLOCKS_H
#define CHOIR_SHUTDOWN_CLOCKS_H

#include "host/host.h"

/* The result of one comparison of the clocks, in seconds. */
struct clock_fix {
    double at;     /* when it was made, on our clock */
    double offset; /* rank 0's clock minus ours */
    double error;  /* a bound on the error of `offset` */
};

/* Compares this rank's clock with rank 0's. Collective over `world`. Two ranks that share a clock
 * exchange one pair of messages, and others a few more. */
struct clock_fix clock_compare(MPI_Comm world, int tag);

/* Converts a time on our clock to rank 0's, assuming a steady drift between two comparisons. */
double clock_translate(const struct clock_fix *first, const struct clock_fix *last, double time);

#endif
