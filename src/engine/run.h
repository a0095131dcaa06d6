/* The engine: runs one rank's schedule, over shared memory to the ranks of its node and over the
 * host's messages to the rest. A run can be repeated, and then allocates nothing. */
#ifndef CHOIR_ENGINE_RUN_H
#define CHOIR_ENGINE_RUN_H

#include "algorithms/table.h"
#include "base/progress.h"
#include "base/signature.h"
#include "datatype/operation.h"
#include "shm/team.h"
#include "topology/cache_tree.h"

enum {
    REMEMBERED_PEERS = 256
};

/* How to reach the ranks of a context. The tables that others share are by world rank. */
struct routes {
    const int *peers; /* each rank's world rank */
    /* The first of the tags on which each receives; or NULL, if for all that is `tag`. */
    int *tags;
    int tag;
    const int *local_ranks; /* shared: on its real node */
    _Atomic unsigned short
        *unconfirmed; /* shared: how much we have sent it since we last waited for it */
    /* The last call in which we sent anything to a rank, or to another with the same remainder. */
    _Atomic uint32_t last_call[REMEMBERED_PEERS];
};

static inline int routes_tag(const struct routes *routes, int rank)
{
    return routes->tags ? routes->tags[rank] : routes->tag;
}

static inline _Atomic uint32_t *routes_last_call(struct routes *routes, int rank)
{
    return &routes->last_call[rank % REMEMBERED_PEERS];
}

/* What one call gives its run. */
struct binding {
    struct cursor input, output;
    struct combiner *combiner;
    struct header header; /* but for its `bytes` */
    bool takes_shorter;   /* a receive's size is only an upper bound */
    struct routes *routes;
    struct team *team; /* of this node's ranks, for STEP_NODE */
    struct node *node;
    MPI_Comm leaders; /* for STEP_OFFLOAD */
};

struct run;

/* Copies the problem and builds the schedule. A run that `keeps` holds its scratch space for good,
 * unless its schedule extends itself or has parts, and so needs another amount each time. The
 * others borrow it for each call. NULL without memory. */
struct run *run_create(const struct algorithm *algorithm, const struct problem *problem,
                       bool keeps);
void run_destroy(struct run *run);

/* Whether the run was made for just this. */
bool run_fits(const struct run *run, const struct algorithm *algorithm,
              const struct problem *problem);

/* Whether it holds more memory than a cache of runs should. */
bool run_is_large(const struct run *run);

void run_start(struct run *run, const struct binding *binding);

/* Does a bounded amount of work. After PROGRESS_DONE, look at run_error(). With `may_block` it
 * may wait in the host when it has nothing else to do. */
enum progress run_step(struct run *run, bool may_block);

/* A run that has failed may have messages in flight, and is not to be started again. */
int run_error(const struct run *run);

/* After ERROR_MISMATCH. */
const struct mismatch *run_mismatch(const struct run *run);

/* Takes back the receives of a call that has failed, so that they write to no buffer later. */
void run_abandon(struct run *run);

/* A rank that the run is waiting to hear from, or NOBODY. */
int run_awaited(const struct run *run);

/* Visits all ranks that the run sends to. False, without a visit, if it may learn of more. */
bool run_each_receiver(const struct run *run, void (*visit)(void *state, int rank), void *state);

#endif
