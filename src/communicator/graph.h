/* A communicator's process topology, for the neighbourhood collectives.
 *
 * Programs skip these calls on ranks that have no neighbours. So if a graph has such ranks, the
 * others get an inner communicator, with its own context, on which choir runs the neighbourhood
 * collectives. Then neither such a call nor the making of a persistent one involves a rank without
 * neighbours. */
#ifndef CHOIR_COMMUNICATOR_GRAPH_H
#define CHOIR_COMMUNICATOR_GRAPH_H

#include "communicator/context.h"

struct communicator;

/* A zeroed graph stands for a communicator without a topology. */
struct graph {
    struct neighbourhood *neighbourhood; /* this rank's edges; NULL if `inner` has them */
    int degree, repeats;                 /* the highest in any `struct neighbourhood` */
    enum {
        GRAPH_WHOLE,   /* every rank has a neighbour, or none has */
        GRAPH_PARTIAL, /* only some have, and the host gets the calls */
        GRAPH_SERVED,  /* only some have, and those have an inner communicator */
        GRAPH_INNER    /* this is such an inner communicator */
    } state;
    struct communicator *inner; /* NULL on a rank without neighbours */
};

/* Asks the host for this rank's neighbours. Sets `*neighbourhood` to NULL if the communicator has
 * no topology. Returns false if memory runs out. */
bool graph_read(MPI_Comm comm, int rank, int size, struct neighbourhood **neighbourhood);

/* Gives the neighbourhood, which may be NULL, to the communicator, and puts its degree into this
 * rank's endpoint. Call it before the endpoints are gathered. */
void graph_attach(struct communicator *communicator, struct neighbourhood *neighbourhood);

/* Works out the graph's degree and state from the gathered endpoints. Call it before the
 * communicator's context is opened, which frees them. */
void graph_survey(struct communicator *communicator);

/* Makes the inner communicator, if the graph needs one. This is collective, on a communicator that
 * is open. Returns an MPI error code. */
int graph_connect(struct communicator *communicator);

#endif
