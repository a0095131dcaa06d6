/* The verifier's network: it pairs sends with receives, in order for each sender, receiver and
 * stream, and carries the symbols. */
#ifndef CHOIR_VERIFY_MESSAGES_H
#define CHOIR_VERIFY_MESSAGES_H

#include "verify/state.h"

struct event {
    int rank;
    step at;
};

struct post {
    struct posting **between; /* by receiver and sender: the first channel in use, or NULL */
    struct posting *spare;
    int ranks;
    int waiting;
};

bool post_open(struct post *post, struct verifier *v);
void post_close(struct post *post);

/* Starts a send or a receive. If that completes a pair, moves the data and sets `partner` to the
 * other half; else sets partner->at to NO_STEP. */
bool post_start(struct post *post, struct verifier *v, struct event event, struct event *partner);

/* When nothing moves any more: checks that each rank has as many receives as are sent to it. */
bool post_check_counts(const struct post *post, struct verifier *v);

#endif
