/* Makes any collective in any form on either side. */
#ifndef CHOIR_MEASURE_CALLS_H
#define CHOIR_MEASURE_CALLS_H

#include "measure/job.h"
#include "measure/work.h"

/* All that a call takes but its buffers and root. Calls with lists get equal blocks. */
struct arguments {
    const struct host *side;
    enum collective collective;
    MPI_Comm comm;
    MPI_Datatype type;
    MPI_Op op;
    int count;
    int *counts, *input_counts, *offsets;
    MPI_Aint *wide_offsets;
    MPI_Datatype *types;
};

/* Each makes one call for each slot, in order, and returns when all are complete. */
void calls_blocking(const struct arguments *a, const struct burst_call *calls, int count);
void calls_nonblocking(const struct arguments *a, const struct burst_call *calls, int count);

void calls_start(const struct arguments *a, const struct burst_call *c, MPI_Request *request);

bool calls_have_persistent(const struct host *side, enum collective collective);
void calls_init(const struct arguments *a, const struct burst_call *c, MPI_Request *request);

#endif
