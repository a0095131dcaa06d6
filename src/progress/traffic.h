/* Detects whether the host is handling messages for a rank that waits, so that the rank does not
 * sleep while others depend on its progress. No host reports that, but a test in which the host has
 * handled a message takes longer than usual.
 *
 * Interrupts and cold caches make tests just as slow, thousands of times a second, so only traffic
 * that is denser than that can be detected. The rank listens for an interval, which is extended for
 * as long as slow tests keep coming. */
#ifndef CHOIR_PROGRESS_TRAFFIC_H
#define CHOIR_PROGRESS_TRAFFIC_H

#include <stdbool.h>

/* The state of one wait. It starts zeroed. Times are in seconds. */
struct traffic {
    /* The bounds of the current listening interval. */
    double start, end;
    /* The host has been tested in this interval. */
    bool has_tested;
    /* How many intervals in a row have begun with a slow test. */
    unsigned slow_starts;
};

enum traffic_state {
    /* The interval is not over: keep listening. */
    TRAFFIC_UNKNOWN,
    /* The interval has run out, so the rank may sleep. */
    TRAFFIC_NONE,
    /* Slow tests have kept the interval going for long. */
    TRAFFIC_STEADY
};

/* Starts a listening interval. Call it before the first sleep, and after each sleep. */
void traffic_begin(struct traffic *traffic, double now);

/* Times a few tests of the host, and returns what the interval has shown so far. */
enum traffic_state traffic_listen(struct traffic *traffic);

#endif
