/* The chunks that a rank's teams write into.
 *
 * Writing a line costs a transfer if another core holds it, just as reading does, so a chunk that
 * goes back and forth pays twice for each byte. A migrating chunk avoids that: posted for a single
 * reader, it becomes that reader's, who writes its own next post into lines that it holds already.
 * The other chunks are lent, and used in turn, so that a writer can claim the next in advance. */
#ifndef CHOIR_SHM_POOL_H
#define CHOIR_SHM_POOL_H

#include "shm/node.h"

struct lent {
    int where;        /* WHERE_PRIVATE if there is no room */
    const char *next; /* what another loan of this size would most likely get */
};

/* Room for `bytes` that nobody reads any more. It never waits. The chunk stays lent until the
 * loan's readers have passed its position. */
struct lent pool_lend(struct node *node, size_t bytes, struct loan loan);

/* The place of the migrating chunk that came here last, or WHERE_PRIVATE if none is here. */
static inline int pool_take_migrating(struct node *node)
{
    lock_take(&node->lock);
    int where = node->migrating_count ? node->migrating[--node->migrating_count] : WHERE_PRIVATE;
    lock_give(&node->lock);
    return where;
}

static inline void pool_keep_migrating(struct node *node, const int *places, int count)
{
    lock_take(&node->lock);
    for (int i = 0; i < count; i++)
        node->migrating[node->migrating_count++] = places[i];
    lock_give(&node->lock);
}

/* Frees the chunks of a team whose posts have all been read. The caller holds the node's lock. */
void pool_forget(struct node *node, const struct team *team);

#endif
