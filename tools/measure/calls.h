/* Makes any collective call, in blocking, nonblocking or persistent form, through choir or directly
 * on the host. */
#ifndef CHOIR_MEASURE_CALLS_H
#define CHOIR_MEASURE_CALLS_H

#include "measure/job.h"
#include "measure/work.h"

/* All arguments of a call except its buffers and root, which are in struct burst_call. Calls that
 * take lists of counts get equal blocks, apart from the empty ones of --peers. */
struct arguments {
    const struct host *side;
    enum collective collective;
    MPI_Comm comm;
    MPI_Datatype type;
    MPI_Op op;
    int count;
    int *counts, *input_counts, *offsets; /* input_counts: for sending in alltoallv and the like */
    MPI_Aint *wide_offsets;               /* for neighbor_alltoallw */
    MPI_Datatype *types;
};

/* These make `count` calls in order, and complete each before they start the next. */
void calls_blocking(const struct arguments *a, const struct burst_call *calls, int count);
void calls_nonblocking(const struct arguments *a, const struct burst_call *calls, int count);

/* Starts the nonblocking form of a call. */
void calls_start(const struct arguments *a, const struct burst_call *c, MPI_Request *request);

/* Returns whether this side has the persistent form of the collective. */
bool calls_have_persistent(const struct host *side, enum collective collective);

/* Creates the persistent request for a call. The side must have that form. */
void calls_init(const struct arguments *a, const struct burst_call *c, MPI_Request *request);

#endif
