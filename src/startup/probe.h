/* Two ranks time exchanges of messages, to find what the network between them costs. Both call the
 * same function, with each other's world rank. They swap their times after each exchange, so both
 * know the same and take the same next step. For that they must also have the same floating-point
 * rounding mode. */
#ifndef CHOIR_STARTUP_PROBE_H
#define CHOIR_STARTUP_PROBE_H

#include "base/arithmetic.h"

#include <stdbool.h>

/* The search for the eager limit tries SPLIT_PROBES lengths, doubling from SHORTEST_SPLIT. */
enum {
    SHORTEST_SPLIT = 4 * KIB,
    SPLIT_PROBES = 6
};

/* What a pair has measured, with times in seconds. What it could not measure is 0. */
struct probe_result {
    double time;     /* of a message that is all but empty */
    double overhead; /* of sending or receiving such a message */
    /* What the longest message took beyond `time`, for each byte. Handshakes, a slow start or a
     * busy core may be in it, so a byte costs no more than this, and maybe far less. */
    double byte_at_most;
    double byte;        /* the time for a byte: the slope between two lengths */
    size_t slope_bytes; /* the longer of those lengths */
    /* Bit i of `halves`: SHORTEST_SPLIT << i bytes went faster as two messages than as one. Bit i
     * of `quarters`: twice as many bytes also went faster as four. The search stops at the first
     * such length, so at most one bit of each is set. */
    unsigned halves, quarters;
};

/* Measures the link to a neighbouring node. Without `times_bytes` it leaves out the long messages
 * that measure the time for a byte. */
struct probe_result probe_near(int peer, bool times_bytes);

/* Measures the link to a distant node. It finds only `time`, and `byte_at_most` at the smaller of
 * the two ranks' `slope_bytes`, which come from their near probes. */
struct probe_result probe_far(int peer, size_t slope_bytes);

#endif
