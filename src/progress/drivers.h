/* What advances our tasks while the program is blocked in the host or computing: a callback in Open
 * MPI's progress loop, and a thread, where the user asked for one.
 *
 * MPICH's MPIX_Async_start is no such hook. It does not run while a rank waits in a one-sided call
 * or in MPI_Finalize, and no rank can know that another will. */
#ifndef CHOIR_PROGRESS_DRIVERS_H
#define CHOIR_PROGRESS_DRIVERS_H

#include <pthread.h>
#include <stdbool.h>

/* Whether this host has a hook. Call it before the others. */
bool drivers_find_hook(void);

/* Has the hook, if there is one, answer other ranks' questions from now on. */
void drivers_listen(void);

/* At the end of the job: the hook does nothing any more. */
void drivers_stop(void);

bool drivers_start_thread(void);
void drivers_stop_thread(void);
bool drivers_have_thread(void);

/* There are tasks again. The caller holds the progress lock. */
void drivers_wake(void);

/* Starts a thread that takes no signals, which are the program's business. */
bool drivers_spawn(pthread_t *spawned, void *(*body)(void *unused));

#endif
