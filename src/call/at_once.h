/* A nonblocking or persistent call that posts all of its messages as it starts. From then on the
 * host alone moves them, inside any of its calls, so this needs no progress hook. It serves the
 * neighbourhood collectives, and choir's own allgather for MPI_Comm_idup.
 *
 * Messages hold the program's own datatypes, and their tags no digest. They match by the order in
 * which ranks start their calls, so such a call need not wait in its context's queue. */
#ifndef CHOIR_CALL_AT_ONCE_H
#define CHOIR_CALL_AT_ONCE_H

#include "call/call.h"

enum {
    /* In the allgather every rank sends to every other. */
    MOST_RANKS_OF_AN_ALLGATHER_AT_ONCE = 512
};

struct at_once;

/* Makes the host's requests for a call that has been opened. A nonblocking call's messages are then
 * on their way. `*kept` is NULL or the memory of an earlier call, and is the caller's to free.
 * Returns an MPI error code. */
int at_once_prepare(struct at_once **kept, struct call *call, const struct arguments *given);

/* Starts a persistent call's. Whoever drives the tasks then ends the call and completes it. */
void at_once_start(struct at_once *messages);

/* Frees the host's requests. */
void at_once_release(struct at_once *messages);

#endif
