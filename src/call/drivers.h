/* What advances our tasks while the program is blocked in the host or computing: a callback in the
 * host's own progress loop, where it has one, and a thread, where the user asked for one. */
#ifndef CHOIR_CALL_DRIVERS_H
#define CHOIR_CALL_DRIVERS_H

#include <stdbool.h>

/* Whether this host has a hook. Call it before the others. */
bool drivers_find_hook(void);

/* Whether it still runs while MPI_Finalize calls the program's attribute callbacks. Only Open MPI's
 * does, and every version has it, so all ranks get the same answer. */
bool drivers_hook_outlasts_finalize(void);

bool drivers_start_thread(void);
void drivers_stop_thread(void);
bool drivers_have_thread(void);

/* There are tasks again. The caller holds the progress lock. */
void drivers_wake(void);

#endif
