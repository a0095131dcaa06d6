/* Monotonic clocks, in seconds. Readings on different nodes cannot be compared. */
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

/* Lags clock_seconds() by up to a few milliseconds, and is several times cheaper to read. */
static inline double clock_coarse_seconds(void)
{
    return clock_of(CLOCK_MONOTONIC_COARSE);
}

/* A coarse clock for time limits, which stands still while the job is suspended. It counts at most
 * a quarter of a second of any gap between two readings in this process, so a wait must keep
 * reading it. It is always above 0. */
double clock_running_seconds(void);

#endif
