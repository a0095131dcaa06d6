/* The one thread that advances a rank's tasks while the program is elsewhere.
 *
 * By default it never calls the host, so it works at any thread level. It does only what is in
 * shared memory, and only from when a waiting peer has called it (shm/waking.h) until the program
 * comes back. With CHOIR_PROGRESS=thread it `calls_host`, and does all tasks without being asked.
 */
#ifndef CHOIR_PROGRESS_HELPER_H
#define CHOIR_PROGRESS_HELPER_H

#include <stdbool.h>

/* Only the first call tries. Returns whether one runs. After start-up, the caller holds the
 * progress lock. */
bool helper_start(bool calls_host);
void helper_stop(void);

bool helper_calls_host(void);

/* There is a new task. The caller holds the progress lock. */
void helper_note_task(void);

/* For a program that has found the progress lock held. If a helper that does not call the host has
 * it, sends that off duty and returns true once it has gone. */
bool helper_relieve(void);

#endif
