/* Relates this rank's record_clock() to rank 0's. */
#ifndef CHOIR_SHUTDOWN_CLOCKS_H
#define CHOIR_SHUTDOWN_CLOCKS_H

#include "host/host.h"

struct clock_fix {
    double at;     /* on our clock */
    double offset; /* rank 0's clock less ours */
    double error;  /* a bound on that of the offset */
};

/* Collective. Ranks that share a clock exchange one pair of messages; others a few more. */
struct clock_fix clock_compare(MPI_Comm world, int tag);

/* A time of ours on rank 0's clock, for a drift that was steady between two comparisons. */
double clock_translate(const struct clock_fix *first, const struct clock_fix *last, double time);

#endif
