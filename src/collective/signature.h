/* Call signatures, digests and histories: what all ranks must agree on in a call, in a form that is
 * cheap to send along with its data.
 *
 * A rank keeps a running digest (a hash) of its calls on each context, and labels all that it sends
 * with it. So data from another call is never taken, and a difference that no rank could see at the
 * time, such as two roots of one broadcast, shows in the next call. The rank also keeps a history
 * of its latest signatures, from which the diagnosis tells what the difference was. */
#ifndef CHOIR_COLLECTIVE_SIGNATURE_H
#define CHOIR_COLLECTIVE_SIGNATURE_H

#include "base/compiler.h"
#include "collective/collective.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* How many calls a history holds: more than a rank that posts in shared memory can be ahead of
     * the ranks that read its posts. */
    HISTORY_CALLS = 64,
    /* Code that does not know MPI uses this in place of an error code when it finds a mismatch. */
    ERROR_MISMATCH = -1
};

enum {
    SIGNATURE_BYTES_BITS = 42,
    SIGNATURE_CHOICE_BITS = 64 - SIGNATURE_BYTES_BITS
};

/* One call, as a history keeps it. */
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

/* Packs what names a call into one word, which the four functions below take apart. In a reduction,
 * `operation` is one of the OPERATION_ constants, or OPERATIONS for a user's. It is 1 in the
 * barrier that choir runs before a communicator's constructor, so that this never matches the
 * program's barrier, and 0 in any other call. */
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

/* Mixes a value into a running digest. Every bit of `fact` affects the upper 32 bits of the result,
 * and only those are sent to other ranks. */
ALWAYS_INLINE uint64_t digest_add(uint64_t digest, uint64_t fact)
{
    return ((digest << 32 | digest >> 32) ^ fact) * 0x9e3779b97f4a7c15U;
}

/* What a call adds to its context's digest and history. It is computed once, with the plan. */
struct call_label {
    uint64_t fact;   /* a hash of the call, its sizes and its choice code, for digest_add() */
    uint64_t packed; /* the signature's `bytes` and `choice` */
    uint64_t bytes;
    uint32_t call; /* from signature_call() */
};

/* `bytes` is the size that error messages and the status table show. `compared` goes into the
 * digest in its place, and stands for the call's sizes as far as all ranks must agree on them. It
 * is 0 if the sizes are not compared, as where a block may be shorter than its receiver has room
 * for. */
ALWAYS_INLINE struct call_label call_label_of(uint32_t call, uint64_t bytes, uint64_t compared,
                                              uint64_t choice)
{
    bytes &= UINT64_MAX >> SIGNATURE_CHOICE_BITS;
    return (struct call_label){call ^ compared * 0xd6e8feb86659fd93U ^ choice * 0xca5a826395121157U,
                               choice << SIGNATURE_BYTES_BITS | bytes, bytes, call};
}

/* A ring of one rank's latest calls on one context. Only that rank writes it, and another thread or
 * process may copy it at any time with history_read(). */
struct history {
    _Atomic uint64_t calls; /* the number of the last call */
    _Atomic uint64_t entries[HISTORY_CALLS][2];
};

/* A consistent copy of a history. Calls are numbered from 1, and it holds those from `first` to
 * `last`. */
struct history_copy {
    uint64_t first, last;
    struct signature entries[HISTORY_CALLS];
};

/* Appends a call to the history, and returns the call's number. */
ALWAYS_INLINE uint64_t history_add(struct history *history, const struct call_label *label,
                                   uint32_t digest)
{
    uint64_t number = atomic_load_explicit(&history->calls, memory_order_relaxed) + 1;
    _Atomic uint64_t *entry = history->entries[number % HISTORY_CALLS];
    /* Release: a reader that sees an entry overwritten also sees the count that marks the old one
     * as lost, and a reader that sees the new count also sees the new entry. */
    atomic_store_explicit(&entry[0], label->packed, memory_order_release);
    atomic_store_explicit(&entry[1], (uint64_t)digest << 32 | label->call, memory_order_release);
    atomic_store_explicit(&history->calls, number, memory_order_release);
    return number;
}

/* Copies a history to the place where it will be continued. Others may be reading `to` already. */
void history_move(struct history *to, const struct history *from);

/* Copies a history, and leaves out any call that its writer may have overwritten meanwhile. */
void history_read(const struct history *history, struct history_copy *copy);

static inline struct signature history_at(const struct history_copy *copy, uint64_t number)
{
    return copy->entries[number % HISTORY_CALLS];
}

/* Returns the number of the first call in both histories whose digests differ, or 0 if there is
 * none. */
uint64_t history_difference(const struct history_copy *a, const struct history_copy *b);

/* Describes data that a rank refused, or expected and did not get. */
struct mismatch {
    int sender;   /* the rank that sent it, or was to */
    size_t room;  /* the bytes that the receiver had room for */
    size_t bytes; /* the bytes that were sent; 0 if the data belonged to another call */
};

/* Special values of `bytes`: the message was too long, and the host does not say by how much; and
 * the sender has said that its block is empty. */
#define LONGER_THAN_ROOM SIZE_MAX
#define EMPTY_BLOCK (SIZE_MAX - 1)

#endif
