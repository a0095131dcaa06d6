/* The layout of one rank's part of its node's shared memory. Zeroed, it is ready for use.
 *
 * Words that different ranks write lie on different pairs of cache lines, since processors fetch
 * lines in pairs. */
#ifndef CHOIR_SHM_REGION_H
#define CHOIR_SHM_REGION_H

#include "collective/signature.h"
#include "shm/bell.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LINE_PAIR = 128,
    SLOT_ROOM = 112,      /* bytes that travel beside their stamp ... */
    FIRST_LINE_ROOM = 48, /* ... and those of them in its very line */
    RING_SLOTS = 32,      /* how far a writer may be ahead of its readers */
    PASS_SLOTS = 8,       /* the same for a long broadcast, which has a ring of its own */
    CHANNELS = 128,       /* communicators and persistent calls that a rank can serve directly */
    SMALL_CELL = 4096,
    SMALL_CELLS = 40,
    LARGE_CELL = 65536,
    LARGE_CELLS = 33, /* more than a ring can hold */
    MIGRATING_CELLS = 12,
    CELLS = SMALL_CELLS + LARGE_CELLS
};

/* Where the bytes of a slot are: one of these, or a place in the segment. */
enum {
    WHERE_INLINE = -1,
    WHERE_PRIVATE = -2,
    PLACE_UNIT = 64
};

/* The ways to copy a long post: see copying.h. */
enum copy_method {
    THROUGH_CACHES,
    AROUND_CACHES,   /* into its chunk, which spares taking the lines back from distant readers */
    BY_STRING_MOVES, /* through the caches, on both sides */
    BY_SINGLE_COPY,
    COPY_METHODS
};

enum {
    TIMED_CALLS = 2, /* of each way in a trial */
    PUBLISHED_CLASSES = 16,
    SINGLE_COPY_LENGTH = INT32_MAX /* in the label of a post by single copy */
};

/* Tells a post's readers its way, and asks them to time it unless `timed_call` is 0. */
struct copy_mark {
    uint8_t class, method, timed_call;
};

/* What a byte of the marked posts of one class last took a rank; 0 if unknown. */
struct copy_times {
    _Atomic int class;
    _Atomic float writing[COPY_METHODS][TIMED_CALLS], reading[COPY_METHODS][TIMED_CALLS];
};

/* One post. A short one costs its reader a single cache line, flag and data together. */
struct slot {
    _Alignas(LINE_PAIR) _Atomic uint64_t sequence; /* the position, stored last */
    uint64_t label; /* the call's digest in the upper half, and the post's length in the lower */
    union {
        _Alignas(16) char payload[SLOT_ROOM];
        struct {
            int where;
            bool migrates; /* the chunk is the reader's once it has read it */
            struct copy_mark mark;
            size_t
                block_bytes; /* in an exchange, the length of the block that this is a piece of */
            const char *address; /* of an offer or an overflow, in its writer's memory */
        } outside;               /* for a post that is longer than the payload */
    };
};

/* One rank's end of a team. Positions only grow, even from one team to the next that gets the
 * channel, so nothing is ever cleared and a stale word is always too small to mislead. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps the writers apart
struct channel {
    /* The owner will read no position below this one, from anybody. */
    _Alignas(LINE_PAIR) _Atomic uint64_t done;
    /* See fetch.h. The first is the end of the call whose offers and overflows may be read. */
    _Alignas(LINE_PAIR) _Atomic uint64_t readable_call;
    _Atomic uint64_t wanted, relayed;
    const char *wanted_address;
    size_t wanted_bytes;
    /* See waking.h: whom a sleeper of the owner's awaits, and whether its helper has work here. */
    atomic_int request;
    atomic_bool owes;
    _Alignas(LINE_PAIR) struct copy_times copy_times[PUBLISHED_CLASSES];
    /* Written by the root of a long broadcast: where the owner's pass starts. */
    _Alignas(LINE_PAIR) _Atomic uint64_t pass_start;
    atomic_bool has_sleepers; /* set by those who want the owner to wake them */
    struct slot slots[RING_SLOTS + PASS_SLOTS];
    struct history history; /* read by others only after a long wait */
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps the writers apart
struct region {
    uint64_t token; /* tells this job's segment from another's */
    int process;
    const void *mapped_at;    /* this region in its owner's address space */
    const void *signature_at; /* where the owner's private memory holds `mapped_at` too */
    /* In the node's first region: the kernel has refused some rank a single copy. */
    _Atomic bool refused;

    struct channel channels[CHANNELS];
    _Alignas(LINE_PAIR) struct bell bell;

    /* The padding spreads the chunks' first lines over the cache's sets. */
    _Alignas(4096) char small[SMALL_CELLS][SMALL_CELL + LINE_PAIR];
    _Alignas(4096) char large[LARGE_CELLS][LARGE_CELL];
    char migrating[MIGRATING_CELLS][LARGE_CELL]; /* the owner's only at the start */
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
