/* Reduces a race's times over its communicator, so that all ranks get the same result.
 *
 * This is an allreduce on the context's own tags: up a tree, all to all among its roots, and down
 * again. Its rounds are spread over the program's calls. A round's messages are posted before one
 * call and completed two calls later, so a rank waits only for one that is further behind than
 * that. Sends are completed too: a host may hold one back until its rank is in MPI again. */
#ifndef CHOIR_LEARNING_POOLING_H
#define CHOIR_LEARNING_POOLING_H

#include "communicator/context.h"
#include "race/race.h"

/* Starts zeroed. */
struct pooling {
    int calls; /* since it began; 0 if none is under way */
    struct pooling_messages {
        int count;
        struct detached *of[POOLING_RADIX - 1];
    } receives, sends;
};

/* Begins or advances the reduction of `times`, in place. All ranks call it before the same blocking
 * calls. It is complete when `calls` is 0 again. Returns an MPI error code. Ranks whose calls
 * differ may never send, and are found as in any other wait. */
int pooling_advance(struct pooling *reduction, struct context *context, struct race_times *times);

/* Gives up a reduction without waiting. All ranks do so after the same call. */
void pooling_abandon(struct pooling *reduction);

#endif
