/* A communicator's process topology, for the neighbourhood collectives.
 *
 * Programs skip these calls on ranks that have no neighbours. So where there are such ranks, the
 * others get an inner communicator for them, with its own context, and nothing in a call or in the
 * making of a persistent one involves the rest. */
#ifndef CHOIR_COMMUNICATOR_GRAPH_H
#define CHOIR_COMMUNICATOR_GRAPH_H

#include "communicator/context.h"

struct communicator;

/* Starts zeroed, which is no topology. */
struct graph {
    struct neighbourhood *neighbourhood; /* NULL where `inner` has it */
    int degree, repeats;                 /* the most of any rank */
    enum {
        GRAPH_WHOLE,   /* every rank has a neighbour, or none has */
        GRAPH_PARTIAL, /* some have, and the host gets the calls ... */
        GRAPH_SERVED,  /* ... until they have an inner communicator */
        GRAPH_INNER    /* that communicator */
    } state;
    struct communicator *inner;
};

/* Asks the host for this rank's neighbours, if the communicator has a topology. False without
 * memory. */
bool graph_read(MPI_Comm comm, int rank, int size, struct neighbourhood **neighbourhood);

/* Before the communicator's endpoints are gathered. It takes the neighbourhood over. */
void graph_attach(struct communicator *communicator, struct neighbourhood *neighbourhood);

/* After that, and before its context is opened. */
void graph_survey(struct communicator *communicator);

/* Collective, on an open communicator: makes the inner one if it needs that. */
int graph_connect(struct communicator *communicator);

#endif
