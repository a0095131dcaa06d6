/* The entry points of the collectives. Each collective is described once, in the second half of
 * this file. The macros of the first half turn that description into its blocking, nonblocking and
 * persistent form, each with int counts and, where the host has them, with large counts. */
#include "call/serve.h"
#include "mpi/entry.h"

/* Removes the parentheses from a list: `BARE (a, b)` is `a, b`. */
#define BARE(...) __VA_ARGS__

/* Defines one MPI function. `entry` is ENTRY or OPTIONAL_ENTRY, `to_host` is the host's version of
 * the function, and the remaining arguments initialise its `struct arguments`.
 *
 * The entry point is the fast path. It looks for a plan in the cache and runs it, or calls the host
 * directly if the plan says so or the call needs none. All other calls go to serve_NAME(), the slow
 * path. The two are separate functions because serve() takes the address of the arguments, while on
 * the fast path they can stay in registers. */
#define FORM(entry, name, to_host, parameters, names, ...)                                        \
    static int our_##name parameters;                                                             \
    NEVER_INLINE int serve_##name(BARE parameters, bool was_found, const void *site)              \
    {                                                                                             \
        const struct arguments given = {__VA_ARGS__, .comm = comm, .site = site};                 \
        struct serve_result result;                                                               \
        return serve(&given, was_found, &result) ? result.error                                   \
                                                 : handed_over(&given, &result, to_host names);   \
    }                                                                                             \
    entry(name, parameters, names)                                                                \
    {                                                                                             \
        const struct arguments given = {__VA_ARGS__, .comm = comm};                               \
        struct communicator *on = communicator_for(communicator_find(comm), given.collective);    \
        struct plan *plan =                                                                       \
            on && given.form != PERSISTENT ? cache_find(&on->plans, &given, false) : NULL;        \
        if (UNLIKELY(plan ? !plan_admit(plan, &given) : !passes_through(on, &given)))             \
            return serve_##name(BARE names, plan, __builtin_return_address(0));                   \
        if (UNLIKELY(!plan || plan->runner == RUN_HOST)) {                                        \
            enter_host(plan, &given);                                                             \
            return status_leave_host(given.form, to_host names);                                  \
        }                                                                                         \
        if (given.form == BLOCKING)                                                               \
            return plan->run_blocking(plan, given.send.buffer, (void *)given.receive.buffer,      \
                                      __builtin_return_address(0));                               \
        return serve_nonblocking(plan, &(struct arguments){__VA_ARGS__, .comm = comm,             \
                                                           .site = __builtin_return_address(0)}); \
    }

#define PERSISTENT_PARAMETERS(parameters) (BARE parameters, MPI_Info info, MPI_Request * request)
#define PERSISTENT_NAMES(names) (BARE names, info, request)

/* Defines the blocking, nonblocking and persistent function: `name`, `iname` and `pname`. */
#define THREE_FORMS(entry, name, iname, pname, to_host, to_ihost, parameters, names, ...)         \
    FORM(entry, name, to_host, parameters, names, __VA_ARGS__)                                    \
    FORM(entry, iname, to_ihost, (BARE parameters, MPI_Request * request), (BARE names, request), \
         __VA_ARGS__, .form = NONBLOCKING, .request = request)                                    \
    FORM(entry, pname, HOST_VERSION_OF(pname), PERSISTENT_PARAMETERS(parameters),                 \
         PERSISTENT_NAMES(names), __VA_ARGS__, .form = PERSISTENT, .request = request)

#ifdef OPEN_MPI
/* Open MPI 4.1 has the persistent collectives under the names MPIX_*_init. */
#define OLD_NAME(name, names) \
    ENTRY_POINTS(MPIX_##name##_init, our_##name##_init, PERSISTENT_NAMES(names))
#else
#define OLD_NAME(name, names)
#endif

#define INT_COUNT_FORMS(name, iname, parameters, names, ...)                               \
    THREE_FORMS(ENTRY, name, iname, name##_init, host.name, host.iname, parameters, names, \
                __VA_ARGS__)                                                               \
    OLD_NAME(name, names)

#define LARGE_COUNT_FORMS(name, iname, parameters, names, ...)                                 \
    THREE_FORMS(OPTIONAL_ENTRY, name##_c, iname##_c, name##_init_c, HOST_VERSION_OF(name##_c), \
                HOST_VERSION_OF(iname##_c), parameters, names, __VA_ARGS__, .large_count = true)

/* Defines all six functions of a collective. `parameters` is a macro that takes the types of a
 * count and of a displacement, and gives the parameter list of the blocking form. `names` lists the
 * names of those parameters. */
#define COLLECTIVE(name, iname, parameters, names, ...)                    \
    INT_COUNT_FORMS(name, iname, parameters(int, int), names, __VA_ARGS__) \
    LARGE_COUNT_FORMS(name, iname, parameters(MPI_Count, MPI_Aint), names, __VA_ARGS__)

// clang-format off
/* Building blocks, of three kinds: SEND declares parameters, SENT lists their names, and SENDS
 * stores them in a `struct arguments`. RECEIVE, RECEIVED and RECEIVES do that for the other
 * side. */
#define SEND(Count)               const void *from, Count from_count, MPI_Datatype from_type
#define RECEIVE(Count)            void *to, Count to_count, MPI_Datatype to_type
#define SEND_LIST(Count, Displ) \
    const void *from, const Count from_counts[], const Displ from_displs[]
#define RECEIVE_LIST(Count, Displ) void *to, const Count to_counts[], const Displ to_displs[]
#define SENT            from, from_count, from_type
#define RECEIVED        to, to_count, to_type
#define SENT_LIST       from, from_counts, from_displs, from_type
#define RECEIVED_LIST   to, to_counts, to_displs, to_type
#define SENDS           .send = {SENT}
#define RECEIVES        .receive = {RECEIVED}
#define SENDS_LIST      .send = {from, 0, from_type, from_counts, from_displs}
#define RECEIVES_LIST   .receive = {to, 0, to_type, to_counts, to_displs}
#define SENDS_TYPED \
    .send = {from, .counts = from_counts, .displacements = from_displs, .types = from_type}
#define RECEIVES_TYPED \
    .receive = {to, .counts = to_counts, .displacements = to_displs, .types = to_type}
#define REDUCES         .send = {from, count, type}, .receive = {to, count, type}, .op = &op

INT_COUNT_FORMS(Barrier, Ibarrier, (MPI_Comm comm), (comm), .collective = BARRIER)

#define BROADCASTING(Count, Displ) (RECEIVE(Count), int root, MPI_Comm comm)
COLLECTIVE(Bcast, Ibcast, BROADCASTING, (RECEIVED, root, comm),
           .collective = BCAST, RECEIVES, .root = root)

#define EVERYBODY(Count, Displ) (SEND(Count), RECEIVE(Count), MPI_Comm comm)
COLLECTIVE(Allgather, Iallgather, EVERYBODY, (SENT, RECEIVED, comm),
           .collective = ALLGATHER, SENDS, RECEIVES)
COLLECTIVE(Alltoall, Ialltoall, EVERYBODY, (SENT, RECEIVED, comm),
           .collective = ALLTOALL, SENDS, RECEIVES)

#define ROOTED(Count, Displ) (SEND(Count), RECEIVE(Count), int root, MPI_Comm comm)
COLLECTIVE(Gather, Igather, ROOTED, (SENT, RECEIVED, root, comm),
           .collective = GATHER, SENDS, RECEIVES, .root = root)
COLLECTIVE(Scatter, Iscatter, ROOTED, (SENT, RECEIVED, root, comm),
           .collective = SCATTER, SENDS, RECEIVES, .root = root)

#define SHARING_LIST(Count, Displ) \
    (SEND(Count), RECEIVE_LIST(Count, Displ), MPI_Datatype to_type, MPI_Comm comm)
COLLECTIVE(Allgatherv, Iallgatherv, SHARING_LIST, (SENT, RECEIVED_LIST, comm),
           .collective = ALLGATHERV, SENDS, RECEIVES_LIST)

#define GATHERING_LIST(Count, Displ) \
    (SEND(Count), RECEIVE_LIST(Count, Displ), MPI_Datatype to_type, int root, MPI_Comm comm)
COLLECTIVE(Gatherv, Igatherv, GATHERING_LIST, (SENT, RECEIVED_LIST, root, comm),
           .collective = GATHERV, SENDS, RECEIVES_LIST, .root = root)

#define SCATTERING_LIST(Count, Displ) \
    (SEND_LIST(Count, Displ), MPI_Datatype from_type, RECEIVE(Count), int root, MPI_Comm comm)
COLLECTIVE(Scatterv, Iscatterv, SCATTERING_LIST, (SENT_LIST, RECEIVED, root, comm),
           .collective = SCATTERV, SENDS_LIST, RECEIVES, .root = root)

#define TWO_LISTS(Count, Displ) \
    (SEND_LIST(Count, Displ), MPI_Datatype from_type, \
     RECEIVE_LIST(Count, Displ), MPI_Datatype to_type, MPI_Comm comm)
COLLECTIVE(Alltoallv, Ialltoallv, TWO_LISTS, (SENT_LIST, RECEIVED_LIST, comm),
           .collective = ALLTOALLV, SENDS_LIST, RECEIVES_LIST)

#define TYPED_LISTS(Count, Displ) \
    (SEND_LIST(Count, Displ), const MPI_Datatype from_type[], \
     RECEIVE_LIST(Count, Displ), const MPI_Datatype to_type[], MPI_Comm comm)
COLLECTIVE(Alltoallw, Ialltoallw, TYPED_LISTS, (SENT_LIST, RECEIVED_LIST, comm),
           .collective = ALLTOALLW, SENDS_TYPED, RECEIVES_TYPED)

COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, EVERYBODY, (SENT, RECEIVED, comm),
           .collective = NEIGHBOR_ALLGATHER, SENDS, RECEIVES)
COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, EVERYBODY, (SENT, RECEIVED, comm),
           .collective = NEIGHBOR_ALLTOALL, SENDS, RECEIVES)
COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, SHARING_LIST, (SENT, RECEIVED_LIST, comm),
           .collective = NEIGHBOR_ALLGATHERV, SENDS, RECEIVES_LIST)
COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, TWO_LISTS, (SENT_LIST, RECEIVED_LIST, comm),
           .collective = NEIGHBOR_ALLTOALLV, SENDS_LIST, RECEIVES_LIST)

#define TYPED_EDGES(Count, Displ) TYPED_LISTS(Count, MPI_Aint)
COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, TYPED_EDGES, (SENT_LIST, RECEIVED_LIST, comm),
           .collective = NEIGHBOR_ALLTOALLW, SENDS_TYPED, RECEIVES_TYPED)

#define REDUCING(Count, Displ) \
    (const void *from, void *to, Count count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
#define REDUCED (from, to, count, type, op, comm)
COLLECTIVE(Allreduce, Iallreduce, REDUCING, REDUCED, .collective = ALLREDUCE, REDUCES)
COLLECTIVE(Scan, Iscan, REDUCING, REDUCED, .collective = SCAN, REDUCES)
COLLECTIVE(Exscan, Iexscan, REDUCING, REDUCED, .collective = EXSCAN, REDUCES)
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, REDUCING, REDUCED,
           .collective = REDUCE_SCATTER_BLOCK, REDUCES)

#define REDUCING_TO_ROOT(Count, Displ) \
    (const void *from, void *to, Count count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm)
COLLECTIVE(Reduce, Ireduce, REDUCING_TO_ROOT, (from, to, count, type, op, root, comm),
           .collective = REDUCE, REDUCES, .root = root)

#define REDUCING_LIST(Count, Displ) \
    (const void *from, void *to, const Count counts[], MPI_Datatype type, MPI_Op op, MPI_Comm comm)
COLLECTIVE(Reduce_scatter, Ireduce_scatter, REDUCING_LIST, (from, to, counts, type, op, comm),
           .collective = REDUCE_SCATTER,
           .send = {from, 0, type, counts}, .receive = {to, 0, type}, .op = &op)
// clang-format on
