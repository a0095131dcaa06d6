/* The engine executes one rank's schedule, using the host's point-to-point messages and the node's
 * shared memory. A `struct run` holds a schedule together with the state of its execution. It is
 * built and compiled once, and then serves any number of calls, one at a time and on any buffers.
 * Repeating a run normally allocates nothing. */
#ifndef CHOIR_ENGINE_RUN_H
#define CHOIR_ENGINE_RUN_H

#include "algorithms/table.h"
#include "collective/collective.h"
#include "collective/signature.h"
#include "datatype/operation.h"
#include "engine/routes.h"
#include "shm/team.h"

/* The arguments that all calls of a run have in common. Everything that the binding points to must
 * outlive the run. */
struct binding {
    const struct algorithm *algorithm;
    const struct problem *problem;
    /* The layouts of the two buffers. run_start() supplies their `base` for each call. */
    struct cursor input, output;
    struct reducer *reducer;
    /* The size of a receive is only an upper bound: the sender alone knows a message's length.
     * The engine's comments say of such a call that its "receivers do not know the lengths". This
     * is set where collective_hides_sizes() holds, as for gatherv but not allgatherv, and for
     * algorithms with the flag TAKES_SHORTER. */
    bool takes_shorter;
    /* The run belongs to a persistent call, so it keeps its scratch space between calls. */
    bool persists;
    /* How many more times run_start() may test incomplete messages before it returns. */
    int first_polls;
    struct routes *routes;
    /* The context's ranks on this node, for STEP_NODE. */
    struct team *team;
    /* The host's communicator of node leaders, for STEP_OFFLOAD. */
    MPI_Comm leaders;
};

struct run;

/* Builds the schedule, and compiles it if possible. Returns NULL if memory runs out. */
struct run *run_create(const struct binding *binding);

/* Frees a run, which may be NULL. A failed run that may still have messages in flight is leaked on
 * purpose, because the host may yet write into its memory. */
void run_destroy(struct run *run);

/* Returns an estimate of the memory that the run holds between calls. */
size_t run_bytes(const struct run *run);

/* Starts a call on these buffers, and advances it as run_step() does. `number` is the call's number
 * in its context. Bits of `digest` go into the tags of its messages. */
enum progress run_start(struct run *run, char *input, char *output, uint64_t number,
                        uint32_t digest);

/* Advances the call without waiting. PROGRESS_DONE means that the call has finished or failed, and
 * run_outcome() tells which. With `may_block`, it may wait inside the host when it has nothing else
 * to do. Only the build for SimGrid passes true, because polling costs simulated time. */
enum progress run_step(struct run *run, bool may_block);

/* The public state of a run. It is the first member of `struct run`, so that run_outcome() can be
 * inline and a short call saves a function call. */
struct run_outcome {
    /* An MPI error code or ERROR_MISMATCH. A run that has failed may have messages in flight, and
     * must not be started again. */
    int error;
    /* The last step called the host, so the caller need not do so to keep the host progressing. */
    bool tests_host;
    /* The details, if `error` is ERROR_MISMATCH. */
    struct mismatch mismatch;
};

static inline const struct run_outcome *run_outcome(const struct run *run)
{
    return (const struct run_outcome *)run;
}

/* The remaining functions (waiting.c) diagnose a call that has waited long, or end one that has
 * failed. */

/* Returns a rank whose message or shared-memory post the run is waiting for, or NOBODY. */
int run_awaited(const struct run *run);

/* Whether the run waits in shared memory for a post from `rank`, although that rank has already
 * finished the node's stage, and so will never make the post. */
bool run_awaits_finished_rank(const struct run *run, int rank);

/* A send that the host has not completed, in a call whose receivers do not know the lengths. If the
 * receiver has a count of 0 for it, no receive will ever match it. */
struct pending_send {
    int receiver; /* NOBODY if there is none */
    int tag;
    size_t bytes;
};

/* Returns the run's oldest such send. */
struct pending_send run_pending_send(const struct run *run);

/* Checks whether the awaited rank has sent a message of a different call instead of the expected
 * one. If so, fails the run with ERROR_MISMATCH and returns true. */
bool run_finds_stray_message(struct run *run);

/* For a call whose receivers do not know the lengths: calls `visit` for every rank to which this
 * rank sends a message whose existence depends on the counts. A rank that is not visited gets no
 * such message. Returns false without visiting anyone for other calls, and for a call whose
 * receivers are not all known yet. */
bool run_each_receiver(const struct run *run, void (*visit)(void *state, int rank), void *state);

/* Whether the message that the run awaits from run_awaited() may never be sent although the ranks'
 * digests agree. That happens if the two ranks disagree on whether a block is empty. */
bool run_awaited_may_be_missing(const struct run *run);

/* Ends the call with an error, and cancels its receives so that they write to no buffer later. */
void run_abandon(struct run *run, int error);

#endif
