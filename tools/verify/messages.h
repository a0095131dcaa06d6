/* The verifier's simulated network. It matches sends with receives, in order for each sender,
 * receiver and stream, and moves their symbolic data. As in state.h, a function returns false once
 * it has recorded a fault. */
#ifndef CHOIR_VERIFY_MESSAGES_H
#define CHOIR_VERIFY_MESSAGES_H

#include "verify/state.h"

/* One step of one rank. */
struct event {
    int rank;
    step at;
};

struct matcher {
    /* For each receiver and sender, the head of their first queue of unmatched messages, or
     * NULL. */
    struct pending_message **between;
    struct pending_message *spare; /* a free list */
    int ranks;
    int waiting; /* the number of unmatched sends and receives */
};

bool matcher_open(struct matcher *matcher, struct verifier *v);
void matcher_close(struct matcher *matcher);

/* Starts a send or a receive. If that completes a pair, moves the data and sets `partner` to the
 * other half; else sets partner->at to NO_STEP. */
bool matcher_start(struct matcher *matcher, struct verifier *v, struct event event,
                   struct event *partner);

/* Call this when no step can run any more. It records a fault if a waiting send or receive has no
 * partner anywhere in the schedules, which tells that mistake from a deadlock. */
bool matcher_check_counts(const struct matcher *matcher, struct verifier *v);

#endif
