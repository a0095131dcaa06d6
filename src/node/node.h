/* This rank's view of the memory that it shares with its node. Nothing under node/ knows MPI, so
 * tests can play hundreds of ranks in one process. */
#ifndef CHOIR_NODE_NODE_H
#define CHOIR_NODE_NODE_H

#include "base/lock.h"
#include "node/region.h"

struct lane;
struct mail;

/* Room for a request of the host's, whatever its type. */
typedef union {
    int number;
    void *pointer;
} receipt;

/* The host's messages, for a sender that has no room in shared memory. Each returns 0 or an error
 * code. `peer` is a world rank. */
struct courier {
    int (*send)(const void *data, size_t bytes, int peer, int tag, receipt *held);
    int (*receive)(void *data, size_t bytes, int peer, int tag, receipt *held);
    int (*test)(receipt *held, bool *done);
};

/* Who may still read one of this rank's chunks. */
struct loan {
    struct lane *lane; /* NULL if the chunk is free or in the mail */
    uint64_t position;
    int readers;
};

struct node {
    struct region *regions; /* by seat: a rank's number on the node */
    int seat;
    const struct courier *courier;
    /* These three are the same on all ranks of the node. */
    bool single_copy;      /* every rank of the node may read the others' memory */
    bool crowded;          /* the ranks outnumber their cores */
    size_t cache_per_rank; /* bytes of last-level cache */

    struct lock lock; /* for all that follows */
    struct loan loans[CHUNKS];
    unsigned next_small, next_large;
    int *roaming, roaming_count; /* a stack of places, with room for all the node's */
    bool channel_taken[CHANNELS];
    struct lane *closed; /* lanes whose last posts may still be unread */
    uint64_t cells_read;
    struct mail *arrived, *last_arrived, *unused_mail;
};

/* Readies a zeroed view of `regions`, for one of so many seats. False without memory. */
bool node_open(struct node *node, struct region *regions, int seat, int seats);

static inline struct region *node_region(const struct node *node)
{
    return &node->regions[node->seat];
}

#endif
