/* Communicators become ours where they are made: a first use could not wait for the ranks to agree,
 * and threads make first uses in any order. */
#ifndef CHOIR_MPI_CONSTRUCTORS_H
#define CHOIR_MPI_CONSTRUCTORS_H

#include "host/host.h"

/* Collective over `comm`, whose ranks are all in our world. They greet each other over `over`:
 * `comm` itself, or one with the same ranks in the same order. A failure goes to its handler. */
int adopt_communicator(MPI_Comm comm, MPI_Comm over);

/* communicator_create() with the rank, size and topology of `comm`, and what that has learnt. */
struct communicator *communicator_like(MPI_Comm comm);

#endif
