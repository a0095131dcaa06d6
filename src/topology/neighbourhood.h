/* One rank's edges in a communicator's graph or Cartesian topology, for the neighbourhood
 * collectives. The edges are kept in an order that lets all ranks go through them without
 * deadlock. */
#ifndef CHOIR_TOPOLOGY_NEIGHBOURHOOD_H
#define CHOIR_TOPOLOGY_NEIGHBOURHOOD_H

#include "topology/layout.h"

enum direction {
    OUTWARD,
    INWARD
};

struct edge {
    int peer;  /* the rank at the other end, which may be this rank */
    int block; /* the index of its block in the call's buffer */
    /* Numbers the edges that have the same peer and direction, from 0. The peer gives the edge the
     * same number. */
    int repeat;
};

struct neighbourhood {
    struct edge_list {
        int blocks; /* in the buffer, with those for MPI_PROC_NULL, which have no edge */
        int count;  /* of edges */
        struct edge *edges;
    } of[2];        /* indexed by enum direction */
    int degree;     /* the number of edges to other ranks or from them, whichever is larger */
    int repeats;    /* the most edges with one peer in one direction */
    bool has_loops; /* some edge leads from this rank to itself */
};

/* Creates a rank's neighbourhood. peers[OUTWARD] lists the destination of each of blocks[OUTWARD]
 * blocks, and peers[INWARD] the sources, with NOBODY for a block that has no edge.
 *
 * `is_grid` is for a Cartesian topology. There the blocks come in pairs, one pair for each
 * dimension, and what a rank sends to its lower neighbour arrives as that one's block from its
 * upper neighbour.
 *
 * Returns NULL if memory runs out. Release the result with free(). */
struct neighbourhood *neighbourhood_create(int rank, int ranks, const int *const peers[2],
                                           const int blocks[2], bool is_grid);

/* Returns an edge's turn, (rank + peer) modulo `ranks`, which is the same at both ends. The edges
 * are sorted by turn and then by `repeat`, so ranks that all keep to that order cannot deadlock. */
static inline int edge_turn(const struct edge *edge, int rank, int ranks)
{
    return edge->peer < ranks - rank ? rank + edge->peer : edge->peer - (ranks - rank);
}

/* Sorts the edges by turn and then by `repeat`. */
void neighbourhood_sort(struct neighbourhood *neighbourhood, int rank, int ranks);

/* Translates the peers for a communicator of fewer ranks, and sorts the edges again. `numbers`
 * gives each old rank's new number, and `rank` and `ranks` are those of the new communicator. */
void neighbourhood_renumber(struct neighbourhood *neighbourhood, const int *numbers, int rank,
                            int ranks);

#endif
