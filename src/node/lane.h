/* A lane joins the ranks of one communicator through shared memory, for one call at a time.
 *
 * Every call owns a range of positions, the same on all ranks. A rank posts at a position at most
 * once, for a set of readers, into the slot of its own ring that the position selects. A reader
 * looks there for the stamp, and says through its one `done` word how far it has read from
 * everybody; a writer looks at those words only when it comes round to a slot again. So each word
 * has one writer, no operation is a read-modify-write, and the state grows linearly with ranks.
 *
 * The rules for an algorithm: post in rising order, read in rising order, and read every post
 * that names you. No function here waits. */
#ifndef CHOIR_NODE_LANE_H
#define CHOIR_NODE_LANE_H

#include "base/speed.h"
#include "node/chores.h"
#include "node/distance.h"
#include "node/pool.h"
#include "schedule/problem.h"
#include "topology/cache_tree.h"

/* A post's readers: one rank, or one of these. */
enum {
    READERS_ALL = -1,
    READERS_CHILDREN = -2,
    READERS_PASS = -3 /* those admitted to the pass of a long broadcast that holds the position */
};

enum {
    NO_CHANNEL = -1
};

/* What the ranks tell each other to make a lane. */
struct lane_end {
    int seat, channel;
    int peer, tag; /* for the courier */
    uint64_t position;
};

struct member {
    struct channel *channel;
    struct region *region;
    _Atomic uint64_t done; /* as last seen */
    uint64_t pass;         /* at the root of a long broadcast: where this rank's pass starts */
    uint64_t visit;        /* the position of its last post that came in a roaming chunk */
    int peer, tag;
};

struct letter;

struct lane {
    int rank, size;
    struct channel *own;
    uint64_t next;          /* the first position of the next call */
    _Atomic uint64_t floor; /* everybody has read all below this */
    struct node *node;
    struct letter *letters; /* posts that travel by message */
    int error;              /* the courier's first */
    size_t pass_length;
    bool streams; /* a call is running whose buffers outgrow the cache */
    struct distance distance;
    struct chores chores;
    const struct cache_tree *tree; /* NULL for few ranks */
    int *children, child_count;
    int *visitors, visitor_count; /* roaming chunks that this rank is reading */
    const void **inputs;          /* room for a pointer to each rank's part */
    struct block *blocks;         /* and for two lists of blocks, for a caller that has none */
    struct lane *next_closed;
    /* What the work costs, counted so that tests can hold it against the number of ranks. */
    size_t bytes_posted, posts_read;
    _Atomic size_t flags_read;
    struct {
        uint64_t position;
        int readers;
    } posted[RING_SLOTS + PASS_SLOTS];
    struct member members[];
};

/* Sets `channel` and `position` of this rank's end; the former is NO_CHANNEL if all are in use. */
void lane_claim_channel(struct node *node, struct lane_end *end);
void lane_return_channel(struct node *node, int channel);

/* Memory for a lane, for free() until it has been opened. NULL if there is none. */
struct lane *lane_allocate(int size);

/* `ends` has every rank's, all with a channel. The tree must last until lane_close(). */
void lane_open(struct lane *lane, struct node *node, int rank, const struct lane_end *ends,
               const struct cache_tree *tree);

/* Its channel and memory come back once the others have read its last posts. */
void lane_close(struct lane *lane);

static inline bool position_before(uint64_t a, uint64_t b)
{
    return (int64_t)(a - b) < 0;
}

/* Looks at the readers' words. */
bool lane_ask_readers(struct lane *lane, uint64_t position, int readers);

static inline bool lane_was_read(struct lane *lane, uint64_t position, int readers)
{
    return position_before(position, atomic_load_explicit(&lane->floor, memory_order_acquire)) ||
           lane_ask_readers(lane, position, readers);
}

bool lane_is_reader(const struct lane *lane, int rank, uint64_t position, int readers);

static inline size_t lane_slot(uint64_t position, bool in_pass)
{
    return in_pass ? RING_SLOTS + position % PASS_SLOTS : position % RING_SLOTS;
}

/* A post between lane_reserve() and lane_publish(). */
struct post {
    char *data; /* NULL: no room yet */
    int where;
    bool roams;
};

struct post lane_reserve_outside(struct lane *lane, uint64_t position, size_t bytes, int readers);
void lane_send_letter(struct lane *lane, uint64_t position, int readers);
const char *lane_receive_letter(struct lane *lane, int writer, uint64_t position, size_t bytes);

/* Drops the letters that are done with. False while one is still on its way out. */
bool lane_settle_letters(struct lane *lane);

/* Room for a post, to be filled and published at once. After that even its writer must not read
 * it: as soon as the readers have, another thread may take the chunk. */
ALWAYS_INLINE struct post lane_reserve(struct lane *lane, uint64_t position, size_t bytes,
                                       int readers)
{
    size_t slot = lane_slot(position, readers == READERS_PASS);
    if (!lane_was_read(lane, lane->posted[slot].position, lane->posted[slot].readers))
        return (struct post){NULL, WHERE_INLINE, false};
    lane->bytes_posted += bytes;
    /* Stores retire in order, so the stamp's line would be fetched only after the data's. */
    prefetch_to_write(&lane->own->slots[slot]);
    if (bytes > SLOT_ROOM)
        return lane_reserve_outside(lane, position, bytes, readers);
    return (struct post){lane->own->slots[slot].payload, WHERE_INLINE, false};
}

ALWAYS_INLINE void lane_publish(struct lane *lane, struct post post, uint64_t position, int readers)
{
    size_t index = lane_slot(position, readers == READERS_PASS);
    struct slot *slot = &lane->own->slots[index];
    if (UNLIKELY(post.where == WHERE_MESSAGE))
        lane_send_letter(lane, position, readers);
    slot->where = post.where;
    slot->roams = post.roams;
    /* Release: whoever sees the stamp sees the data. */
    atomic_store_explicit(&slot->stamp, position, memory_order_release);
    lane->posted[index].position = position;
    lane->posted[index].readers = readers;
}

/* The `bytes` that `writer` posted, or NULL if they are not there yet. They stay until
 * lane_pass() goes beyond the position. */
ALWAYS_INLINE const char *lane_peek(struct lane *lane, int writer, uint64_t position, size_t bytes,
                                    bool in_pass)
{
    struct member *member = &lane->members[writer];
    const struct slot *slot = &member->channel->slots[lane_slot(position, in_pass)];
    if (atomic_load_explicit(&slot->stamp, memory_order_acquire) != position)
        return NULL;
    lane->posts_read++;
    if (bytes <= SLOT_ROOM || slot->where == WHERE_INLINE)
        return slot->payload;
    if (UNLIKELY(slot->where == WHERE_MESSAGE))
        return lane_receive_letter(lane, writer, position, bytes);
    if (slot->roams && member->visit != position) {
        member->visit = position;
        lane->visitors[lane->visitor_count++] = slot->where;
    }
    return memory_at(lane->node->regions, slot->where);
}

/* This rank will read nothing below `position` any more, nor any post that it has peeked at. Call
 * it before peeking at a writer's next post for this rank alone. */
ALWAYS_INLINE void lane_pass(struct lane *lane, uint64_t position)
{
    /* Release: our reads come before the writers' next writes. */
    atomic_store_explicit(&lane->own->done, position, memory_order_release);
    if (lane->visitor_count) {
        pool_keep_roaming(lane->node, lane->visitors, lane->visitor_count);
        lane->visitor_count = 0;
    }
}

#endif
