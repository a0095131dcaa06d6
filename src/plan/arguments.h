/* The arguments of a collective call, unchecked, as the program passed them. One structure serves
 * all collectives and call forms, with int counts or large ones. */
#ifndef CHOIR_PLAN_ARGUMENTS_H
#define CHOIR_PLAN_ARGUMENTS_H

#include "collective/collective.h"
#include "host/host.h"
#include "select/select.h"

/* The send arguments or the receive arguments of a call. A bcast has only `receive`. */
struct side {
    const void *buffer;
    MPI_Count count;
    MPI_Datatype type;
    /* The lists of a v or w call, else NULL. Read them with side_count() and side_displacement(),
     * since their element type depends on the call. */
    const void *counts, *displacements;
    const MPI_Datatype *types; /* of a w call, else NULL */
};

struct communicator;

struct arguments {
    enum collective collective;
    enum form form;
    bool large_count; /* a _c call, whose lists hold MPI_Count and MPI_Aint */
    /* choir makes the call for its own purposes. The report does not count it, and no forced
     * algorithm or tuning rule applies. */
    bool internal;
    /* The call is made up by choir_explain(). Choosing for it must not communicate or change any
     * state. */
    bool is_dry_run;
    struct side send, receive;
    /* Points at the entry point's parameter, so that serve() can replace the operation by one of
     * choir's before the host gets the call. */
    MPI_Op *op;
    int root;
    MPI_Comm comm;
    struct communicator *on; /* if set, it is used instead of looking up `comm` */
    MPI_Request *request;
    const void *site; /* the call's return address, for the report */
};

ALWAYS_INLINE MPI_Count side_count(const struct arguments *given, const struct side *side, int rank)
{
    return given->large_count ? ((const MPI_Count *)side->counts)[rank]
                              : ((const int *)side->counts)[rank];
}

/* MPI_Neighbor_alltoallw has displacements of type MPI_Aint even with int counts. */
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
