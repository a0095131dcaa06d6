/* The engine: runs one rank's schedule, over shared memory to the ranks of its node and over the
 * host's messages to the rest. A run can be repeated, and then allocates nothing. */
#ifndef CHOIR_ENGINE_RUN_H
#define CHOIR_ENGINE_RUN_H

#include "algorithms/table.h"
#include "base/progress.h"
#include "datatype/operation.h"
#include "node/node.h"
#include "topology/cache_tree.h"

/* How to reach one rank of a communicator. */
struct route {
    int peer; /* its world rank */
    int tag;  /* the first of the STREAMS + 1 tags on which it receives */
    int seat; /* NOBODY unless it shares our node's memory */
};

/* What one call gives its run. */
struct binding {
    const char *input;
    char *output;
    struct combiner *combiner;
    const struct route *routes;
    struct node *node;
    const struct cache_tree *fold_tree; /* the order of a fold, or NULL for left to right */
    MPI_Comm leaders;                   /* for STEP_OFFLOAD */
};

struct run;

/* Copies the problem and builds the schedule. A run that `keeps` holds its scratch space for good,
 * unless its schedule extends itself and so needs another amount each time. The others borrow it
 * for each call. NULL without memory. */
struct run *run_create(const struct algorithm *algorithm, const struct problem *problem,
                       bool keeps);
void run_destroy(struct run *run);

/* Whether the run was made for just this. */
bool run_fits(const struct run *run, const struct algorithm *algorithm,
              const struct problem *problem);

void run_start(struct run *run, const struct binding *binding);

/* Does a bounded amount of work. After PROGRESS_DONE, look at run_error(). With `may_block` it
 * may wait in the host when it has nothing else to do. */
enum progress run_step(struct run *run, bool may_block);

/* A run that has failed may have messages in flight, and is not to be started again. */
int run_error(const struct run *run);

#endif
