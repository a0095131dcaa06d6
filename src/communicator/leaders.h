/* Host communicators of node leaders, on which the algorithm `offload` calls the host's collective.
 * All communicators with the same leaders share one. A process makes only a few, since a host may
 * allow no more than 2,000 communicators in all. */
#ifndef CHOIR_COMMUNICATOR_LEADERS_H
#define CHOIR_COMMUNICATOR_LEADERS_H

#include "communicator/communicator.h"

/* Finds or makes the communicator of this communicator's leaders, and sets communicator->offload to
 * the same value on all ranks. `was_asked_for` says that the user has chosen `offload`. This is
 * collective and blocking, and only one thread at a time may call it. Returns an MPI error code. */
int leaders_agree(struct communicator *communicator, bool was_asked_for);

/* Stops this process from making further communicators of leaders, unless the user has asked for
 * `offload`. It is called at each MPI_Comm_idup: Open MPI makes a new communicator wait for a
 * pending MPI_Comm_idup, which other ranks may start only later. */
void leaders_make_no_more(void);

#endif
