/* A membership says which world ranks a communicator has, and on which nodes and caches they run.
 * All communicators with the same ranks in the same order share one, so a duplicate takes no memory
 * that grows with the job. Any thread may call these functions. */
#ifndef CHOIR_COMMUNICATOR_MEMBERSHIP_H
#define CHOIR_COMMUNICATOR_MEMBERSHIP_H

#include "topology/cache_tree.h"
#include "topology/layout.h"

#include <stdint.h>

struct membership {
    struct membership *next; /* in its bucket of the hash table */
    uint64_t digest;         /* a hash of `peers` */
    int holders;
    struct layout *layout;
    struct cache_tree *tree; /* of the members on this node, if more than TREE_FAN; else NULL */
    int size;
    int peers[]; /* world ranks, this rank's among them */
};

/* Allocates a membership of `size` ranks. The caller fills in `peers`, and passes it to
 * membership_share(). Returns NULL if memory runs out. */
struct membership *membership_allocate(int size);

/* Takes ownership of `filled`, and returns the shared membership with the same ranks, which may be
 * another. The caller must release that. Returns NULL if memory runs out. */
struct membership *membership_share(struct membership *filled);

void membership_release(struct membership *membership);

#endif
