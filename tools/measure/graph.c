/* Computes a rank's neighbours in a periodic grid, and creates communicators with those edges. */
#include "measure/graph.h"

#include <math.h>

enum {
    MOST_NEIGHBOURS = 26
};

int graph_degree(enum graph_kind graph)
{
    return graph == GRAPH_RING ? 2 : graph == GRAPH_FACES ? 6 : MOST_NEIGHBOURS;
}

/* Returns the grid's extent in the next of `dimensions` dimensions: the largest divisor of `ranks`
 * that does not exceed its `dimensions`-th root. */
static int extent_of(int ranks, int dimensions)
{
    int extent = (int)(pow(ranks, 1.0 / dimensions) + 1e-9);
    while (ranks % extent)
        extent--;
    return extent;
}

/* Returns the rank at the offset that belongs to `block` if `direction` is 1, and the rank at the
 * opposite offset if it is -1. */
static int neighbour(enum graph_kind graph, int block, int direction)
{
    int dimensions = graph == GRAPH_RING ? 1 : 3, rank = 0;
    /* In the cube, the digits of `code` in base 3 are the offsets plus 1. The middle code, which
     * would be the rank itself, is skipped. */
    int code = block + (block >= MOST_NEIGHBOURS / 2);
    for (int d = 0, stride = 1; d < dimensions; d++, code /= 3) {
        int extent = extent_of(job.ranks / stride, dimensions - d);
        int offset = graph == GRAPH_CUBE               ? code % 3 - 1
                     : block / 2 == dimensions - 1 - d ? block % 2 * 2 - 1
                                                       : 0;
        rank += (job.rank / stride + direction * offset + extent) % extent * stride;
        stride *= extent;
    }
    return rank;
}

/* Returns whether the graph is made by MPI_Cart_create, and not as a distributed graph. Under
 * SimGrid it never is, because choir does not serve SimGrid's Cartesian communicators. */
static bool is_cartesian(enum graph_kind graph)
{
    return graph != GRAPH_CUBE && !SIMULATED;
}

/* On a Cartesian communicator, the block from the lower neighbour is the one that it sent upwards,
 * and the other way round. So the lowest bit of the index flips. */
struct origin graph_origin(enum graph_kind graph, int block)
{
    return (struct origin){neighbour(graph, block ^ is_cartesian(graph), -1),
                           block ^ is_cartesian(graph)};
}

static MPI_Comm create_cartesian(int dimensions, MPI_Comm comm)
{
    int extents[3];
    for (int d = 0, rest = job.ranks; d < dimensions; d++)
        rest /= extents[dimensions - 1 - d] = extent_of(rest, dimensions - d);
    MPI_Comm made;
    program.Cart_create(comm, dimensions, extents, (int[]){true, true, true}, false, &made);
    return made;
}

MPI_Comm graph_create(enum graph_kind graph, MPI_Comm comm)
{
    if (is_cartesian(graph))
        return create_cartesian(graph_degree(graph) / 2, comm);
    int degree = graph_degree(graph), sources[MOST_NEIGHBOURS], destinations[MOST_NEIGHBOURS],
        weights[MOST_NEIGHBOURS];
    for (int block = 0; block < degree; block++) {
        sources[block] = graph_origin(graph, block).rank;
        destinations[block] = neighbour(graph, block, 1);
        weights[block] = 1;
    }
    MPI_Comm made;
    program.Dist_graph_create_adjacent(comm, degree, sources, weights, degree, destinations,
                                       weights, MPI_INFO_NULL, false, &made);
    return made;
}
