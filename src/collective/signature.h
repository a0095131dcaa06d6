/* What all ranks must agree on in a call, in a form that is cheap to send along with its data.
 *
 * A rank keeps a running digest of the calls on each context, and labels all that it sends with it.
 * So data from another call is never taken, and a difference that no rank could see at the time,
 * such as two roots of one broadcast, shows in the next call. The history tells what the difference
 * was. */
#ifndef CHOIR_COLLECTIVE_SIGNATURE_H
#define CHOIR_COLLECTIVE_SIGNATURE_H

#include "base/compiler.h"
#include "collective/collective.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HISTORY_CALLS = 64, /* more than a writer in shared memory can be ahead */
    /* In place of an error code, where one is found by code that knows no MPI. */
    ERROR_MISMATCH = -1
};

enum {
    SIGNATURE_BYTES_BITS = 42,
    SIGNATURE_CHOICE_BITS = 64 - SIGNATURE_BYTES_BITS
};

struct signature {
    uint64_t bytes : SIGNATURE_BYTES_BITS;
    uint64_t choice : SIGNATURE_CHOICE_BITS; /* how choir runs it: see diagnosis/choice_code.h */
    uint32_t call;                           /* from signature_call() */
    uint32_t digest;                         /* of this call and all before it */
};

ALWAYS_INLINE struct signature signature_of(uint32_t call, uint64_t bytes, uint64_t choice,
                                            uint32_t digest)
{
    return (struct signature){bytes & (UINT64_MAX >> SIGNATURE_CHOICE_BITS),
                              choice & (UINT64_MAX >> SIGNATURE_BYTES_BITS), call, digest};
}

/* `operation` is 0 unless the collective reduces, or is the barrier before a constructor. */
ALWAYS_INLINE uint32_t signature_call(enum collective collective, enum form form,
                                      unsigned operation, int root)
{
    return (uint32_t)root << 11 | operation << 7 | (uint32_t)form << 5 | (uint32_t)collective;
}

static inline enum collective signature_collective(struct signature signature)
{
    return (enum collective)(signature.call & 31);
}

static inline enum form signature_form(struct signature signature)
{
    return (enum form)(signature.call >> 5 & 3);
}

static inline unsigned signature_operation(struct signature signature)
{
    return signature.call >> 7 & 15;
}

static inline int signature_root(struct signature signature)
{
    return (int)(signature.call >> 11);
}

/* Every bit of `fact` reaches the upper half, which is what travels. */
ALWAYS_INLINE uint64_t digest_add(uint64_t digest, uint64_t fact)
{
    return ((digest << 32 | digest >> 32) ^ fact) * 0x9e3779b97f4a7c15U;
}

/* What a call adds to its context's digest and history. It is worked out once, for a plan. */
struct call_label {
    uint64_t fact;
    uint64_t packed; /* the signature's `bytes` and `choice` */
    uint64_t bytes;
    uint32_t call;
};

/* `compared` stands for the call's sizes, as far as all ranks must agree on them. */
ALWAYS_INLINE struct call_label call_label_of(uint32_t call, uint64_t bytes, uint64_t compared,
                                              uint64_t choice)
{
    bytes &= UINT64_MAX >> SIGNATURE_CHOICE_BITS;
    return (struct call_label){call ^ compared * 0xd6e8feb86659fd93U ^ choice * 0xca5a826395121157U,
                               choice << SIGNATURE_BYTES_BITS | bytes, bytes, call};
}

/* The latest calls of one rank. It alone writes; another thread or process may copy at any time. */
struct history {
    _Atomic uint64_t calls;
    _Atomic uint64_t entries[HISTORY_CALLS][2];
};

/* Calls are numbered from 1. This has those from `first` to `last`. */
struct history_copy {
    uint64_t first, last;
    struct signature entries[HISTORY_CALLS];
};

/* Returns the call's number. */
ALWAYS_INLINE uint64_t history_add(struct history *history, const struct call_label *label,
                                   uint32_t digest)
{
    uint64_t number = atomic_load_explicit(&history->calls, memory_order_relaxed) + 1;
    _Atomic uint64_t *entry = history->entries[number % HISTORY_CALLS];
    /* Release: whoever sees an entry overwritten sees the count that says so, and the reverse. */
    atomic_store_explicit(&entry[0], label->packed, memory_order_release);
    atomic_store_explicit(&entry[1], (uint64_t)digest << 32 | label->call, memory_order_release);
    atomic_store_explicit(&history->calls, number, memory_order_release);
    return number;
}

/* Carries on a history in another place, where others may be looking already. */
void history_move(struct history *to, const struct history *from);

void history_read(const struct history *history, struct history_copy *copy);

static inline struct signature history_at(const struct history_copy *copy, uint64_t number)
{
    return copy->entries[number % HISTORY_CALLS];
}

/* The first call in both from which on they differ, or 0. */
uint64_t history_difference(const struct history_copy *a, const struct history_copy *b);

/* Data that a rank would not take. */
struct mismatch {
    int sender;
    size_t room;
    size_t bytes; /* 0 if it was another call's */
};

/* For `bytes`: the host does not say how many; and the sender has said that its block is empty. */
#define LONGER_THAN_ROOM SIZE_MAX
#define EMPTY_BLOCK (SIZE_MAX - 1)

#endif
