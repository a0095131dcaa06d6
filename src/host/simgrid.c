/* Wrappers for the `host` table that make SimGrid behave as the rest of choir expects of an MPI. */
#include "host/host.h"
#include "host/message.h"
#include "host/simulator.h"
#include "recording/record.h"
#include "support/symbols.h"

#include <inttypes.h>
#include <simgrid/actor.h>
#include <stdio.h>
#include <string.h>
#include <xbt/config.h>

static MPI_Count eager_limit;

/* SimGrid keeps eager and longer messages in separate queues, so one can overtake another with the
 * same tag. On message_world each tag is therefore split in two, one for each queue.
 *
 * This has consequences on that communicator: a receive must be as long as its message, a probe
 * finds only eager messages, and a status shows the doubled tag. The blocking calls are not
 * wrapped, so they match only each other. */
static int split_tag(int tag, int count, MPI_Datatype type, MPI_Comm comm)
{
    MPI_Count size = 0;
    if (comm != message_world || tag == MPI_ANY_TAG)
        return tag;
    PMPI_Type_size_x(type, &size);
    return 2 * tag + (count * size >= eager_limit);
}

#define WITH_SPLIT_TAG(name, Buffer)                                                         \
    static int wrap_##name(Buffer data, int count, MPI_Datatype type, int peer, int tag,     \
                           MPI_Comm comm, MPI_Request *request)                              \
    {                                                                                        \
        return PMPI_##name(data, count, type, peer, split_tag(tag, count, type, comm), comm, \
                           request);                                                         \
    }

WITH_SPLIT_TAG(Isend, const void *)
WITH_SPLIT_TAG(Issend, const void *)
WITH_SPLIT_TAG(Send_init, const void *)
WITH_SPLIT_TAG(Irecv, void *)
WITH_SPLIT_TAG(Recv_init, void *)

static int wrap_Iprobe(int peer, int tag, MPI_Comm comm, int *found, MPI_Status *status)
{
    return PMPI_Iprobe(peer, split_tag(tag, 0, MPI_BYTE, comm), comm, found, status);
}

/* Splitting the tags leaves half as many. */
static int wrap_Comm_get_attr(MPI_Comm comm, int key, void *value, int *found)
{
    static int highest_tag;
    int error = PMPI_Comm_get_attr(comm, key, value, found);
    if (!error && *found && key == MPI_TAG_UB) {
        highest_tag = (**(int **)value - 1) / 2;
        *(int **)value = &highest_tag;
    }
    return error;
}

/* SimGrid's nonblocking allreduce sends from every rank to every other. So those that choir makes
 * for itself, on message_world, are replaced by blocking ones. */
static int wrap_Iallreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op,
                           MPI_Comm comm, MPI_Request *request)
{
    if (comm != message_world)
        return PMPI_Iallreduce(from, to, count, type, op, comm, request);
    *request = MPI_REQUEST_NULL;
    return PMPI_Allreduce(from, to, count, type, op, comm);
}

/* SimGrid does not implement this call, and spawns no processes. */
static int wrap_Comm_get_parent(MPI_Comm *parent)
{
    *parent = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

/* SimGrid has no graph topologies. A distributed graph is emulated by a duplicate communicator that
 * has its edges in an attribute. Weights are ignored. */
struct edges {
    int ins, outs;
    int peers[]; /* the sources, and then the targets */
};

static int edges_key = MPI_KEYVAL_INVALID;

static int free_edges(MPI_Comm comm, int key, void *edges, void *state)
{
    (void)comm, (void)key, (void)state;
    free(edges);
    return MPI_SUCCESS;
}

static const struct edges *edges_of(MPI_Comm comm)
{
    struct edges *edges = NULL;
    int found = false;
    PMPI_Comm_get_attr(comm, edges_key, &edges, &found);
    return edges;
}

static int wrap_Dist_graph_create_adjacent(MPI_Comm comm, int ins, const int *sources,
                                           const int *in_weights, int outs, const int *targets,
                                           const int *out_weights, MPI_Info info, int reorder,
                                           MPI_Comm *child)
{
    (void)in_weights, (void)out_weights, (void)info, (void)reorder;
    int error = PMPI_Comm_dup(comm, child);
    if (!error && edges_key == MPI_KEYVAL_INVALID)
        error = PMPI_Comm_create_keyval(copy_no_comm_attribute, free_edges, &edges_key, NULL);
    if (error)
        return error;
    struct edges *edges = malloc(sizeof *edges + (size_t)(ins + outs) * sizeof(int));
    if (!edges)
        return host_raise(comm, MPI_ERR_NO_MEM);
    *edges = (struct edges){ins, outs};
    for (int i = 0; i < ins + outs; i++)
        edges->peers[i] = i < ins ? sources[i] : targets[i - ins];
    return PMPI_Comm_set_attr(*child, edges_key, edges);
}

static int wrap_Topo_test(MPI_Comm comm, int *kind)
{
    *kind = edges_key != MPI_KEYVAL_INVALID && edges_of(comm) ? MPI_DIST_GRAPH : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

static int wrap_Dist_graph_neighbors_count(MPI_Comm comm, int *ins, int *outs, int *weighted)
{
    const struct edges *edges = edges_of(comm);
    *ins = edges->ins;
    *outs = edges->outs;
    *weighted = false;
    return MPI_SUCCESS;
}

static int wrap_Dist_graph_neighbors(MPI_Comm comm, int ins, int *sources, int *in_weights,
                                     int outs, int *targets, int *out_weights)
{
    (void)in_weights, (void)out_weights;
    const struct edges *edges = edges_of(comm);
    memcpy(sources, edges->peers, (size_t)ins * sizeof(int));
    memcpy(targets, edges->peers + edges->ins, (size_t)outs * sizeof(int));
    return MPI_SUCCESS;
}

void simgrid_wrap_host(void)
{
    eager_limit = sg_cfg_get_int("smpi/async-small-thresh");
    record_use_clock(PMPI_Wtime);
    host.Isend = wrap_Isend;
    host.Issend = wrap_Issend;
    host.Send_init = wrap_Send_init;
    host.Irecv = wrap_Irecv;
    host.Recv_init = wrap_Recv_init;
    host.Iprobe = wrap_Iprobe;
    host.Comm_get_attr = wrap_Comm_get_attr;
    host.Iallreduce = wrap_Iallreduce;
    host.Comm_get_parent = wrap_Comm_get_parent;
    host.Dist_graph_create_adjacent = wrap_Dist_graph_create_adjacent;
    host.Topo_test = wrap_Topo_test;
    host.Dist_graph_neighbors_count = wrap_Dist_graph_neighbors_count;
    host.Dist_graph_neighbors = wrap_Dist_graph_neighbors;
}

void simgrid_sleep(double seconds)
{
    sg_actor_sleep_for(seconds);
}

/* Stands in for support/symbols.c, and gives only the file name and address. Each simulated rank
 * runs a copy of the program whose file has been deleted, so there are no symbols to read. It also
 * saves the program from linking elfutils. */
struct code_place symbols_describe(struct symbols **symbols, const char *path, uint64_t address)
{
    (void)symbols;
    struct code_place place = {0};
    snprintf(place.text, sizeof place.text, "%.200s+0x%" PRIx64, basename(path), address);
    return place;
}

void symbols_free(struct symbols *symbols)
{
    (void)symbols;
}
