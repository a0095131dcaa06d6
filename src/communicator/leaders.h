/* Host communicators of node leaders, for `offload`. All communicators with the same leaders share
 * one, and a process makes only a few, since a host may have no more than 2,000 in all. */
#ifndef CHOIR_COMMUNICATOR_LEADERS_H
#define CHOIR_COMMUNICATOR_LEADERS_H

#include "communicator/communicator.h"

/* Collective, blocking, and for one thread at a time: sets `offload` alike on all ranks. */
int leaders_agree(struct communicator *communicator, bool was_asked_for);

/* From a process's first MPI_Comm_idup on, unless the user has asked for `offload`. Open MPI makes
 * a new communicator wait for such a call, which other ranks may start only later. */
void leaders_make_no_more(void);

#endif
