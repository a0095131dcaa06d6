/* The graphs on which the neighbourhood collectives are measured. Each is a periodic grid of all
 * the job's ranks, in which every rank has the same offsets to its neighbours. */
#ifndef CHOIR_MEASURE_GRAPH_H
#define CHOIR_MEASURE_GRAPH_H

#include "common/bench_options.h"
#include "measure/job.h"

/* Returns the number of neighbours of each rank. */
int graph_degree(enum graph_kind graph);

/* The rank that sent a block, and the block's index in that rank's send buffer. */
struct origin {
    int rank, block;
};

/* Returns where the block with this index in this rank's receive buffer comes from. */
struct origin graph_origin(enum graph_kind graph, int block);

/* Collective. Creates a communicator with this graph and the ranks of `comm` in their order. `comm`
 * must hold all ranks of the job. */
MPI_Comm graph_create(enum graph_kind graph, MPI_Comm comm);

#endif
