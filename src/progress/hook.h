/* A callback in Open MPI's progress loop, which advances our tasks while the program is blocked in
 * the host.
 *
 * MPICH's MPIX_Async_start is no such hook. It does not run while a rank waits in a one-sided call
 * or in MPI_Finalize, and no rank can know that another will. */
#ifndef CHOIR_PROGRESS_HOOK_H
#define CHOIR_PROGRESS_HOOK_H

#include <stdbool.h>

/* Whether this host has a hook. Call it before the others. */
bool hook_find(void);

/* Has the hook, if there is one, answer other ranks' questions from now on. */
void hook_listen(void);

/* At the end of the job: the hook does nothing any more. */
void hook_stop(void);

/* Has it advance tasks from now on. The caller holds the progress lock. */
void hook_drive(void);

/* Where ranks outnumber cores, Open MPI gives the core away in each test that finds nothing. Sets
 * whether it does, and returns whether it did. */
bool hook_let_host_yield(bool yields);

#endif
