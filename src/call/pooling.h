/* Pools a race's times over its communicator while the program's calls go on. It is a nonblocking
 * reduction of the host's, which every host advances by itself and which holds up none of ours. */
#ifndef CHOIR_CALL_POOLING_H
#define CHOIR_CALL_POOLING_H

#include "call/context.h"
#include "select/race.h"

/* Starts zeroed. */
struct pooling {
    struct pooling *next, **link; /* `link` is NULL unless it is under way */
    MPI_Request request;
};

/* These return an MPI error code. */
int poolings_open(void);
int pooling_start(struct pooling *pooling, struct turn_times *turns, MPI_Comm comm);

/* Returns at once if none is under way. Ranks whose calls differ may never start it, and are found
 * as in any other wait. */
int pooling_wait(struct pooling *pooling, struct context *context);

/* At the end of the job, once all ranks are there. */
void poolings_close(void);

#endif
