/* Two ranks time exchanges of messages, to find what the network between them costs. They swap
 * their times after each, so both know the same and take the same next step. They must round alike
 * too. */
#ifndef CHOIR_STARTUP_PROBE_H
#define CHOIR_STARTUP_PROBE_H

#include "base/arithmetic.h"

#include <stdbool.h>

enum {
    SHORTEST_CUT = 4 * KIB,
    CUT_PROBES = 6 /* the doublings from there on that may be the first to need a handshake */
};

/* Seconds. What the pair could not tell is 0. */
struct probed {
    double time;     /* of an empty message */
    double overhead; /* of sending or receiving one */
    /* What the longest message took beyond `time`, for each byte. Handshakes, a slow start or a
     * busy core may be in it, so a byte costs no more than this, and maybe far less. */
    double byte_at_most;
    double byte;
    size_t telling_bytes; /* the length at which that showed */
    /* Bit i: SHORTEST_CUT << i bytes went faster in two halves, and twice as many in quarters. */
    unsigned halves, quarters;
};

/* With the world rank of a neighbour. Unless it `times_bytes`, only short messages are sent. */
struct probed probe_near(int peer, bool times_bytes);

/* Only `time`, and `byte_at_most` at the shorter of the two ranks' `telling_bytes`. */
struct probed probe_far(int peer, size_t telling_bytes);

#endif
