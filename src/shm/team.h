/* A team is the ranks of one context (communicator/context.h) on one node. This is the protocol by
 * which they pass data through shared memory, for one call at a time. region.h has the memory's
 * layout.
 *
 * Positions. Every call owns a range of consecutive 64-bit positions, the same on all ranks. The
 * algorithm decides what each position stands for, so ranks agree without talking.
 *
 * Writing. A post is up to one fragment of data that a rank writes for a set of readers. A rank
 * posts at most once at a position, into the slot of its own ring that the position selects. It
 * calls team_reserve(), fills in the data, and calls team_publish(), which stores the position as
 * the slot's sequence number. Data that does not fit the slot goes into a cell (pool.h), or failing
 * that into private memory (overflow.c).
 *
 * Reading. A reader polls the writer's slot until the sequence number equals the position
 * (team_peek()), and uses the data where it lies. It acknowledges the posts of all writers at once,
 * by raising the `done` word of its own channel (team_done_below()). A writer looks at its readers'
 * `done` words only when it wants a slot or a cell back, or must wait for a read.
 *
 * So each of these words has one writer, the protocol needs no atomic read-modify-write on shared
 * memory, and its state grows linearly with the number of ranks.
 *
 * Every post is labelled with its length and with the digest of its call: a hash of that call and
 * all before it (collective/signature.h). A reader that expects another label fails the call with
 * ERROR_MISMATCH.
 *
 * An algorithm must post in rising order of position, read in rising order, and read every post
 * that names it as a reader. No function here waits: one that cannot go on says so, and the caller
 * tries again. tests/model/team.pml models this protocol. */
#ifndef CHOIR_SHM_TEAM_H
#define CHOIR_SHM_TEAM_H

#include "base/compiler.h"
#include "schedule/problem.h"
#include "shm/copying.h"
#include "shm/mapping.h"
#include "shm/pool.h"
#include "shm/prefetch.h"
#include "topology/cache_tree.h"

/* A `readers` argument is a rank of the team, or one of these values. */
enum {
    READERS_ALL = -1,
    /* The root of a long broadcast posts the whole message once for each group of ranks that arrive
     * together, and that is a pass (broadcast.c). This names the ranks of the position's pass. */
    READERS_PASS = -2,
    /* This and all lower values encode a run of ranks: see readers_in(). */
    READERS_RUNS = -3,
    MOST_READERS_IN_RUN = 63
};

/* Returns the `readers` value for a run of ranks that are consecutive in the team's cache tree, or
 * in that tree's `ordered` variant, which keeps rank order. */
static inline int readers_in(struct interval run, bool ordered)
{
    return READERS_RUNS - (2 * (run.first * (MOST_READERS_IN_RUN + 1) + run.count) + ordered);
}

enum {
    NO_CHANNEL = -1,
    /* The most migrating cells of one writer that a rank reads at once: one for each stage of a
     * reduction along the cache tree. */
    MOST_CELLS_OF_A_WRITER = MOST_TREE_LEVELS + 1,
    /* The size of team_tile(). That is too much for the stack, which may be a user-level
     * thread's. */
    TILE_BYTES = 16384
};

/* What each rank tells the others so that they can open a team: its region, its channel there, and
 * the last value of that channel's `done` word. */
struct team_endpoint {
    int local_rank, channel;
    uint64_t position;
};

/* What this rank privately knows about one rank of the team. */
struct member {
    struct channel *channel;
    struct region *region;
    /* The value last read from channel->done. */
    _Atomic uint64_t done;
    /* At the root of a long broadcast: where the member's pass starts, or team->next if it has
     * none. */
    uint64_t pass;
    /* The position of its last post that arrived in a migrating cell. It keeps a repeated
     * team_peek() from taking the cell twice. */
    uint64_t migrated_at;
    /* Kept for doorbell_wake_helper(). */
    uint64_t seen_visits;
    /* The length of its block for this rank, from learn_length(). */
    size_t sent;
    /* Whether its block of the running call is read by single copy. */
    bool uses_single_copy;
};

struct overflow;

/* One rank's private state of a team. */
struct team {
    int rank, size;
    struct channel *own;
    /* The first position of the next call, and so the end of the running one. */
    uint64_t next;
    /* All other ranks are known to have read everything below this position. */
    _Atomic uint64_t floor;
    struct node *node;
    /* The overflows that this rank has posted or is fetching (overflow.c). */
    struct overflow *overflows;
    /* A bit for each slot that holds a single-copy post which may still be unread. */
    uint32_t single_copy_slots;
    /* The running call's digest, in the upper half. The caller sets it before each call. */
    uint64_t label;
    /* The error with which a call has failed, or 0. `mismatch` has the details of
     * ERROR_MISMATCH. */
    int error;
    struct mismatch mismatch;
    /* The slot in which team_find() last failed to find a post, and the position that it wanted. */
    const struct slot *awaited;
    uint64_t awaited_position;
    /* Set when team_reserve() finds its slot still unread. waking.c reads and clears it. */
    bool lacks_room;
    /* Set during shm_step_ahead(). */
    bool goes_ahead;
    /* At the root of a long broadcast: the number of positions in one pass. */
    size_t pass_length;
    /* The length of the block whose fragment is being posted, which team_publish() passes on. */
    size_t block_bytes;
    /* Whether the running call writes its output around the caches: see note_footprint(). */
    bool streams;
    struct idle_prefetch prefetch;
    /* The tree for reductions on many ranks; NULL on few. */
    const struct cache_tree *tree;
    /* This rank's partial results in reduce_tree.c, and the size of that buffer. */
    char *partials;
    size_t partials_room;
    /* Its partial result in a tree reduction of short_path.h. */
    _Alignas(16) char partial[SLOT_ROOM];
    char *tile; /* see team_tile() */
    /* The places of the migrating cells that this rank is reading. team_done_below() moves them
     * into its pool. */
    int *arrived_cells, arrived_count;
    /* Room for one pointer for each rank, to the operands of a fold. */
    const void **inputs;
    /* How many requests this rank has made to relay buffers (fetch.c). */
    uint32_t relay_requests;
    /* The link in node->closed. */
    struct team *next_closed;
    /* Counts of the work done. Tests check how they grow with the number of ranks, and copying.c
     * uses the bytes. `flags_read` counts loads of other ranks' `done` words. */
    size_t bytes_posted, bytes_read, posts_read;
    _Atomic size_t flags_read;
    struct copying copying;
    /* The last post in each of this rank's slots. Its readers must be done before the slot is
     * reused. */
    struct {
        uint64_t position;
        int readers;
    } posted[RING_SLOTS + PASS_SLOTS];
    struct member members[];
};

/* Claims one of this rank's first `among` channels, and sets end->channel and end->position. The
 * channel is NO_CHANNEL if all of those are in use. A new context passes less than CHANNELS, which
 * leaves the rest for channel requests (communicator/channels.c). */
void team_claim_channel(struct node *node, struct team_endpoint *end, int among);

/* Gives back a claimed channel on which no team has been opened. */
void team_return_channel(struct node *node, int channel);

/* Allocates a team for up to `size` ranks. Release it with free() if it is never opened, and with
 * team_close() otherwise. Returns NULL if memory runs out. */
struct team *team_allocate(int size);

/* Opens a team. `ends` has the endpoint of each of its ranks, and all must have a channel. The tree
 * must last until team_close(). */
void team_open(struct team *team, struct node *node, int rank, int size,
               const struct team_endpoint *ends, const struct cache_tree *tree);

/* Closes a team without waiting. A later team_claim_channel() frees its channel and its memory,
 * once the other ranks have read its last posts. */
void team_close(struct team *team);

/* Returns the team's tile: a private buffer of TILE_BYTES for data on its way to the output. The
 * first use allocates it. Returns NULL if memory runs out. */
char *team_tile(struct team *team);

/* Compares two positions, allowing for wrap-around. */
static inline bool position_before(uint64_t a, uint64_t b)
{
    return (int64_t)(a - b) < 0;
}

/* Returns the rank whose post this rank needs next and has not yet got, or NOBODY. */
int team_awaited(const struct team *team);

/* Returns whether `rank` has finished the call in which this rank is waiting for a post. */
bool team_has_finished(const struct team *team, int rank);

/* Fails the running call with ERROR_MISMATCH, because `writer` has posted `bytes` under `label`
 * where this rank expected, or had room for, `room` bytes. */
void team_refuse(struct team *team, int writer, uint64_t label, size_t bytes, size_t room);

/* Fails the running call with `error`, and withdraws its single-copy posts and overflows. */
void team_fail(struct team *team, int error);

/* Rings the doorbell of each rank that has asked this one to wake it (waking.c). */
void team_wake_sleepers(struct team *team);

/* Wakes any sleepers. Call it after each store that another rank may be waiting for. */
ALWAYS_INLINE void team_note_change(struct team *team)
{
    /* Only the compiler is kept from moving the load before that store. A hardware fence would slow
     * every post and read, and waking.h tolerates the rare miss. Relaxed: the flag only says
     * whether to look at the requests. */
    atomic_signal_fence(memory_order_seq_cst);
    if (UNLIKELY(atomic_load_explicit(&team->own->has_sleepers, memory_order_relaxed)))
        team_wake_sleepers(team);
}

/* The slow path of team_was_read(), which looks at the readers' `done` words. */
bool team_ask_readers(struct team *team, uint64_t position, int readers);

/* Returns whether all of `readers` have finished with `position`. Any thread may ask. */
static inline bool team_was_read(struct team *team, uint64_t position, int readers)
{
    /* Acquire: another thread may have raised the floor, and the reads that it learnt of must come
     * before this thread's next writes. */
    return position_before(position, atomic_load_explicit(&team->floor, memory_order_acquire)) ||
           team_ask_readers(team, position, readers);
}

/* Call this once this rank has heard from all ranks, directly or through others, in the call that
 * starts at `base`. They have then read all earlier posts, which saves looking at their `done`
 * words. */
ALWAYS_INLINE void team_all_have_reached(struct team *team, uint64_t base)
{
    /* Release: pairs with the acquire in team_was_read(). */
    atomic_store_explicit(&team->floor, base, memory_order_release);
}

/* Returns the index of the slot for a position. `in_pass` selects the ring for broadcast passes. */
static inline size_t team_slot(uint64_t position, bool in_pass)
{
    return in_pass ? RING_SLOTS + position % PASS_SLOTS : position % RING_SLOTS;
}

/* A migrating cell that one thread sends off may come back to another thread. What orders the two
 * happens in other processes, where ThreadSanitizer cannot see it, so these macros tell it. */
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
    /* Where to write the data; NULL if there is no room yet. */
    char *data;
    int where;
    bool migrates;
    size_t bytes;
};

/* Returns whether `bytes` of a post are to be written with non-temporal stores. */
static inline bool goes_around_caches(const struct team *team, size_t bytes)
{
    return bytes >= SHORTEST_LONG_POST && team->copying.method == AROUND_CACHES;
}

/* The part of team_reserve() that finds room for a post which is too long for its slot. */
struct post team_reserve_outside(struct team *team, uint64_t position, size_t bytes, int readers);
/* The part of team_peek() that copies an overflow from its writer's memory. Returns the copy, or
 * NULL while it is incomplete. */
const char *team_fetch_overflow(struct team *team, int writer, const struct slot *slot,
                                size_t bytes);

/* Lets the readers of a reserved post fetch its data from `address`, in this rank's private
 * memory. */
void team_lend_private(struct team *team, uint64_t position, int readers, const char *address);

/* Serves the readers of this rank's single-copy posts and overflows, and frees what has been read.
 * Returns true once the team is settled. */
bool team_settle(struct team *team);

/* A team is settled when this rank holds no overflow and no single-copy post that may be unread.
 * Only then may the rank leave its call. */
ALWAYS_INLINE bool team_is_settled(const struct team *team)
{
    return !team->overflows && !team->single_copy_slots;
}

/* Reserves room for a post of `bytes`, which the caller must fill and publish at once. Its `data`
 * is NULL if there is no room yet. After publishing, even the writer must not read the data: as
 * soon as the readers are done, another thread may take the cell.
 *
 * A slot always stays with its writer. Two ranks would save a transfer of its line by swapping
 * slots after each call, but that works only for two ranks that stay in step. */
ALWAYS_INLINE struct post team_reserve(struct team *team, uint64_t position, size_t bytes,
                                       int readers)
{
    size_t slot = team_slot(position, readers == READERS_PASS);
    if (!team_was_read(team, team->posted[slot].position, team->posted[slot].readers)) {
        team->lacks_room = true;
        return (struct post){NULL, WHERE_INLINE, false, bytes};
    }
    team->bytes_posted += bytes;
    /* Stores retire in order, so without this the sequence number's line would be fetched only
     * after the data's lines. */
    prefetch_to_write(&team->own->slots[slot]);
    if (bytes > SLOT_ROOM)
        return team_reserve_outside(team, position, bytes, readers);
    return (struct post){team->own->slots[slot].payload, WHERE_INLINE, false, bytes};
}

/* Makes a filled post visible to its readers. `position` and `readers` are as in team_reserve(). */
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
    /* Release: whoever sees the sequence number sees the data and the rest of the slot. No fence
     * follows to push the post out sooner, since that would delay a rank that arrives late. */
    atomic_store_explicit(&slot->sequence, position, memory_order_release);
    team->posted[index].position = position;
    team->posted[index].readers = readers;
    team_note_change(team);
}

/* Stops timing the read of a marked post (copying.h). Such a read counts as going on until this
 * rank turns to anything else. */
ALWAYS_INLINE void team_stop_timing(struct team *team)
{
    if (UNLIKELY(team->copying.reads.is_running))
        copying_stop_read(team);
}

/* Returns the slot with `writer`'s post at `position`, without checking its label. Returns NULL if
 * the post is not there yet, and notes it as the one awaited. */
ALWAYS_INLINE const struct slot *team_find(struct team *team, int writer, uint64_t position,
                                           bool in_pass)
{
    const struct slot *slot = &team->members[writer].channel->slots[team_slot(position, in_pass)];
    /* Acquire: pairs with the release in team_publish(). */
    if (atomic_load_explicit(&slot->sequence, memory_order_acquire) == position)
        return slot;
    team_stop_timing(team);
    team->awaited = slot;
    team->awaited_position = position;
    return NULL;
}

/* Returns the data that `writer` has posted at `position`, which must be `bytes` long. Returns NULL
 * if it is not there yet or the call has failed. The data stays valid until team_done_below() goes
 * beyond the position. */
ALWAYS_INLINE const char *team_peek(struct team *team, int writer, uint64_t position, size_t bytes,
                                    bool in_pass)
{
    /* Fetch the slot's second line at the same time as its first. */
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
    /* A post this long is in a large or migrating cell, and spans several of its pages. */
    if (bytes > 2 * SMALL_CELL)
        mapping_populate_cell(team->node, slot->outside.where);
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

/* Tells the writers that this rank will read nothing below `position` any more. It also ends the
 * use of every post that the rank has peeked at. A post with a single reader may come in a
 * migrating cell, and `arrived_cells` has to hold them all. So between two calls of this function a
 * rank must not peek at more than MOST_CELLS_OF_A_WRITER such posts of each writer. */
ALWAYS_INLINE void team_done_below(struct team *team, uint64_t position)
{
    team_stop_timing(team);
    /* Release: this rank's reads come before the writers reuse their slots and cells. */
    atomic_store_explicit(&team->own->done, position, memory_order_release);
    if (team->arrived_count) {
        pool_keep_migrating(team->node, team->arrived_cells, team->arrived_count);
        team->arrived_count = 0;
    }
    team_note_change(team);
}

#endif
