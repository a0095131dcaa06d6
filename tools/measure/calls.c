/* Calls all 22 collectives in their three forms, by expanding one table of their argument lists. */
#include "measure/calls.h"

#include "measure/load.h"

/* Each pair of macros gives the arguments that come before the communicator, and their types.
 * `a` is the struct arguments, and `c` the struct burst_call. */
// clang-format off
#define NONE_ARGUMENTS
#define NONE_TYPES
#define BCAST_ARGUMENTS c->output, a->count, a->type, c->root,
#define BCAST_TYPES void *, int, MPI_Datatype, int,
#define BLOCKS_ARGUMENTS c->input, a->count, a->type, c->output, a->count, a->type,
#define BLOCKS_TYPES const void *, int, MPI_Datatype, void *, int, MPI_Datatype,
#define ROOTED_ARGUMENTS BLOCKS_ARGUMENTS c->root,
#define ROOTED_TYPES BLOCKS_TYPES int,
#define LIST_OUT_ARGUMENTS c->input, a->count, a->type, c->output, a->counts, a->offsets, a->type,
#define LIST_OUT_TYPES const void *, int, MPI_Datatype, void *, const int *, const int *, MPI_Datatype,
#define GATHERV_ARGUMENTS LIST_OUT_ARGUMENTS c->root,
#define GATHERV_TYPES LIST_OUT_TYPES int,
#define SCATTERV_ARGUMENTS \
    c->input, a->counts, a->offsets, a->type, c->output, a->count, a->type, c->root,
#define SCATTERV_TYPES \
    const void *, const int *, const int *, MPI_Datatype, void *, int, MPI_Datatype, int,
#define LISTS_ARGUMENTS \
    c->input, a->input_counts, a->offsets, a->type, c->output, a->counts, a->offsets, a->type,
#define LISTS_TYPES const void *, const int *, const int *, MPI_Datatype, \
    void *, const int *, const int *, MPI_Datatype,
#define TYPED_ARGUMENTS \
    c->input, a->input_counts, a->offsets, a->types, c->output, a->counts, a->offsets, a->types,
#define TYPED_TYPES const void *, const int *, const int *, const MPI_Datatype *, \
    void *, const int *, const int *, const MPI_Datatype *,
#define EDGES_ARGUMENTS \
    c->input, a->counts, a->wide_offsets, a->types, c->output, a->counts, a->wide_offsets, a->types,
#define EDGES_TYPES const void *, const int *, const MPI_Aint *, const MPI_Datatype *, \
    void *, const int *, const MPI_Aint *, const MPI_Datatype *,
#define SUM_ARGUMENTS c->input, c->output, a->count, a->type, a->op,
#define SUM_TYPES const void *, void *, int, MPI_Datatype, MPI_Op,
#define REDUCE_ARGUMENTS SUM_ARGUMENTS c->root,
#define REDUCE_TYPES SUM_TYPES int,
#define SUMS_ARGUMENTS c->input, c->output, a->counts, a->type, a->op,
#define SUMS_TYPES const void *, void *, const int *, MPI_Datatype, MPI_Op,

#define CALLS(X) \
    X(BARRIER, Barrier, Ibarrier, NONE) \
    X(BCAST, Bcast, Ibcast, BCAST) \
    X(ALLGATHER, Allgather, Iallgather, BLOCKS) \
    X(ALLGATHERV, Allgatherv, Iallgatherv, LIST_OUT) \
    X(GATHER, Gather, Igather, ROOTED) \
    X(GATHERV, Gatherv, Igatherv, GATHERV) \
    X(SCATTER, Scatter, Iscatter, ROOTED) \
    X(SCATTERV, Scatterv, Iscatterv, SCATTERV) \
    X(ALLTOALL, Alltoall, Ialltoall, BLOCKS) \
    X(ALLTOALLV, Alltoallv, Ialltoallv, LISTS) \
    X(ALLTOALLW, Alltoallw, Ialltoallw, TYPED) \
    X(ALLREDUCE, Allreduce, Iallreduce, SUM) \
    X(REDUCE, Reduce, Ireduce, REDUCE) \
    X(REDUCE_SCATTER, Reduce_scatter, Ireduce_scatter, SUMS) \
    X(REDUCE_SCATTER_BLOCK, Reduce_scatter_block, Ireduce_scatter_block, SUM) \
    X(SCAN, Scan, Iscan, SUM) \
    X(EXSCAN, Exscan, Iexscan, SUM) \
    X(NEIGHBOR_ALLGATHER, Neighbor_allgather, Ineighbor_allgather, BLOCKS) \
    X(NEIGHBOR_ALLGATHERV, Neighbor_allgatherv, Ineighbor_allgatherv, LIST_OUT) \
    X(NEIGHBOR_ALLTOALL, Neighbor_alltoall, Ineighbor_alltoall, BLOCKS) \
    X(NEIGHBOR_ALLTOALLV, Neighbor_alltoallv, Ineighbor_alltoallv, LISTS) \
    X(NEIGHBOR_ALLTOALLW, Neighbor_alltoallw, Ineighbor_alltoallw, EDGES)
// clang-format on

/* Errors are fatal on these communicators, so no return code needs to be checked. */
void calls_blocking(const struct arguments *a, const struct burst_call *calls, int count)
{
    for (const struct burst_call *c = calls; c < calls + count; c++)
        switch (a->collective) {
#define X(collective, blocking, nonblocking, list)   \
    case collective:                                 \
        a->side->blocking(list##_ARGUMENTS a->comm); \
        break;
            CALLS(X)
#undef X
        case COLLECTIVES:
            break;
        }
}

void calls_start(const struct arguments *a, const struct burst_call *c, MPI_Request *request)
{
    switch (a->collective) {
#define X(collective, blocking, nonblocking, list)               \
    case collective:                                             \
        a->side->nonblocking(list##_ARGUMENTS a->comm, request); \
        break;
        CALLS(X)
#undef X
    case COLLECTIVES:
        break;
    }
}

void calls_nonblocking(const struct arguments *a, const struct burst_call *calls, int count)
{
    for (const struct burst_call *c = calls; c < calls + count; c++) {
        MPI_Request request;
        calls_start(a, c, &request);
        a->side->Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void *persistent_function(const struct host *side, enum collective collective)
{
    static const char *const names[] = {
#define X(collective, blocking, nonblocking, list) [collective] = #blocking,
        CALLS(X)
#undef X
    };
    return load_persistent(side, names[collective]);
}

bool calls_have_persistent(const struct host *side, enum collective collective)
{
    return persistent_function(side, collective) != NULL;
}

void calls_init(const struct arguments *a, const struct burst_call *c, MPI_Request *request)
{
    void *function = persistent_function(a->side, a->collective);
    switch (a->collective) {
#define X(collective, blocking, nonblocking, list)                           \
    case collective:                                                         \
        ((int (*)(list##_TYPES MPI_Comm, MPI_Info, MPI_Request *))function)( \
            list##_ARGUMENTS a->comm, MPI_INFO_NULL, request);               \
        break;
        CALLS(X)
#undef X
    case COLLECTIVES:
        break;
    }
}
