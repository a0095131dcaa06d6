/* A collective call as the program made it. */
#ifndef CHOIR_PLAN_ARGUMENTS_H
#define CHOIR_PLAN_ARGUMENTS_H

#include "collective/collective.h"
#include "host/host.h"
#include "select/select.h"

/* One of the call's two buffers. A bcast has only `receive`. */
struct side {
    const void *buffer;
    MPI_Count count;
    MPI_Datatype type;
    const void *counts, *displacements; /* of int, or of MPI_Count and MPI_Aint in a `wide` call */
    const MPI_Datatype *types;
};

struct communicator;

struct arguments {
    enum collective collective;
    enum form form;
    bool large_count;
    bool internal;  /* choir's own: not counted, and not subject to forcing or tuning */
    bool only_asks; /* for choir_explain(): a local question that changes nothing */
    struct side send, receive;
    MPI_Op *op; /* replaced where the host needs an operation of ours */
    int root;
    MPI_Comm comm;
    struct communicator *on; /* if set, in place of the one that `comm` names */
    MPI_Request *request;
    const void *site; /* where the call returns to, for the report */
};

ALWAYS_INLINE MPI_Count side_count(const struct arguments *given, const struct side *side, int rank)
{
    return given->large_count ? ((const MPI_Count *)side->counts)[rank]
                              : ((const int *)side->counts)[rank];
}

ALWAYS_INLINE bool has_aint_displacements(const struct arguments *given)
{
    return given->large_count || given->collective == NEIGHBOR_ALLTOALLW;
}

ALWAYS_INLINE MPI_Aint side_displacement(const struct arguments *given, const struct side *side,
                                         int rank)
{
    return has_aint_displacements(given) ? ((const MPI_Aint *)side->displacements)[rank]
                                         : ((const int *)side->displacements)[rank];
}

#endif
