/* Makes a trial's MPI call: any collective that needs no graph, in any form, with or without large
 * counts. */
#include "harness/trial.h"

#define IN_FORM(blocking, nonblocking, persistent, ...)        \
    (form == BLOCKING      ? blocking(__VA_ARGS__)             \
     : form == NONBLOCKING ? nonblocking(__VA_ARGS__, request) \
                           : persistent(__VA_ARGS__, MPI_INFO_NULL, request))
#define USUAL(Name, name, ...) IN_FORM(MPI_##Name, MPI_I##name, PERSISTENT_CALL(Name), __VA_ARGS__)
#define LARGE(Name, name, ...) \
    IN_FORM(MPI_##Name##_c, MPI_I##name##_c, MPI_##Name##_init_c, __VA_ARGS__)

#define ONE(side) side->buffer, side->count, side->type
#define MANY(side, counts, places) side->buffer, side->counts, side->places, side->type
#define OWN(side, counts, places) side->buffer, side->counts, side->places, side->types

// clang-format off
#define DISPATCH(CALL, counts, places)                                                             \
    switch (trial->spec.collective) {                                                              \
    case BCAST: return CALL(Bcast, bcast, ONE(r), root, comm);                                     \
    case ALLGATHER: return CALL(Allgather, allgather, ONE(s), ONE(r), comm);                       \
    case ALLGATHERV: return CALL(Allgatherv, allgatherv, ONE(s), MANY(r, counts, places), comm);   \
    case GATHER: return CALL(Gather, gather, ONE(s), ONE(r), root, comm);                          \
    case GATHERV: return CALL(Gatherv, gatherv, ONE(s), MANY(r, counts, places), root, comm);      \
    case SCATTER: return CALL(Scatter, scatter, ONE(s), ONE(r), root, comm);                       \
    case SCATTERV: return CALL(Scatterv, scatterv, MANY(s, counts, places), ONE(r), root, comm);   \
    case ALLTOALL: return CALL(Alltoall, alltoall, ONE(s), ONE(r), comm);                          \
    case ALLTOALLV:                                                                                \
        return CALL(Alltoallv, alltoallv, MANY(s, counts, places), MANY(r, counts, places), comm); \
    case ALLTOALLW:                                                                                \
        return CALL(Alltoallw, alltoallw, OWN(s, counts, places), OWN(r, counts, places), comm);   \
    case ALLREDUCE: return CALL(Allreduce, allreduce, s->buffer, ONE(r), op, comm);                \
    case REDUCE: return CALL(Reduce, reduce, s->buffer, ONE(r), op, root, comm);                   \
    case REDUCE_SCATTER:                                                                           \
        return CALL(Reduce_scatter, reduce_scatter, s->buffer, r->buffer, r->counts, r->type, op,  \
                    comm);                                                                         \
    case REDUCE_SCATTER_BLOCK:                                                                     \
        return CALL(Reduce_scatter_block, reduce_scatter_block, s->buffer, ONE(r), op, comm);      \
    case SCAN: return CALL(Scan, scan, s->buffer, ONE(r), op, comm);                               \
    case EXSCAN: return CALL(Exscan, exscan, s->buffer, ONE(r), op, comm);                         \
    default: return USUAL(Barrier, barrier, comm);                                                 \
    }
// clang-format on

int trial_invoke(struct trial *trial, const struct side_arguments *send,
                 const struct side_arguments *receive)
{
    const struct side_arguments *s = send, *r = receive;
    enum form form = trial->spec.form;
    int root = trial->spec.root;
    MPI_Comm comm = trial->spec.comm;
    MPI_Op op = trial->operation;
    MPI_Request *request = &trial->request;
#if HAS_LARGE_COUNTS
    if (trial->spec.large)
        DISPATCH(LARGE, large_counts, large_displacements)
#endif
    DISPATCH(USUAL, counts, displacements)
}
