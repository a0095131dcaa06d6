/* Copies from another rank's private memory, for offers (single_copy.h) and overflows (overflow.c).
 * The owner stays in its call until all of those have been read.
 *
 * The kernel makes the copy if it will. It may refuse at any time, for instance a buffer that maps
 * a device. The reader then names what it wants in its channel, and the owner passes that through
 * its region's relay buffer. There is one such buffer for all of a rank's teams. That cannot
 * deadlock: it is filled only for a reader who has asked, and so needs nobody else to empty it. */
#ifndef CHOIR_SHM_FETCH_H
#define CHOIR_SHM_FETCH_H

#include "shm/team.h"

static inline bool fetch_uses_kernel(const struct node *node)
{
    return node->single_copy &&
           !atomic_load_explicit(&node->regions->refused, memory_order_relaxed);
}

/* Returns how many of the bytes have come. While that is 0, repeat the same call. It fails the team
 * if the owner's call has failed. */
size_t fetch(struct team *team, int owner, char *to, const char *from, size_t bytes);

/* For an owner: passes on what a reader wants, if the relay buffer is free. */
void fetch_serve(struct team *team);

/* The team's call is over or has failed, so other teams may have the relay buffer. */
void fetch_stop_serving(struct team *team);

#endif
