#include "measure/graph.h"

#include <math.h>

enum {
    MOST_NEIGHBOURS = 26
};

int graph_degree(enum graph_kind graph)
{
    return graph == GRAPH_RING ? 2 : graph == GRAPH_FACES ? 6 : MOST_NEIGHBOURS;
}

/* The largest divisor up to the root of that order. */
static int extent_of(int ranks, int dimensions)
{
    int extent = (int)(pow(ranks, 1.0 / dimensions) + 1e-9);
    while (ranks % extent)
        extent--;
    return extent;
}

static int neighbour(enum graph_kind graph, int block, int direction)
{
    int dimensions = graph == GRAPH_RING ? 1 : 3, rank = 0;
    int code = block + (block >= MOST_NEIGHBOURS / 2); /* in base 3, without the middle */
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

/* SimGrid's Cartesian communicators are not choir's. */
static bool is_cartesian(enum graph_kind graph)
{
    return graph != GRAPH_CUBE && !SIMULATED;
}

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
