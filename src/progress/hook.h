/* The hook: callbacks in Open MPI's progress loop, which advance choir's tasks and answer other
 * ranks' queries while the program is blocked in the host. On other hosts these functions do
 * nothing.
 *
 * MPICH's MPIX_Async_start cannot serve as a hook. Its callbacks do not run while a rank waits in a
 * one-sided call or in MPI_Finalize, and a rank cannot know that another will wait there. */
#ifndef CHOIR_PROGRESS_HOOK_H
#define CHOIR_PROGRESS_HOOK_H

#include <stdbool.h>

/* Looks up Open MPI's functions, and returns whether the host has them. Call it before the other
 * functions here. */
bool hook_find(void);

/* Registers the callback that answers other ranks' queries (diagnosis/query.h). */
void hook_listen(void);

/* Stops answering queries, at the end of the job. */
void hook_stop(void);

/* Registers the callback that advances tasks, unless that has been done. The caller holds the
 * progress lock. */
void hook_drive(void);

/* Where ranks outnumber cores, Open MPI yields the core in each test that finds nothing. Sets
 * whether it does so, and returns the previous setting (false on other hosts). */
bool hook_let_host_yield(bool yields);

#endif
