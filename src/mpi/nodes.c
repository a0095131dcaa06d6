/* Learns once where the job's ranks are, and gives each real node its shared memory. */
#include "host/message.h"
#include "mpi/startup.h"
#include "node/segment.h"
#include "support/machine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#ifdef CHOIR_SIMULATED

/* All simulated ranks live in one process, and those of one host talk by message. */
static void set_up_node(MPI_Comm comm, struct place *place)
{
    (void)comm;
    (void)place;
}

#else

static int send_letter(const void *data, size_t bytes, int peer, int tag, receipt *held)
{
    return message_send(data, bytes, peer, tag, false, (MPI_Request *)held);
}

static int receive_letter(void *data, size_t bytes, int peer, int tag, receipt *held)
{
    return message_receive(data, bytes, peer, tag, (MPI_Request *)held);
}

static int test_letter(receipt *held, bool *done)
{
    int count = 0;
    int index;
    int error = message_test(1, (MPI_Request *)held, &count, &index);
    *done = count;
    return error;
}

static const struct courier courier = {send_letter, receive_letter, test_letter};

/* What the node's first rank tells each. */
struct briefing {
    struct machine machine;
    struct locality locality;
    struct segment_name segment;
};

/* Reading the machine through hwloc is slow when hundreds of ranks do it at once, so one does. */
static struct briefing *survey(struct machine_rank *ranks, struct region **regions, int *cause)
{
    struct briefing all = {.machine = {.cache_bytes = SIZE_MAX}};
    struct complaint complaint;
    const struct support *support = startup_support(&complaint);
    if (!support || !support->survey_machine(&all.machine, ranks, job.seats, &complaint))
        notice("%s; placing ranks without regard to cores and caches", complaint.text);
    *regions = segment_create(job.seats, &all.segment);
    *cause = errno;
    struct briefing *briefings = startup_allocate((size_t)job.seats, sizeof *briefings);
    for (int seat = 0; seat < job.seats; seat++) {
        briefings[seat] = all;
        briefings[seat].locality = ranks[seat].locality;
    }
    return briefings;
}

static struct briefing get_briefing(MPI_Comm comm, int seat, struct region **regions, int *cause)
{
    struct machine_rank own = {0};
    sched_getaffinity(0, sizeof own.cores, &own.cores);
    struct machine_rank *ranks = seat ? NULL : startup_allocate((size_t)job.seats, sizeof *ranks);
    host.Gather(&own, sizeof own, host.byte, ranks, sizeof own, host.byte, 0, comm);
    struct briefing *briefings = seat ? NULL : survey(ranks, regions, cause);
    struct briefing briefing;
    host.Scatter(briefings, sizeof briefing, host.byte, &briefing, sizeof briefing, host.byte, 0,
                 comm);
    free(ranks);
    free(briefings);
    return briefing;
}

/* Returns the reason, as an errno, if some rank of the node has no shared memory. */
static int share_memory(MPI_Comm comm, struct place *place)
{
    static struct node node;
    struct region *regions = NULL;
    int cause = 0;
    struct briefing briefing = get_briefing(comm, place->seat, &regions, &cause);
    place->locality = briefing.locality;
    job.crowded = briefing.machine.crowded;
    if (place->seat && briefing.segment.id >= 0 &&
        !(regions = segment_attach(job.seats, briefing.segment)))
        cause = errno;
    if (regions) {
        segment_occupy(&regions[place->seat]);
        cause = node_open(&node, regions, place->seat, job.seats) ? 0 : ENOMEM;
    }
    cause = host_highest(comm, cause);
    if (cause || !regions) {
        if (regions)
            segment_detach(regions);
        return cause;
    }
    bool denied = !job.settings.single_copy ||
                  !segment_can_read_owner(&regions[(place->seat + 1) % job.seats]);
    node.courier = &courier;
    node.single_copy = !host_highest(comm, denied);
    node.crowded = job.crowded;
    node.cache_per_rank = briefing.machine.cache_bytes / (size_t)job.seats;
    node.lock.alone = !job.threads;
    job.node = &node;
    return 0;
}

static void set_up_node(MPI_Comm comm, struct place *place)
{
    int cause = host_highest(message_world, job.seats > 1 ? share_memory(comm, place) : 0);
    if (cause && job.rank == 0)
        notice("cannot reserve shared memory (%s); using the host's messages in its place",
               cause == EIDRM ? "a node's ranks are in different IPC namespaces" : strerror(cause));
}

#endif

void startup_find_nodes(void)
{
    MPI_Comm comm;
    struct place own = {.node = job.rank};
    host.Comm_split_type(message_world, MPI_COMM_TYPE_SHARED, job.rank, MPI_INFO_NULL, &comm);
    host.Comm_rank(comm, &own.seat);
    host.Comm_size(comm, &job.seats);
    host.Bcast(&own.node, 1, MPI_INT, 0, comm);
    set_up_node(comm, &own);
    host.Comm_free(&comm);
    job.places = startup_allocate((size_t)job.ranks, sizeof *job.places);
    host.Allgather(&own, sizeof own, host.byte, job.places, sizeof own, host.byte, message_world);
}
