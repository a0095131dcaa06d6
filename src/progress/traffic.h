/* Tells whether the host has traffic for a rank that waits. No host says so, but a test in which it
 * has handled a message takes longer than the usual one.
 *
 * Interrupts and cold caches make tests as long, thousands of times a second. So only traffic that
 * is denser than that can be told: the rank goes on listening while slow tests keep coming. */
#ifndef CHOIR_PROGRESS_TRAFFIC_H
#define CHOIR_PROGRESS_TRAFFIC_H

#include <stdbool.h>

/* Zeroed, it is ready. Times are in seconds. */
struct traffic {
    double start, end;    /* of this stretch of listening */
    bool has_tested;      /* in it */
    unsigned slow_starts; /* stretches in a row whose first test was slow */
};

enum traffic_verdict {
    TRAFFIC_UNKNOWN,
    TRAFFIC_NONE,
    TRAFFIC_STEADY
};

/* Starts a stretch: before the first sleep, and after each. */
void traffic_begin(struct traffic *traffic, double now);

/* Tests the host a few times. */
enum traffic_verdict traffic_listen(struct traffic *traffic);

#endif
