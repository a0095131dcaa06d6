/* The entry points of the blocking communicator constructors. Each lets the host make the
 * communicator, and then adopts it if it is an intracommunicator that choir can serve. With
 * CHOIR_TIMEOUT, each also limits how long it waits for the other ranks. */
#include "mpi/constructors.h"

#include "call/serve.h"
#include "communicator/communicator.h"
#include "diagnosis/watchdog.h"
#include "host/message.h"
#include "host/simulator.h"
#include "mpi/entry.h"

struct communicator *communicator_like(MPI_Comm comm)
{
    int rank;
    int size;
    host.Comm_rank(comm, &rank);
    host.Comm_size(comm, &size);
    struct communicator *communicator = communicator_create(rank, size);
    const struct communicator *parent = communicator_find(comm);
    struct neighbourhood *neighbourhood;
    if (!communicator)
        return NULL;
    bool read = graph_read(comm, rank, size, &neighbourhood);
    graph_attach(communicator, neighbourhood);
    if (read && (!parent || learner_inherit(&communicator->learner, &parent->learner)))
        return communicator;
    communicator_release(communicator);
    return NULL;
}

/* Completes a communicator from communicator_like(), which may be NULL, as adopt_communicator()
 * describes. */
static int adopt(struct communicator *communicator, MPI_Comm comm, MPI_Comm over)
{
    if (!communicator)
        return host_raise(over, MPI_ERR_NO_MEM);
    int error =
        communicator->context ? serve_endpoints(communicator->context, over, NULL) : MPI_SUCCESS;
    if (error)
        communicator_release(communicator);
    else if (!(error = communicator_open(communicator, comm)))
        error = graph_connect(communicator);
    return host_raise(over, error);
}

int adopt_communicator(MPI_Comm comm, MPI_Comm over)
{
    return adopt(communicator_like(over), comm, over);
}

/* Adopts the communicator that a constructor of the host's has made, with the result `error`. The
 * child of a communicator that choir does not know is left alone, since it may hold processes
 * without choir. If the child has the `same_ranks` as its parent, choir's own allgather on the
 * parent can exchange the endpoints. */
static int adopt_child(MPI_Comm parent, const MPI_Comm *child, bool same_ranks, int error)
{
    const struct communicator *known = communicator_find(parent);
    if (error || *child == host.comm_null || !known)
        return error;
    bool over_parent = same_ranks && serve_can_gather(known, BLOCKING);
    return adopt_communicator(*child, over_parent ? parent : *child);
}

static bool has_time_limit(void)
{
    return job.serving && job.settings.timeout > 0 && !SIMULATED;
}

/* Applies CHOIR_TIMEOUT to a constructor, in which the host would wait for ever. The ranks first
 * meet in a barrier of choir's, which can say who is missing. Where choir cannot run one, a
 * watchdog timer is started instead. Returns an MPI error code, after passing any error to the
 * handler. */
static int start_time_limit(MPI_Comm comm, const char *call, struct watchdog *watchdog)
{
    watchdog->timer = NULL;
    if (!has_time_limit() || !comm || comm == host.comm_null)
        return MPI_SUCCESS;
    struct communicator *parent = communicator_find(comm);
    if (!parent || !serve_can_gather(parent, BLOCKING)) {
        int rank = 0;
        host.Comm_rank(comm, &rank);
        watchdog_start(watchdog, call, rank);
        return MPI_SUCCESS;
    }
    if (!parent->context)
        return MPI_SUCCESS;
    parent->context->constructor = call;
    parent->context->constructor_call = parent->context->history->calls + 1;
    return host_raise(comm, serve_barrier(parent));
}

static int stop_watchdog(struct watchdog *watchdog, int error)
{
    watchdog_stop(watchdog);
    return error;
}

/* Defines the entry point of a constructor that is collective over `comm` and makes `*child`. */
#define CONSTRUCTOR(name, same_ranks, parameters, names)                       \
    ENTRY(name, parameters, names)                                             \
    {                                                                          \
        struct watchdog watchdog;                                              \
        int error = start_time_limit(comm, "MPI_" #name, &watchdog);           \
        return error ? error                                                   \
                     : adopt_child(comm, child, same_ranks,                    \
                                   stop_watchdog(&watchdog, host.name names)); \
    }

// clang-format off
CONSTRUCTOR(Comm_dup, true, (MPI_Comm comm, MPI_Comm *child), (comm, child))
CONSTRUCTOR(Comm_dup_with_info, true, (MPI_Comm comm, MPI_Info info, MPI_Comm *child),
            (comm, info, child))
CONSTRUCTOR(Comm_split, false, (MPI_Comm comm, int colour, int key, MPI_Comm *child),
            (comm, colour, key, child))
CONSTRUCTOR(Comm_split_type, false,
            (MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *child),
            (comm, type, key, info, child))
CONSTRUCTOR(Comm_create, false, (MPI_Comm comm, MPI_Group group, MPI_Comm *child),
            (comm, group, child))
CONSTRUCTOR(Cart_create, false,
            (MPI_Comm comm, int count, const int extents[], const int periods[], int reorder,
             MPI_Comm *child),
            (comm, count, extents, periods, reorder, child))
CONSTRUCTOR(Cart_sub, false, (MPI_Comm comm, const int kept[], MPI_Comm *child),
            (comm, kept, child))
CONSTRUCTOR(Graph_create, false,
            (MPI_Comm comm, int count, const int ends[], const int edges[], int reorder,
             MPI_Comm *child),
            (comm, count, ends, edges, reorder, child))
// clang-format on

/* Only the ranks of `group` call this, so they cannot meet in a barrier on `comm`. */
ENTRY(Comm_create_group, (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *child),
      (comm, group, tag, child))
{
    struct watchdog watchdog = {0};
    int rank = 0;
    if (has_time_limit() && !host.Group_rank(group, &rank) && rank != MPI_UNDEFINED)
        watchdog_start(&watchdog, "MPI_Comm_create_group", rank);
    return adopt_child(comm, child, false,
                       stop_watchdog(&watchdog, host.Comm_create_group(comm, group, tag, child)));
}

/* Sets `*parent` to the communicator from which the host is to make a distributed graph. On Open
 * MPI that may be a fresh split of `comm`, which the caller frees. A split has no topology and has
 * seen no calls, which avoids two faults:
 *
 * - Version 5 leaves the parent's kind of topology on the graph, and crashes when asked about it.
 * - When it reorders, it sends with fixed tags that are also those of the parent's 83rd and
 *   following nonblocking collectives, and can hang. choir changes how many the host sees. */
static int choose_parent(MPI_Comm comm, bool may_reorder, MPI_Comm *parent)
{
    int kind = MPI_UNDEFINED;
    *parent = comm;
    if (!HOST_IS_OPEN_MPI || !communicator_find(comm))
        return MPI_SUCCESS;
    host.Topo_test(comm, &kind);
    return may_reorder || kind != MPI_UNDEFINED ? host.Comm_split(comm, 0, 0, parent) : MPI_SUCCESS;
}

/* Adopts a new distributed graph. In a simulation that is a duplicate of its parent, so its ranks
 * can gather their endpoints over the parent. */
static int adopt_graph(MPI_Comm parent, const MPI_Comm *child, int error)
{
    if (SIMULATED && !error && communicator_find(parent))
        return adopt(communicator_like(*child), *child, parent);
    return adopt_child(parent, child, false, error);
}

#define GRAPH_CONSTRUCTOR(name, may_reorder, parameters, names)              \
    ENTRY(name, parameters, names)                                           \
    {                                                                        \
        MPI_Comm original = comm;                                            \
        struct watchdog watchdog;                                            \
        int error = start_time_limit(comm, "MPI_" #name, &watchdog);         \
        error = error ? error : choose_parent(original, may_reorder, &comm); \
        if (error)                                                           \
            return stop_watchdog(&watchdog, error);                          \
        error = stop_watchdog(&watchdog, host.name names);                   \
        if (comm != original)                                                \
            host.Comm_free(&comm);                                           \
        return adopt_graph(original, child, error);                          \
    }

// clang-format off
GRAPH_CONSTRUCTOR(Dist_graph_create, true,
                  (MPI_Comm comm, int count, const int sources[], const int degrees[],
                   const int targets[], const int weights[], MPI_Info info, int reorder,
                   MPI_Comm *child),
                  (comm, count, sources, degrees, targets, weights, info, reorder, child))
GRAPH_CONSTRUCTOR(Dist_graph_create_adjacent, false,
                  (MPI_Comm comm, int ins, const int sources[], const int in_weights[], int outs,
                   const int targets[], const int out_weights[], MPI_Info info, int reorder,
                   MPI_Comm *child),
                  (comm, ins, sources, in_weights, outs, targets, out_weights, info, reorder,
                   child))
// clang-format on

/* Whether all ranks of `comm` are in this process's MPI_COMM_WORLD. Every member gets the same
 * answer: if there are several worlds, each member sees a process of another one. */
static bool lies_in_our_world(MPI_Comm comm)
{
    MPI_Group groups[3];
    int sizes[2];
    host.Comm_group(comm, &groups[0]);
    host.Comm_group(message_world, &groups[1]);
    host.Group_intersection(groups[0], groups[1], &groups[2]);
    host.Comm_size(comm, &sizes[0]);
    host.Group_size(groups[2], &sizes[1]);
    for (int i = 0; i < 3; i++)
        host.Group_free(&groups[i]);
    return sizes[0] == sizes[1];
}

ENTRY(Intercomm_merge, (MPI_Comm comm, int high, MPI_Comm *child), (comm, high, child))
{
    struct watchdog watchdog;
    int error = start_time_limit(comm, "MPI_Intercomm_merge", &watchdog);
    error = error ? error : stop_watchdog(&watchdog, host.Intercomm_merge(comm, high, child));
    return error || !job.serving || !lies_in_our_world(*child) ? error
                                                               : adopt_communicator(*child, *child);
}

/* choir leaves intercommunicators to the host, so this only applies the time limit. It takes a
 * watchdog, since a barrier on `comm` would not include the other group. */
ENTRY(Intercomm_create,
      (MPI_Comm comm, int leader, MPI_Comm bridge, int remote_leader, int tag, MPI_Comm *child),
      (comm, leader, bridge, remote_leader, tag, child))
{
    struct watchdog watchdog = {0};
    const struct communicator *known = communicator_find(comm);
    if (has_time_limit())
        watchdog_start(&watchdog, "MPI_Intercomm_create", known ? known->rank : job.rank);
    return stop_watchdog(&watchdog,
                         host.Intercomm_create(comm, leader, bridge, remote_leader, tag, child));
}
