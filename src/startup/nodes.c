/* Finds once which node each of the job's ranks is on, and gives each real node its shared memory.
 * A real node is what MPI_COMM_TYPE_SHARED says, before CHOIR_NODES is applied. */
#include "host/message.h"
#include "host/simulator.h"
#include "progress/progress.h"
#include "shm/mapping.h"
#include "startup/startup.h"
#include "topology/cores.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* What the node's first rank finds out, and sends to each rank of the node. */
struct node_description {
    size_t cache_bytes; /* of the last-level caches that the node's ranks use */
    bool oversubscribed;
    struct locality locality;    /* the receiver's own */
    struct mapping_name segment; /* names the node's shared memory */
};

/* Returns where each of the node's ranks runs. Only a cache tree needs that, so on a node with too
 * few ranks for one the localities stay zero, and hwloc is not asked. */
static struct locality *locate(const cpu_set_t *cores)
{
    struct locality *localities = startup_allocate((size_t)job.local_size, sizeof *localities);
    if (job.local_size <= TREE_FAN)
        return localities;
    struct error_message error;
    const struct support *support = startup_support(&error);
    if (!support || !support->locate_ranks(cores, job.local_size, localities, &error))
        notice("%s; placing ranks without regard to cores and caches", error.text);
    return localities;
}

/* Examines the machine and creates the shared memory, on the node's first rank: reading the machine
 * is slow when hundreds of ranks do it at once. Returns a description for each rank. `cause` gets
 * errno from the creation. */
static struct node_description *describe_node(const cpu_set_t *cores, struct region **regions,
                                              int *cause)
{
    double quota = cores_quota("/sys/fs/cgroup", "/proc/self/cgroup");
    struct node_description all = {
        .cache_bytes = cores_cache_bytes("/sys/devices/system/cpu", cores, job.local_size),
        .oversubscribed = cores_are_too_few(cores, job.local_size, quota)};
    struct locality *localities = locate(cores);
    *regions = mapping_create(job.local_size, &all.segment);
    *cause = errno;
    struct node_description *descriptions =
        startup_allocate((size_t)job.local_size, sizeof *descriptions);
    for (int local_rank = 0; local_rank < job.local_size; local_rank++) {
        descriptions[local_rank] = all;
        descriptions[local_rank].locality = localities[local_rank];
    }
    free(localities);
    return descriptions;
}

static struct node_description get_description(MPI_Comm comm, int local_rank,
                                               struct region **regions, int *cause)
{
    cpu_set_t own = {0};
    sched_getaffinity(0, sizeof own, &own);
    cpu_set_t *cores = local_rank ? NULL : startup_allocate((size_t)job.local_size, sizeof *cores);
    host.Gather(&own, sizeof own, host.byte, cores, sizeof own, host.byte, 0, comm);
    struct node_description *descriptions =
        local_rank ? NULL : describe_node(cores, regions, cause);
    struct node_description description;
    host.Scatter(descriptions, sizeof description, host.byte, &description, sizeof description,
                 host.byte, 0, comm);
    free(cores);
    free(descriptions);
    return description;
}

/* Sets up the node's shared memory and job.node. Collective over the node's ranks. Returns 0, or an
 * errno value on all of them if any rank has no shared memory. */
static int share_memory(MPI_Comm comm, int local_rank, struct place *place)
{
    static struct node node;
    struct region *regions = NULL;
    int cause = 0;
    struct node_description description = get_description(comm, local_rank, &regions, &cause);
    place->locality = description.locality;
    job.oversubscribed = description.oversubscribed;
    if (local_rank && description.segment.id >= 0 &&
        !(regions = mapping_attach(job.local_size, description.segment)))
        cause = errno;
    if (regions) {
        mapping_init_region(&regions[local_rank]);
        cause = node_open(&node, regions, local_rank, job.local_size) ? 0 : ENOMEM;
    }
    cause = host_highest(comm, cause);
    if (cause || !regions) {
        if (regions)
            mapping_detach(regions);
        return cause;
    }
    bool denied = !job.settings.single_copy ||
                  !mapping_can_read_owner(&regions[(local_rank + 1) % job.local_size]);
    node.single_copy = !host_highest(comm, denied);
    node.oversubscribed = job.oversubscribed;
    node.cache_per_rank = description.cache_bytes / (size_t)job.local_size;
    node.lock.single_threaded = !job.threads;
    job.node = &node;
    progress_doorbell = &regions[local_rank].doorbell;
    return 0;
}

static void set_up_node(MPI_Comm comm, int local_rank, struct place *place)
{
    int cause =
        host_highest(message_world, job.local_size > 1 ? share_memory(comm, local_rank, place) : 0);
    if (cause && job.rank == 0)
        notice("cannot reserve shared memory (%s); using the host's messages in its place",
               cause == EIDRM ? "a node's ranks are in different IPC namespaces" : strerror(cause));
}

void startup_find_nodes(void)
{
    MPI_Comm comm;
    int local_rank;
    struct place own = {.node = job.rank};
    host.Comm_split_type(message_world, MPI_COMM_TYPE_SHARED, job.rank, MPI_INFO_NULL, &comm);
    host.Comm_rank(comm, &local_rank);
    host.Comm_size(comm, &job.local_size);
    host.Bcast(&own.node, 1, MPI_INT, 0, comm);
    if (!SIMULATED) /* The ranks of a simulated node talk by message. */
        set_up_node(comm, local_rank, &own);
    host.Comm_free(&comm);
    size_t ranks = (size_t)job.ranks;
    job.places = startup_allocate(ranks, sizeof *job.places);
    job.local_ranks = startup_allocate(ranks, sizeof *job.local_ranks);
    job.unacknowledged = startup_allocate(ranks, sizeof *job.unacknowledged);
    host.Allgather(&own, sizeof own, host.byte, job.places, sizeof own, host.byte, message_world);
    /* Numbers the ranks of each node. A node is named by its lowest rank, whose own entry serves as
     * the counter, and is reset afterwards. */
    for (int rank = 0; rank < job.ranks; rank++)
        job.local_ranks[rank] =
            job.places[rank].node == rank ? 0 : ++job.local_ranks[job.places[rank].node];
    for (int rank = 0; rank < job.ranks; rank++)
        job.local_ranks[job.places[rank].node] = 0;
}
