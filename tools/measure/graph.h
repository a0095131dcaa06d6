/* The graphs on which the neighbourhood collectives are measured. Each is a periodic grid in which
 * every rank has the same offsets to its neighbours. */
#ifndef CHOIR_MEASURE_GRAPH_H
#define CHOIR_MEASURE_GRAPH_H

#include "common/bench_options.h"
#include "measure/job.h"

int graph_degree(enum graph_kind graph);

/* Where the block of this number comes from. */
struct origin {
    int rank, block;
};
struct origin graph_origin(enum graph_kind graph, int block);

/* Collective: a communicator with the ranks of `comm` in their order, and these edges. */
MPI_Comm graph_create(enum graph_kind graph, MPI_Comm comm);

#endif
