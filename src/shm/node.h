/* This rank's private view of the memory that it shares with its node: where the regions are, and
 * which of its own channels and cells are in use. All of the rank's teams share it, from any
 * thread.
 *
 * Nothing under shm/ knows MPI, so tests can run hundreds of ranks in one process. */
#ifndef CHOIR_SHM_NODE_H
#define CHOIR_SHM_NODE_H

#include "base/lock.h"
#include "shm/region.h"

struct team;

/* The post that occupies one of this rank's lent cells. The cell can be used again once `readers`
 * have finished with `position`. */
struct loan {
    struct team *team; /* NULL if the cell is free */
    uint64_t position;
    int readers;
};

struct node {
    /* All regions, indexed by local rank, which is a rank's number on the node. */
    struct region *regions;
    int local_rank;
    /* The next three fields are the same on all ranks of the node. */
    bool single_copy;      /* every rank of the node may read the others' memory */
    bool oversubscribed;   /* the ranks outnumber their cores */
    size_t cache_per_rank; /* bytes of last-level cache */
    /* For each region, a bit for each large or migrating cell whose pages this rank has mapped. */
    _Atomic uint64_t *mapped;
    /* The team that is using this rank's relay buffer, or NULL (fetch.h). */
    struct team *_Atomic relay_holder;

    /* Protects all the fields below. */
    struct lock lock;
    /* By cell: first the small ones, then the large ones. */
    struct loan loans[CELLS];
    /* How many cells of each size have been asked for, which says whose turn is next. */
    unsigned next_small, next_large;
    /* A stack with the places of the migrating cells that this rank holds. It has room for all
     * those of the node. */
    int *migrating, migrating_count;
    bool channel_taken[CHANNELS];
    struct team *closed; /* teams whose last posts may still be unread */
};

/* Initialises a zeroed `node` for one of `local_size` ranks. Returns false if memory runs out. */
bool node_open(struct node *node, struct region *regions, int local_rank, int local_size);

static inline struct region *node_region(const struct node *node)
{
    return &node->regions[node->local_rank];
}

#endif
