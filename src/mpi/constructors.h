/* Sets up choir's state for a new communicator. That happens in the communicator's constructor and
 * not at its first use, because the ranks must exchange data for it: a first use could not always
 * wait for the other ranks, and threads make first uses in any order. */
#ifndef CHOIR_MPI_CONSTRUCTORS_H
#define CHOIR_MPI_CONSTRUCTORS_H

#include "host/host.h"

/* Makes `comm` known to choir. This is collective over `comm`, whose ranks must all be in choir's
 * MPI_COMM_WORLD. They exchange their endpoints on `over`, which is `comm` itself or a communicator
 * with the same ranks in the same order. Returns an MPI error code, after passing any error to the
 * handler of `over`. */
int adopt_communicator(MPI_Comm comm, MPI_Comm over);

/* Calls communicator_create() with the rank and size of `comm`, and gives the result the topology
 * of `comm` and what its learner has settled. Returns NULL if memory runs out. */
struct communicator *communicator_like(MPI_Comm comm);

#endif
