/* One rank's edges in a communicator's graph. */
#ifndef CHOIR_TOPOLOGY_NEIGHBOURHOOD_H
#define CHOIR_TOPOLOGY_NEIGHBOURHOOD_H

#include "topology/layout.h"

enum direction {
    OUTWARD,
    INWARD
};

struct edge {
    int peer;   /* which may be this rank */
    int block;  /* in the call's buffer */
    int repeat; /* among the edges with that peer; the edge at the other end has the same number */
};

struct neighbourhood {
    struct edge_list {
        int blocks; /* those of MPI_PROC_NULL too, which have no edge */
        int count;
        struct edge *edges;
    } of[2];
    int degree;  /* the larger number of edges to or from other ranks */
    int repeats; /* the most edges with one peer */
    bool has_loops;
};

/* `peers` has the destinations and the sources, with NOBODY for a block without an edge. In a grid
 * they come in pairs, and what a rank sends down a dimension arrives as the block from above. NULL
 * without memory. Release it with free(). */
struct neighbourhood *neighbourhood_create(int rank, int ranks, const int *const peers[2],
                                           const int blocks[2], bool is_grid);

/* Both ends of an edge give it the same turn, and the edges are in the order of their turns and
 * repeats. So ranks that all keep to that order cannot deadlock. */
static inline int edge_turn(const struct edge *edge, int rank, int ranks)
{
    return edge->peer < ranks - rank ? rank + edge->peer : edge->peer - (ranks - rank);
}

/* Puts the edges into that order. */
void neighbourhood_sort(struct neighbourhood *neighbourhood, int rank, int ranks);

/* For a communicator of fewer ranks. `numbers` gives each old rank's new number. */
void neighbourhood_renumber(struct neighbourhood *neighbourhood, const int *numbers, int rank,
                            int ranks);

#endif
