/* This rank's view of the memory that it shares with its node. Nothing under shm/ knows MPI, so
 * tests can play hundreds of ranks in one process. */
#ifndef CHOIR_SHM_NODE_H
#define CHOIR_SHM_NODE_H

#include "base/lock.h"
#include "shm/region.h"

struct team;

/* Who may still read one of this rank's chunks. */
struct loan {
    struct team *team; /* NULL if the chunk is free */
    uint64_t position;
    int readers;
};

struct node {
    struct region *regions; /* by local_rank: a rank's number on the node */
    int local_rank;
    /* These three are the same on all ranks of the node. */
    bool single_copy;         /* every rank of the node may read the others' memory */
    bool oversubscribed;      /* the ranks outnumber their cores */
    size_t cache_per_rank;    /* bytes of last-level cache */
    _Atomic uint64_t *mapped; /* by region: a bit for each long chunk that this rank has mapped */
    struct team *_Atomic relay_holder; /* see fetch.h */

    struct lock lock; /* for all that follows */
    struct loan loans[CELLS];
    unsigned next_small, next_large;
    int *migrating, migrating_count; /* a stack of places, with room for all the node's */
    bool channel_taken[CHANNELS];
    struct team *closed; /* teams whose last posts may still be unread */
};

/* Readies a zeroed view of `regions`, for one of so many ranks. False without memory. */
bool node_open(struct node *node, struct region *regions, int local_rank, int local_size);

static inline struct region *node_region(const struct node *node)
{
    return &node->regions[node->local_rank];
}

#endif
