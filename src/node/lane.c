#include "node/lane.h"

#include <stdlib.h>

/* Any thread that needs a chunk may ask about any lane, so what was seen is kept in atomics. Two
 * of them may store out of order; an older value is only more cautious. */
static uint64_t done_beyond(struct lane *lane, int rank, uint64_t position)
{
    struct member *member = &lane->members[rank];
    uint64_t done = atomic_load_explicit(&member->done, memory_order_acquire);
    if (position_before(position, done))
        return done;
    /* Acquire: the reader's reads come before our next writes. */
    done = atomic_load_explicit(&member->channel->done, memory_order_acquire);
    atomic_store_explicit(&member->done, done, memory_order_release);
    size_t flags = atomic_load_explicit(&lane->flags_read, memory_order_relaxed);
    atomic_store_explicit(&lane->flags_read, flags + 1, memory_order_relaxed);
    return done;
}

static bool has_read(struct lane *lane, int rank, uint64_t position)
{
    return position_before(position, done_beyond(lane, rank, position));
}

static bool all_have_read(struct lane *lane, uint64_t position)
{
    uint64_t lead = UINT64_MAX;
    for (int rank = 0; rank < lane->size; rank++) {
        if (rank == lane->rank)
            continue;
        uint64_t done = done_beyond(lane, rank, position);
        if (!position_before(position, done))
            return false;
        lead = done - position < lead ? done - position : lead;
    }
    atomic_store_explicit(&lane->floor, position + lead, memory_order_release);
    return true;
}

bool lane_is_reader(const struct lane *lane, int rank, uint64_t position, int readers)
{
    if (rank == lane->rank)
        return false;
    if (readers == READERS_CHILDREN)
        return lane->tree->of[rank].parent == lane->rank;
    if (readers == READERS_PASS)
        return position - lane->members[rank].pass < lane->pass_length;
    return readers == READERS_ALL || readers == rank;
}

bool lane_ask_readers(struct lane *lane, uint64_t position, int readers)
{
    if (readers == READERS_ALL)
        return all_have_read(lane, position);
    if (readers >= 0)
        return has_read(lane, readers, position);
    if (readers == READERS_CHILDREN) {
        for (int child = 0; child < lane->child_count; child++)
            if (!has_read(lane, lane->children[child], position))
                return false;
        return true;
    }
    for (int rank = 0; rank < lane->size; rank++)
        if (lane_is_reader(lane, rank, position, readers) && !has_read(lane, rank, position))
            return false;
    return true;
}

/* The others' channels may serve new lanes by now; their words have only grown. */
static void reap_closed(struct node *node)
{
    for (struct lane **link = &node->closed; *link;) {
        struct lane *lane = *link;
        if (!lane_was_read(lane, lane->next - 1, READERS_ALL)) {
            link = &lane->next_closed;
            continue;
        }
        *link = lane->next_closed;
        pool_forget(node, lane);
        node->channel_taken[lane->own - node_region(node)->channels] = false;
        free(lane);
    }
}

void lane_claim_channel(struct node *node, struct lane_end *end)
{
    end->channel = NO_CHANNEL;
    lock_take(&node->lock);
    reap_closed(node);
    for (int channel = 0; channel < CHANNELS && end->channel == NO_CHANNEL; channel++)
        if (!node->channel_taken[channel]) {
            node->channel_taken[channel] = true;
            end->channel = channel;
            end->position = atomic_load_explicit(&node_region(node)->channels[channel].done,
                                                 memory_order_relaxed);
        }
    lock_give(&node->lock);
}

void lane_return_channel(struct node *node, int channel)
{
    lock_take(&node->lock);
    node->channel_taken[channel] = false;
    lock_give(&node->lock);
}

struct lane *lane_allocate(int size)
{
    size_t each =
        sizeof(struct member) + 2 * sizeof(struct block) + sizeof(void *) + 2 * sizeof(int);
    struct lane *lane = calloc(1, sizeof *lane + (size_t)size * each);
    if (lane) {
        lane->size = size;
        lane->blocks = (struct block *)&lane->members[size];
        lane->inputs = (const void **)&lane->blocks[2 * size];
        lane->children = (int *)&lane->inputs[size];
        lane->visitors = lane->children + size;
    }
    return lane;
}

void lane_open(struct lane *lane, struct node *node, int rank, const struct lane_end *ends,
               const struct cache_tree *tree)
{
    /* Start beyond all that any of these channels has held. */
    uint64_t start = ends[0].position;
    for (int other = 1; other < lane->size; other++)
        start = position_before(start, ends[other].position) ? ends[other].position : start;
    start++;

    for (int other = 0; other < lane->size; other++) {
        struct member *member = &lane->members[other];
        member->region = &node->regions[ends[other].seat];
        member->channel = &member->region->channels[ends[other].channel];
        member->peer = ends[other].peer;
        member->tag = ends[other].tag;
        atomic_init(&member->done, start);
    }
    for (int slot = 0; slot < RING_SLOTS + PASS_SLOTS; slot++) {
        lane->posted[slot].position = start - 1;
        lane->posted[slot].readers = READERS_ALL;
    }
    for (int child = tree ? tree->of[rank].first_child : NOBODY; child != NOBODY;
         child = tree->of[child].next_sibling)
        lane->children[lane->child_count++] = child;
    lane->node = node;
    lane->rank = rank;
    lane->tree = tree;
    lane->own = lane->members[rank].channel;
    lane->next = start;
    atomic_init(&lane->floor, start);
    lane_pass(lane, start);
}

void lane_close(struct lane *lane)
{
    struct node *node = lane->node;
    lock_take(&node->lock);
    lane->next_closed = node->closed;
    node->closed = lane;
    lock_give(&node->lock);
}
