/* The engine: runs one rank's schedule, with the host's messages and the node's team. A run is
 * built and compiled once, and can then be repeated on other buffers without allocating. */
#ifndef CHOIR_ENGINE_RUN_H
#define CHOIR_ENGINE_RUN_H

#include "algorithms/table.h"
#include "collective/collective.h"
#include "collective/signature.h"
#include "datatype/operation.h"
#include "engine/routes.h"
#include "shm/team.h"

/* What all calls of a run have in common. All that it points to must outlive the run. */
struct binding {
    const struct algorithm *algorithm;
    const struct problem *problem;
    struct cursor input, output; /* each call gives them their `base` */
    struct combiner *combiner;
    bool takes_shorter; /* a receive's size is only an upper bound */
    bool persists;      /* the run is a persistent call's, and holds its scratch space for good */
    int first_polls;    /* how often run_start() may test again for messages before it gives up */
    struct routes *routes;
    struct team *team; /* of this node's ranks, for STEP_NODE */
    MPI_Comm leaders;  /* for STEP_OFFLOAD */
};

struct run;

/* NULL without memory. */
struct run *run_create(const struct binding *binding);
void run_destroy(struct run *run);

/* About how much memory it holds between calls. */
size_t run_bytes(const struct run *run);

/* Starts the call of that number and digest, and goes on as run_step() does. */
enum progress run_start(struct run *run, char *input, char *output, uint64_t number,
                        uint32_t digest);

/* Does what it can without waiting. After PROGRESS_DONE, look at run_outcome(). With `may_block` it
 * may wait in the host when it has nothing else to do. */
enum progress run_step(struct run *run, bool may_block);

/* What a run says of itself. It comes first in a run, so that a short call need not ask. */
struct run_outcome {
    int error; /* a run that has failed may have messages in flight, and is not started again */
    bool tests_host;          /* its last step gave the host a turn */
    struct mismatch mismatch; /* with ERROR_MISMATCH */
};

static inline const struct run_outcome *run_outcome(const struct run *run)
{
    return (const struct run_outcome *)run;
}

/* The rest are for a call that has waited long, or has failed (waiting.c). */

/* A rank that the run is waiting to hear from, or NOBODY. */
int run_awaited(const struct run *run);

/* Whether it waits in the node's stage for that rank, which has finished the stage. */
bool run_is_left_on_node(const struct run *run, int rank);

/* A send of a call of unknown sizes, which the host has not finished. Its receiver may have a count
 * of 0 for it. */
struct pending_send {
    int receiver; /* NOBODY if there is none */
    int tag;
    size_t bytes;
};

/* The oldest. */
struct pending_send run_pending_send(const struct run *run);

/* Whether the awaited rank has sent a message of another call in place of ours. If so the run has
 * failed.
 */
bool run_finds_stray_message(struct run *run);

/* Visits all ranks to which a call of unknown sizes sends a message that might have been missing.
 * False, without a visit, for other calls, and for one that may learn of more. */
bool run_each_receiver(const struct run *run, void (*visit)(void *state, int rank), void *state);

/* Whether what it waits for from run_awaited() may be missing although the ranks' digests agree. */
bool run_may_wait_in_vain(const struct run *run);

/* Ends the call with an error, and takes back its receives, so that they write to no buffer later.
 */
void run_abandon(struct run *run, int error);

#endif
