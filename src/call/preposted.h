/* A preposted call is a nonblocking or persistent call that posts all of its sends and receives as
 * it starts. From then on the host alone moves them, inside any MPI call, so it needs no progress
 * hook. This serves the neighbourhood collectives, and choir's own allgather for MPI_Comm_idup.
 *
 * The messages use the program's own datatypes, and their tags carry no digest. They match by the
 * order in which the ranks start their calls, so a preposted call need not wait in its context's
 * queue. */
#ifndef CHOIR_CALL_PREPOSTED_H
#define CHOIR_CALL_PREPOSTED_H

#include "call/call.h"

enum {
    /* In the preposted allgather every rank sends to every other, so it is only for this many
     * ranks. */
    MOST_RANKS_OF_A_PREPOSTED_ALLGATHER = 512
};

struct preposted;

/* Makes the host's requests for a call that has been opened. The messages of a nonblocking call are
 * then on their way. `*kept` is NULL, or memory from an earlier call that can be reused. It may be
 * replaced, and the caller frees it in the end. Returns an MPI error code. */
int preposted_prepare(struct preposted **kept, struct call *call, const struct arguments *given);

/* Starts the requests if the call is persistent, and in any case adds a task that tests them. The
 * thread that finds them all complete ends the call and calls its `completed`. */
void preposted_start(struct preposted *messages);

/* Frees the host's requests, but not `messages` itself. */
void preposted_release(struct preposted *messages);

#endif
