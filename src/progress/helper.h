/* The helper thread, which advances a rank's tasks while the program is outside choir. A process
 * has at most one.
 *
 * By default it never calls the host, so it works at any thread level. It then advances only calls
 * that run in shared memory, and only while it is on duty: from when a waiting peer wakes it
 * (shm/waking.h) until the program returns to its tasks. With CHOIR_PROGRESS=thread it does call
 * the host, and advances all tasks without being asked. */
#ifndef CHOIR_PROGRESS_HELPER_H
#define CHOIR_PROGRESS_HELPER_H

#include <stdbool.h>

/* Starts the thread, and returns whether it is running. Only the first call tries to start it.
 * After start-up, the caller must hold the progress lock. */
bool helper_start(bool calls_host);

/* Ends and joins the thread, if it runs. It cannot be started afterwards. */
void helper_stop(void);

/* Whether the thread is running in the mode of CHOIR_PROGRESS=thread. */
bool helper_calls_host(void);

/* Tells the helper that a task has been added, which wakes it if it calls the host. The caller
 * holds the progress lock. */
void helper_note_task(void);

/* For a thread of the program that has failed to get the progress lock. If a helper that does not
 * call the host holds the lock, this takes it off duty, waits until it has released the lock, and
 * returns true. Otherwise it returns false at once. */
bool helper_send_off_duty(void);

#endif
