/* The layout of a node's shared memory. team.h describes the protocol that runs on it.
 *
 * The memory is an array with one `struct region` for each rank of the node:
 *
 *     region
 *       channels[]       one for each team that the rank is in
 *         done           how far the rank has read
 *         slots[]        the ring into which it posts; short posts fit in the slot itself
 *       doorbell         the futexes on which its threads sleep (doorbell.h)
 *       small, large,    cells: fixed-size buffers for longer posts, which all of the rank's
 *       migrating        teams share (pool.h)
 *       relay            stands in for single copy where the kernel refuses that (fetch.h)
 *
 * The rank that a region belongs to is its owner. Zeroed memory is ready for use. Ranks may map the
 * memory at different addresses, so they refer to a cell by its "place": its offset from the first
 * region, in units of PLACE_UNIT bytes.
 *
 * Processors fetch cache lines in pairs. So the words that a rank writes in every call never share
 * a pair of lines with words that another rank writes. */
#ifndef CHOIR_SHM_REGION_H
#define CHOIR_SHM_REGION_H

#include "collective/signature.h"
#include "shm/doorbell.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* Two cache lines. */
    LINE_PAIR = 128,
    /* The most bytes that a post can carry in its slot. */
    SLOT_ROOM = 112,
    /* How many of those share a cache line with the slot's sequence number. */
    FIRST_LINE_ROOM = 48,
    /* The slots of a channel's ring, which limit how far a writer can be ahead of its readers. */
    RING_SLOTS = 32,
    /* The slots of a second ring, for the passes of a long broadcast (broadcast.c). */
    PASS_SLOTS = 8,
    /* The most teams that a rank can be in. A communicator or a persistent call needs one. */
    CHANNELS = 128,
    /* The size of each kind of cell in bytes, and how many a region has. */
    SMALL_CELL = 4096,
    SMALL_CELLS = 40,
    LARGE_CELL = 65536,
    LARGE_CELLS = 33, /* more than the posts of one full ring can occupy */
    MIGRATING_CELLS = 12,
    CELLS = SMALL_CELLS + LARGE_CELLS
};

/* Where a post's data is: one of these values, or the place of a cell. */
enum {
    /* In the slot itself. */
    WHERE_INLINE = -1,
    /* In the writer's private memory (overflow.c). From pool.h it means that there is no cell. */
    WHERE_PRIVATE = -2,
    PLACE_UNIT = 64
};

/* How a long post is copied. copying.h chooses among these. */
enum copy_method {
    /* The writer fills a cell with ordinary stores. */
    THROUGH_CACHES,
    /* It uses non-temporal stores, and so need not take the cell's lines back from distant
     * readers. */
    AROUND_CACHES,
    /* Writer and readers both copy through the caches with string instructions (`rep movsb`). */
    BY_STRING_MOVES,
    /* The readers copy straight from the writer's buffer (single_copy.h). */
    BY_SINGLE_COPY,
    COPY_METHODS
};

enum {
    /* How many calls of each copy method are timed in a trial. */
    TIMED_CALLS = 2,
    /* For how many copy classes a channel can hold times at once. */
    PUBLISHED_CLASSES = 16,
    /* Stands for the length in the label of a single-copy post. */
    SINGLE_COPY_LENGTH = INT32_MAX
};

/* Tells the readers of a post its copy class and copy method. A `timed_call` from 1 to TIMED_CALLS
 * asks them to time their reading, and the post is then called marked. */
struct copy_mark {
    uint8_t class, method, timed_call;
};

/* The seconds per byte that a rank last needed to write and to read the marked posts of one copy
 * class, or 0 where it has no measurement. */
struct copy_times {
    _Atomic int class;
    _Atomic float writing[COPY_METHODS][TIMED_CALLS], reading[COPY_METHODS][TIMED_CALLS];
};

/* Holds one post. A post of up to FIRST_LINE_ROOM bytes costs its reader a single cache line, which
 * has both the sequence number and the data. */
struct slot {
    /* The position of the post. The writer stores it last, and readers poll it. */
    _Alignas(LINE_PAIR) _Atomic uint64_t sequence;
    /* The call's digest in the upper half, and the post's length in the lower. */
    uint64_t label;
    union {
        _Alignas(16) char payload[SLOT_ROOM];
        /* Describes a post whose data is outside the slot. */
        struct {
            /* The place of the cell, or WHERE_PRIVATE. */
            int where;
            /* Whether the cell becomes the reader's once it has read the post. */
            bool migrates;
            struct copy_mark mark;
            /* The length of the whole block that this post is a fragment of. It is valid only in
             * alltoall.c, neighbours.c and single-copy posts. */
            size_t block_bytes;
            /* For a single-copy post or an overflow: the data, in the writer's address space. */
            const char *address;
        } outside;
    };
};

/* One rank's shared state in one team. Positions only grow, even from one team to the next that
 * gets the channel. So the slots and `done` are never cleared: a stale value is always too small to
 * be mistaken for a current one. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps the writers apart
struct channel {
    /* The owner has finished reading all ranks' posts below this position. */
    _Alignas(LINE_PAIR) _Atomic uint64_t done;
    /* Names the call whose single-copy posts and overflows may be read, by the position at which
     * that call ends. The owner changes it if the call fails. */
    _Alignas(LINE_PAIR) _Atomic uint64_t readable_call;
    /* The relay protocol of fetch.c. `wanted` is the owner's open request to another rank, or 0,
     * and the next two fields say which bytes it wants. `relayed` is the request that the owner
     * last answered through its own relay buffer. */
    _Atomic uint64_t wanted, relayed;
    const char *wanted_address;
    size_t wanted_bytes;
    /* Says which rank should wake which of the owner's threads, or is 0. The rank that does the
     * waking clears it (waking.c). */
    atomic_int request;
    /* Whether the owner has queued calls that the others may need and that its helper thread can
     * run (waking.h). */
    atomic_bool owes;
    /* The owner's measurements, from which the team's writers choose a copy method. */
    _Alignas(LINE_PAIR) struct copy_times copy_times[PUBLISHED_CLASSES];
    /* The first position of the owner's pass in a long broadcast. The root writes it. */
    _Alignas(LINE_PAIR) _Atomic uint64_t pass_start;
    /* Set by ranks that want the owner to wake them, and cleared by the owner. */
    atomic_bool has_sleepers;
    struct slot slots[RING_SLOTS + PASS_SLOTS];
    /* The owner's recent calls (collective/signature.h). Other ranks read it only after a long
     * wait, to find out whether the calls differ. */
    struct history history;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps the writers apart
struct region {
    /* In the node's first region: tells this job's mapping from another's. */
    uint64_t token;
    /* The owner's process ID. */
    int process;
    /* The address of this region in the owner's address space. */
    const void *mapped_at;
    /* The address of a copy of `mapped_at` in the owner's private memory. See
     * mapping_can_read_owner(). */
    const void *signature_at;
    /* In the node's first region: the kernel has refused some rank a single copy. */
    _Atomic bool refused;

    struct channel channels[CHANNELS];
    _Alignas(LINE_PAIR) struct doorbell doorbell;

    /* The padding spreads the small cells' first lines over the sets of the cache. */
    _Alignas(4096) char small[SMALL_CELLS][SMALL_CELL + LINE_PAIR];
    _Alignas(4096) char large[LARGE_CELLS][LARGE_CELL];
    /* These start as the owner's, and then move from rank to rank (pool.h). */
    char migrating[MIGRATING_CELLS][LARGE_CELL];
    char relay[LARGE_CELL];
};

_Static_assert(sizeof(struct region) <= 4 << 20, "a rank takes at most 4 MiB");
_Static_assert(sizeof(struct slot) == LINE_PAIR, "no padding");

static inline int place_of_memory(const struct region *regions, const char *memory)
{
    return (int)((memory - (const char *)regions) / PLACE_UNIT);
}

static inline char *memory_at(struct region *regions, int place)
{
    return (char *)regions + (size_t)place * PLACE_UNIT;
}

#endif
