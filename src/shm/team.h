/* A team joins the ranks of one communicator through shared memory, for one call at a time.
 *
 * Every call owns a range of positions, the same on all ranks. A rank posts at a position at most
 * once, for a set of readers, into the slot of its own ring that the position selects. A reader
 * looks there for the stamp, and says through its one `done` word how far it has read from
 * everybody; a writer looks at those words only when it comes round to a slot again. So each word
 * has one writer, no operation is a read-modify-write, and the state grows linearly with ranks.
 *
 * A post is labelled with its length and its call's digest, and a reader takes no other.
 *
 * The rules for an algorithm: post in rising order, read in rising order, and read every post
 * that names you. No function here waits. */
#ifndef CHOIR_SHM_TEAM_H
#define CHOIR_SHM_TEAM_H

#include "base/compiler.h"
#include "schedule/problem.h"
#include "shm/copying.h"
#include "shm/pool.h"
#include "shm/prefetch.h"
#include "shm/segment.h"
#include "topology/cache_tree.h"

/* A post's readers: one rank, or one of these. */
enum {
    READERS_ALL = -1,
    READERS_PASS = -2, /* those admitted to the pass of a long broadcast that holds the position */
    READERS_RUNS = -3, /* and below: see readers_in() */
    MOST_READERS_IN_RUN = 63
};

/* Those at consecutive positions of the team's tree, or of its `ordered` one. */
static inline int readers_in(struct interval run, bool ordered)
{
    return READERS_RUNS - (2 * (run.first * (MOST_READERS_IN_RUN + 1) + run.count) + ordered);
}

enum {
    NO_CHANNEL = -1,
    /* Too much for the stack, which may be a user-level thread's. */
    TILE_BYTES = 16384
};

/* What the ranks tell each other to make a team. */
struct team_end {
    int local_rank, channel;
    uint64_t position;
};

struct member {
    struct channel *channel;
    struct region *region;
    _Atomic uint64_t done; /* as last seen */
    uint64_t pass;         /* at the root of a long broadcast: where this rank's pass starts */
    uint64_t migrated_at;  /* the position of its last post that came in a migrating chunk */
    uint64_t seen_visits;  /* see bell_call_helper() */
    size_t sent;           /* in an exchange: the length of its block for us */
    bool uses_single_copy; /* its block of the running call is read by single copy */
};

struct overflow;

struct team {
    int rank, size;
    struct channel *own;
    uint64_t next;          /* the first position of the next call */
    _Atomic uint64_t floor; /* everybody has read all below this */
    struct node *node;
    struct overflow *overflows; /* see overflow.c */
    uint32_t single_copy_slots; /* a bit for each slot whose offer may be unread */
    uint64_t label; /* the running call's digest, in the upper half; the caller sets it */
    int error;      /* that has ended its calls */
    struct mismatch mismatch;
    const struct slot *awaited; /* where the last look for a post found none ... */
    uint64_t awaited_position;  /* ... and what for */
    bool lacks_room;            /* a post has had to wait: see waking.c */
    bool goes_ahead;            /* see shm_step_ahead() */
    size_t pass_length;
    size_t block_bytes; /* in an exchange: the length of the block that is being posted */
    bool streams;       /* a call is running whose buffers outgrow the cache */
    struct idle_prefetch prefetch;
    const struct cache_tree *tree; /* NULL for few ranks */
    char *partials;                /* of a reduction along it */
    size_t partials_room;
    _Alignas(16) char partial[SLOT_ROOM]; /* the same for a short one */
    char *tile;                           /* see team_tile() */
    int *arrived_cells, arrived_count;    /* migrating chunks that this rank is reading */
    const void **inputs;                  /* room for a pointer to each rank's part */
    uint32_t relay_requests;              /* see fetch.c */
    struct team *next_closed;
    /* What the work costs, counted so that tests can hold it against the number of ranks. */
    size_t bytes_posted, bytes_read, posts_read;
    _Atomic size_t flags_read;
    struct copying copying;
    struct {
        uint64_t position;
        int readers;
    } posted[RING_SLOTS + PASS_SLOTS];
    struct member members[];
};

/* Sets `channel` and `position` of this rank's end; the former is NO_CHANNEL if the first `among`
 * are all in use. */
void team_claim_channel(struct node *node, struct team_end *end, int among);
void team_return_channel(struct node *node, int channel);

/* Memory for a team of up to `size`, for free() until it has been opened. NULL if there is none. */
struct team *team_allocate(int size);

/* `ends` has every rank's, all with a channel. The tree must last until team_close(). */
void team_open(struct team *team, struct node *node, int rank, int size,
               const struct team_end *ends, const struct cache_tree *tree);

/* Its channel and memory come back once the others have read its last posts. */
void team_close(struct team *team);

/* TILE_BYTES of private memory for data on its way to the output. NULL if there is none now. */
char *team_tile(struct team *team);

static inline bool position_before(uint64_t a, uint64_t b)
{
    return (int64_t)(a - b) < 0;
}

/* The rank whose post this one needs next and has not got, or NOBODY. */
int team_awaited(const struct team *team);

/* Whether that rank has finished the call in which this one awaits a post. */
bool team_has_finished(const struct team *team, int rank);

/* Ends the running call with ERROR_MISMATCH. */
void team_refuse(struct team *team, int writer, uint64_t label, size_t bytes, size_t room);

/* Ends the running call with that error, and takes back what it offered. */
void team_fail(struct team *team, int error);

void team_wake_sleepers(struct team *team);

/* Follows each store that another rank may be waiting for. See waking.h. */
ALWAYS_INLINE void team_note_change(struct team *team)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (UNLIKELY(atomic_load_explicit(&team->own->has_sleepers, memory_order_relaxed)))
        team_wake_sleepers(team);
}

/* Looks at the readers' words. */
bool team_ask_readers(struct team *team, uint64_t position, int readers);

static inline bool team_was_read(struct team *team, uint64_t position, int readers)
{
    return position_before(position, atomic_load_explicit(&team->floor, memory_order_acquire)) ||
           team_ask_readers(team, position, readers);
}

/* This rank has heard, if only through others, from all ranks in the call that starts at `base`. So
 * they have read all earlier posts, and nobody need look at their words. */
ALWAYS_INLINE void team_all_have_reached(struct team *team, uint64_t base)
{
    atomic_store_explicit(&team->floor, base, memory_order_release);
}

static inline size_t team_slot(uint64_t position, bool in_pass)
{
    return in_pass ? RING_SLOTS + position % PASS_SLOTS : position % RING_SLOTS;
}

/* A chunk that one thread sends off may come back to another. What orders the two lies in other
 * processes, out of ThreadSanitizer's sight. */
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define CELL_LEAVES(node) __tsan_release(&(node)->migrating)
#define CELL_ARRIVES(node) __tsan_acquire(&(node)->migrating)
#else
#define CELL_LEAVES(node) (void)0
#define CELL_ARRIVES(node) (void)0
#endif

/* A post between team_reserve() and team_publish(). */
struct post {
    char *data; /* NULL: no room yet */
    int where;
    bool migrates;
    size_t bytes;
};

static inline bool goes_around_caches(const struct team *team, size_t bytes)
{
    return bytes >= SHORTEST_LONG_POST && team->copying.method == AROUND_CACHES;
}

struct post team_reserve_outside(struct team *team, uint64_t position, size_t bytes, int readers);
const char *team_fetch_overflow(struct team *team, int writer, const struct slot *slot,
                                size_t bytes);

/* Lets the readers of a reserved post fetch it from that address. */
void team_lend_private(struct team *team, uint64_t position, int readers, const char *address);

/* Serves those who fetch from this rank. True once they need nothing more of it. */
bool team_settle(struct team *team);

ALWAYS_INLINE bool team_is_settled(const struct team *team)
{
    return !team->overflows && !team->single_copy_slots;
}

/* Room for a post, to be filled and published at once. After that even its writer must not read
 * it: as soon as the readers have, another thread may take the chunk. */
ALWAYS_INLINE struct post team_reserve(struct team *team, uint64_t position, size_t bytes,
                                       int readers)
{
    size_t slot = team_slot(position, readers == READERS_PASS);
    if (!team_was_read(team, team->posted[slot].position, team->posted[slot].readers)) {
        team->lacks_room = true;
        return (struct post){NULL, WHERE_INLINE, false, bytes};
    }
    team->bytes_posted += bytes;
    /* Stores retire in order, so the stamp's line would be fetched only after the data's. */
    prefetch_to_write(&team->own->slots[slot]);
    if (bytes > SLOT_ROOM)
        return team_reserve_outside(team, position, bytes, readers);
    return (struct post){team->own->slots[slot].payload, WHERE_INLINE, false, bytes};
}

ALWAYS_INLINE void team_publish(struct team *team, struct post post, uint64_t position, int readers)
{
    size_t index = team_slot(position, readers == READERS_PASS);
    struct slot *slot = &team->own->slots[index];
    if (post.where != WHERE_INLINE) {
        slot->outside.where = post.where;
        slot->outside.migrates = post.migrates;
        slot->outside.block_bytes = team->block_bytes;
        slot->outside.mark = team->copying.mark;
        if (UNLIKELY(team->copying.mark.timed_call))
            copying_stop_post(team, readers);
    }
    if (post.migrates)
        CELL_LEAVES(team->node);
    slot->label = team->label | (uint32_t)post.bytes;
    /* Release: whoever sees the stamp sees the data. */
    atomic_store_explicit(&slot->sequence, position, memory_order_release);
    team->posted[index].position = position;
    team->posted[index].readers = readers;
    team_note_change(team);
}

/* A marked post counts as being read until this rank turns to anything else. */
ALWAYS_INLINE void team_stop_timing(struct team *team)
{
    if (UNLIKELY(team->copying.reads.is_running))
        copying_stop_read(team);
}

/* NULL if `writer` has not posted there yet. */
ALWAYS_INLINE const struct slot *team_find(struct team *team, int writer, uint64_t position,
                                           bool in_pass)
{
    const struct slot *slot = &team->members[writer].channel->slots[team_slot(position, in_pass)];
    if (atomic_load_explicit(&slot->sequence, memory_order_acquire) == position)
        return slot;
    team_stop_timing(team);
    team->awaited = slot;
    team->awaited_position = position;
    return NULL;
}

/* The `bytes` that `writer` posted, or NULL if they are not there yet or the call has failed. They
 * stay until team_pass() goes beyond the position. */
ALWAYS_INLINE const char *team_peek(struct team *team, int writer, uint64_t position, size_t bytes,
                                    bool in_pass)
{
    if (bytes > FIRST_LINE_ROOM && bytes <= SLOT_ROOM)
        __builtin_prefetch(
            team->members[writer].channel->slots[team_slot(position, in_pass)].payload +
            FIRST_LINE_ROOM);
    const struct slot *slot = team_find(team, writer, position, in_pass);
    if (!slot)
        return NULL;
    if (UNLIKELY(slot->label != (team->label | (uint32_t)bytes))) {
        team_refuse(team, writer, slot->label,
                    (uint32_t)slot->label == SINGLE_COPY_LENGTH ? slot->outside.block_bytes
                                                                : (uint32_t)slot->label,
                    bytes);
        return NULL;
    }
    team->posts_read++;
    team->bytes_read += bytes;
    if (bytes <= SLOT_ROOM)
        return slot->payload;
    if (UNLIKELY(slot->outside.where == WHERE_PRIVATE))
        return team_fetch_overflow(team, writer, slot, bytes);
    if (bytes > 2 * SMALL_CELL)
        segment_populate_cell(team->node, slot->outside.where);
    team->copying.reads_strings = slot->outside.mark.method == BY_STRING_MOVES;
    if (UNLIKELY(slot->outside.mark.timed_call))
        copying_start_read(team, slot->outside.mark, bytes);
    else
        team_stop_timing(team);
    struct member *member = &team->members[writer];
    if (slot->outside.migrates && member->migrated_at != position) {
        CELL_ARRIVES(team->node);
        member->migrated_at = position;
        team->arrived_cells[team->arrived_count++] = slot->outside.where;
    }
    return memory_at(team->node->regions, slot->outside.where);
}

/* This rank will read nothing below `position` any more, nor any post that it has peeked at. Call
 * it before peeking at a writer's next post for this rank alone. */
ALWAYS_INLINE void team_done_below(struct team *team, uint64_t position)
{
    team_stop_timing(team);
    /* Release: our reads come before the writers' next writes. */
    atomic_store_explicit(&team->own->done, position, memory_order_release);
    if (team->arrived_count) {
        pool_keep_migrating(team->node, team->arrived_cells, team->arrived_count);
        team->arrived_count = 0;
    }
    team_note_change(team);
}

#endif
