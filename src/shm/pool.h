/* A rank's pool of cells: the shared-memory buffers for posts that do not fit a slot. All of the
 * rank's teams draw on it, from any thread, and no function here waits for a cell.
 *
 * Writing a cache line costs a transfer if another core holds it, just as reading does. So a cell
 * that goes back and forth between a writer and a reader pays twice for each byte. A migrating cell
 * avoids that: it is posted for a single reader and then belongs to that reader, who writes its own
 * next post into lines that it already holds.
 *
 * The other cells stay with their owner and are lent to one post at a time. They are used in turn,
 * so that a writer can prefetch the next one. */
#ifndef CHOIR_SHM_POOL_H
#define CHOIR_SHM_POOL_H

#include "shm/node.h"

/* The result of pool_lend(). */
struct lent {
    /* The place to write to, or WHERE_PRIVATE if no cell is free or large enough. */
    int where;
    /* The memory that the next loan of this size will most likely get. */
    const char *next;
};

/* Lends room for `bytes` in a cell that nobody reads any more. The cell stays lent until the loan's
 * readers have finished with its position. */
struct lent pool_lend(struct node *node, size_t bytes, struct loan loan);

/* Takes the migrating cell that arrived last, and returns its place. Returns WHERE_PRIVATE if this
 * rank holds none. */
static inline int pool_take_migrating(struct node *node)
{
    lock_take(&node->lock);
    int where = node->migrating_count ? node->migrating[--node->migrating_count] : WHERE_PRIVATE;
    lock_release(&node->lock);
    return where;
}

/* Adds migrating cells that this rank has finished reading to its pool. */
static inline void pool_keep_migrating(struct node *node, const int *places, int count)
{
    lock_take(&node->lock);
    for (int i = 0; i < count; i++)
        node->migrating[node->migrating_count++] = places[i];
    lock_release(&node->lock);
}

/* Frees the cells of a team whose posts have all been read. The caller holds the node's lock. */
void pool_forget(struct node *node, const struct team *team);

#endif
