/* The verifier's network: it pairs sends with receives, in order for each sender, receiver and
 * stream, and carries the symbols. */
#ifndef CHOIR_VERIFY_MESSAGES_H
#define CHOIR_VERIFY_MESSAGES_H

#include "verify/state.h"

struct event {
    int rank;
    step at;
};

struct matcher {
    struct pending_message *
        *between; /* by receiver and sender: the first channel in use, or NULL */
    struct pending_message *spare;
    int ranks;
    int waiting;
};

bool matcher_open(struct matcher *matcher, struct verifier *v);
void matcher_close(struct matcher *matcher);

/* Starts a send or a receive. If that completes a pair, moves the data and sets `partner` to the
 * other half; else sets partner->at to NO_STEP. */
bool matcher_start(struct matcher *matcher, struct verifier *v, struct event event,
                   struct event *partner);

/* When nothing moves any more: checks that each rank has as many receives as are sent to it. */
bool matcher_check_counts(const struct matcher *matcher, struct verifier *v);

#endif
