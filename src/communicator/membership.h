/* Which ranks a communicator has, and where they are. All that have the same ranks in the same
 * order share one, so a duplicate costs nothing that grows with the job. */
#ifndef CHOIR_COMMUNICATOR_MEMBERSHIP_H
#define CHOIR_COMMUNICATOR_MEMBERSHIP_H

#include "topology/cache_tree.h"
#include "topology/layout.h"

#include <stdint.h>

struct membership {
    struct membership *next;
    uint64_t digest;
    int holders;
    struct layout *layout;
    struct cache_tree *tree; /* of the members on this node; NULL for few */
    int size;
    int peers[]; /* world ranks, this rank's among them */
};

/* Room for the caller to fill in `peers`. NULL without memory. */
struct membership *membership_allocate(int size);

/* Takes that over, and returns the one to use and release. NULL without memory. */
struct membership *membership_share(struct membership *filled);

void membership_release(struct membership *membership);

#endif
