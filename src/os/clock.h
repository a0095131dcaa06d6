/* This node's steady clock. */
#ifndef CHOIR_OS_CLOCK_H
#define CHOIR_OS_CLOCK_H

#include <time.h>

static inline double clock_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double clock_seconds(void)
{
    return clock_of(CLOCK_MONOTONIC);
}

/* A few milliseconds behind, and several times as cheap. */
static inline double clock_coarse_seconds(void)
{
    return clock_of(CLOCK_MONOTONIC_COARSE);
}

/* For time limits: a coarse clock that stands still while the job is suspended. Of any gap between
 * two readings in this process it counts only a quarter of a second, so a wait must keep reading
 * it. It is always above 0. */
double clock_running_seconds(void);

#endif
