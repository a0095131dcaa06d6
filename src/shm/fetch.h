/* Copies from another rank's private memory, for single-copy posts (single_copy.h) and overflows
 * (overflow.c). The memory's owner stays in its call until all of those have been read.
 *
 * The kernel makes the copy if it can. It may refuse at any time, for instance for a buffer that
 * maps a device. The reader then writes a request into its own channel, and the owner copies the
 * data into its region's relay buffer, from which the reader takes it. So a fetch never needs the
 * host.
 *
 * All of a rank's teams share its one relay buffer. That cannot deadlock: the buffer is filled only
 * for a reader that has asked, and that reader needs nobody else in order to empty it. */
#ifndef CHOIR_SHM_FETCH_H
#define CHOIR_SHM_FETCH_H

#include "shm/team.h"

/* Returns whether fetches go through the kernel. One refusal ends that for the whole node. */
static inline bool fetch_uses_kernel(const struct node *node)
{
    /* Relaxed: the flag publishes no data, and it is read again on every try. */
    return node->single_copy &&
           !atomic_load_explicit(&node->regions->refused, memory_order_relaxed);
}

/* Copies up to `bytes` from `from` in `owner`'s memory, and returns how many it has copied. While
 * that is 0, repeat the call with the same arguments. If the owner's call has failed, this rank's
 * call fails too. */
size_t fetch(struct team *team, int owner, char *to, const char *from, size_t bytes);

/* Answers one reader's request for this rank's memory, if the relay buffer is free. */
void fetch_serve(struct team *team);

/* Lets other teams have the relay buffer. Call it when the team's call is over or has failed. */
void fetch_stop_serving(struct team *team);

#endif
