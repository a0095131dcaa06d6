/* Reduces a race's times over its communicator, so that all ranks get the same result.
 *
 * This is an allreduce on the context's own tags: up a tree, all to all among the ranks of its top
 * level, and down again. Its rounds are spread over the program's calls. The messages of a round
 * are posted before one call and completed two calls later, so a rank waits only for a peer that is
 * further behind than that. A rank waits for its sends as well as its receives, because a host may
 * hold a send back until the sender next calls MPI. */
#ifndef CHOIR_LEARNING_TIME_REDUCTION_H
#define CHOIR_LEARNING_TIME_REDUCTION_H

#include "communicator/context.h"
#include "race/race.h"

/* The state of one time reduction. It starts zeroed. */
struct time_reduction {
    int calls; /* the calls since the reduction began; 0 if none is under way */
    /* The messages of the current round. */
    struct time_reduction_messages {
        int count;
        struct detached *of[TIME_REDUCTION_RADIX - 1];
    } receives, sends;
};

/* Begins or advances the reduction of `times`, in place. All ranks must call it before the same
 * blocking calls. The reduction is complete when `calls` is 0 again. Returns an MPI error code.
 *
 * If the program's calls do not match, a peer may never send. That mismatch is diagnosed as in any
 * other wait. */
int time_reduction_advance(struct time_reduction *reduction, struct context *context,
                           struct race_times *times);

/* Gives up a reduction without waiting. All ranks do so after the same call. */
void time_reduction_abandon(struct time_reduction *reduction);

#endif
