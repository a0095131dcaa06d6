/* Reads a communicator's topology from the host, and makes the inner communicator of the ranks that
 * have neighbours. */
#include "communicator/graph.h"

#include "call/serve.h"
#include "communicator/communicator.h"

#include <stdlib.h>

/* Fills `peers` with this rank's destinations and then its sources, with NOBODY for MPI_PROC_NULL.
 * The array has as much room again after them, for the weights of a distributed graph. */
static void list_peers(MPI_Comm comm, int kind, int rank, int *peers, const int blocks[2])
{
    int *sources = peers + blocks[OUTWARD], *weights = sources + blocks[INWARD];
    if (kind == MPI_DIST_GRAPH) {
        host.Dist_graph_neighbors(comm, blocks[INWARD], sources, weights, blocks[OUTWARD], peers,
                                  weights + blocks[INWARD]);
    } else {
        if (kind == MPI_GRAPH)
            host.Graph_neighbors(comm, rank, blocks[OUTWARD], peers);
        for (int block = 0; kind == MPI_CART && block < blocks[OUTWARD]; block += 2)
            host.Cart_shift(comm, block / 2, 1, &peers[block], &peers[block + 1]);
        for (int block = 0; block < blocks[INWARD]; block++)
            sources[block] = peers[block];
    }
    for (int *peer = peers; peer < weights; peer++)
        *peer = *peer == MPI_PROC_NULL ? NOBODY : *peer;
}

bool graph_read(MPI_Comm comm, int rank, int size, struct neighbourhood **neighbourhood)
{
    int kind = MPI_UNDEFINED, blocks[2] = {0, 0}, weighted;
    *neighbourhood = NULL;
    host.Topo_test(comm, &kind);
    if (kind == MPI_UNDEFINED)
        return true;
    if (kind == MPI_DIST_GRAPH)
        host.Dist_graph_neighbors_count(comm, &blocks[INWARD], &blocks[OUTWARD], &weighted);
    else if (kind == MPI_GRAPH)
        host.Graph_neighbors_count(comm, rank, blocks);
    else
        host.Cartdim_get(comm, blocks);
    if (kind != MPI_DIST_GRAPH)
        blocks[INWARD] = blocks[OUTWARD] *= kind == MPI_CART ? 2 : 1;
    int *peers = calloc(2 * ((size_t)blocks[OUTWARD] + (size_t)blocks[INWARD]) + 1, sizeof *peers);
    if (!peers)
        return false;
    list_peers(comm, kind, rank, peers, blocks);
    *neighbourhood = neighbourhood_create(
        rank, size, (const int *const[]){peers, peers + blocks[OUTWARD]}, blocks, kind == MPI_CART);
    free(peers);
    return *neighbourhood;
}

void graph_attach(struct communicator *communicator, struct neighbourhood *neighbourhood)
{
    communicator->graph.neighbourhood = neighbourhood;
    if (neighbourhood && communicator->context) {
        communicator->context->own.degree = neighbourhood->degree;
        communicator->context->own.repeats = neighbourhood->repeats;
    }
}

void graph_survey(struct communicator *communicator)
{
    struct graph *graph = &communicator->graph;
    bool has_isolated = false;
    for (int rank = 0; graph->neighbourhood && rank < communicator->size; rank++) {
        const struct endpoint *endpoint = &communicator->context->endpoints[rank];
        graph->degree = endpoint->degree > graph->degree ? endpoint->degree : graph->degree;
        graph->repeats = endpoint->repeats > graph->repeats ? endpoint->repeats : graph->repeats;
        has_isolated |= !endpoint->degree;
    }
    graph->state = has_isolated && graph->degree ? GRAPH_PARTIAL : GRAPH_WHOLE;
}

/* Opens the inner communicator, and moves this rank's neighbourhood to it. `all` and `inner_ranks`
 * are indexed by rank in the outer one. The inner communicator never requests a channel later,
 * since a request is a call on an MPI handle, and it has none of its own. */
static int open_inner(struct communicator *communicator, struct communicator *inner,
                      const struct endpoint *all, const int *inner_ranks)
{
    struct graph *graph = &communicator->graph;
    for (int rank = 0; rank < communicator->size; rank++)
        if (inner_ranks[rank] != NOBODY)
            inner->context->endpoints[inner_ranks[rank]] = all[rank];
    if (!context_open(inner->context))
        return MPI_ERR_NO_MEM;
    inner->context->calls_until_request = inner->context->request_interval = 0;
    inner->layout = inner->context->membership->layout;
    inner->tree = inner->context->membership->tree;
    inner->handle = communicator->handle;
    inner->graph =
        (struct graph){graph->neighbourhood, graph->degree, graph->repeats, GRAPH_INNER, NULL};
    graph->neighbourhood = NULL;
    neighbourhood_renumber(inner->graph.neighbourhood, inner_ranks, inner->rank, inner->size);
    /* This forces nothing, but gives it a policy of its own, without the tuning rules. */
    return communicator_force(inner, &(struct forcing){0}) ? MPI_SUCCESS : MPI_ERR_NO_MEM;
}

/* Numbers the ranks that have neighbours, and exchanges the endpoints of their inner communicator.
 * `inner_ranks` and `all` are work space, with an entry for each rank. If some rank has no tag
 * range left, the graph stays GRAPH_PARTIAL. */
static int make_inner(struct communicator *communicator, int *inner_ranks, struct endpoint *all)
{
    struct graph *graph = &communicator->graph;
    int connected = 0;
    int error = serve_allgather(&graph->neighbourhood->degree, sizeof(int), inner_ranks,
                                communicator, NULL);
    if (error)
        return error;
    for (int rank = 0; rank < communicator->size; rank++)
        inner_ranks[rank] = inner_ranks[rank] ? connected++ : NOBODY;
    int own = inner_ranks[communicator->rank];
    /* If the ranks have given edges that do not match, just one of them might have neighbours. */
    if (connected < 2)
        return MPI_SUCCESS;
    if (own != NOBODY && !(graph->inner = communicator_create(own, connected)))
        return MPI_ERR_NO_MEM;
    /* A rank without neighbours sends this. Its tag only has to differ from 0, which means "no
     * range". */
    const struct endpoint blank = {.tag = 1};
    if ((error = serve_allgather(own == NOBODY ? &blank : &graph->inner->context->own, sizeof *all,
                                 all, communicator, NULL)))
        return error;
    for (int rank = 0; rank < communicator->size; rank++)
        if (!all[rank].tag)
            return MPI_SUCCESS;
    graph->state = GRAPH_SERVED;
    return graph->inner ? open_inner(communicator, graph->inner, all, inner_ranks) : MPI_SUCCESS;
}

int graph_connect(struct communicator *communicator)
{
    if (communicator->graph.state != GRAPH_PARTIAL)
        return MPI_SUCCESS;
    int *inner_ranks = malloc((size_t)communicator->size * sizeof *inner_ranks);
    struct endpoint *all = malloc((size_t)communicator->size * sizeof *all);
    int error = inner_ranks && all ? make_inner(communicator, inner_ranks, all) : MPI_ERR_NO_MEM;
    free(inner_ranks);
    free(all);
    return error;
}
