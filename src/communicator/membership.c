/* Keeps the memberships in a hash table, by their lists of world ranks. */
#include "communicator/membership.h"

#include "collective/signature.h"
#include "communicator/job.h"

#include <stdlib.h>
#include <string.h>

static struct lock lock;
static struct membership *buckets[256];

struct membership *membership_allocate(int size)
{
    struct membership *membership = malloc(sizeof *membership + (size_t)size * sizeof(int));
    if (membership)
        *membership = (struct membership){.size = size};
    return membership;
}

static void destroy(struct membership *membership)
{
    layout_destroy(membership->layout);
    cache_tree_destroy(membership->tree);
    free(membership);
}

/* Builds the layout and the cache tree of a new membership. Returns false if memory runs out. */
static bool describe(struct membership *membership)
{
    size_t size = (size_t)membership->size;
    int *nodes = malloc(size * sizeof *nodes);
    struct locality *localities =
        malloc(smaller(size, (size_t)job.local_size) * sizeof *localities);
    int ranks_on_node = 0;
    for (size_t rank = 0; nodes && localities && rank < size; rank++) {
        const struct place *place = &job.places[membership->peers[rank]];
        nodes[rank] = place->node;
        if (place->node == job.places[job.rank].node)
            localities[ranks_on_node++] = place->locality;
    }
    membership->layout =
        ranks_on_node ? layout_create(membership->size, nodes, &job.network) : NULL;
    membership->tree =
        ranks_on_node > TREE_FAN ? cache_tree_create(ranks_on_node, localities) : NULL;
    free(nodes);
    free(localities);
    return membership->layout && (membership->tree || ranks_on_node <= TREE_FAN);
}

/* Returns the link that points at the membership with the same ranks, or else the null link at the
 * end of its bucket. The caller holds the lock. */
static struct membership **find(const struct membership *like)
{
    struct membership **link = &buckets[like->digest >> 56];
    while (*link && ((*link)->digest != like->digest || (*link)->size != like->size ||
                     memcmp((*link)->peers, like->peers, (size_t)like->size * sizeof(int)) != 0))
        link = &(*link)->next;
    return link;
}

struct membership *membership_share(struct membership *filled)
{
    for (int rank = 0; rank < filled->size; rank++)
        filled->digest = digest_add(filled->digest, (uint64_t)filled->peers[rank] + 1);
    lock_take(&lock);
    struct membership **link = find(filled);
    if (!*link && describe(filled))
        *link = filled;
    struct membership *shared = *link;
    if (shared)
        shared->holders++;
    lock_release(&lock);
    if (shared != filled)
        destroy(filled);
    return shared;
}

void membership_release(struct membership *membership)
{
    if (!membership)
        return;
    lock_take(&lock);
    bool is_last = !--membership->holders;
    if (is_last)
        *find(membership) = membership->next;
    lock_release(&lock);
    if (is_last)
        destroy(membership);
}
