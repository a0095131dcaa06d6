/* Describes a buffer as a list of blocks, of equal or unequal sizes, so that one builder serves a
 * collective with and without a list of counts. The steps that are made here skip empty blocks, so
 * builders need no special case for them. */
#ifndef CHOIR_PATTERNS_BLOCKS_H
#define CHOIR_PATTERNS_BLOCKS_H

#include "base/arithmetic.h"
#include "schedule/schedule.h"

/* Returns about as many bytes as a link carries in the time that an empty message takes, but from 4
 * to 256 KiB, which keeps schedules small. The value rests on a measurement, so the order of a
 * reduction must not depend on it. */
size_t latency_bytes(const struct schedule *s);

/* A buffer of `count` blocks. An index from `count` on is allowed, and gives an empty block. */
struct blocks {
    struct span whole;
    size_t element;           /* an even split cuts only at multiples of this many bytes */
    const struct block *list; /* offsets from whole.offset, or NULL for an even split */
    int count;
};

/* Splits `whole` into `count` blocks of whole elements. Their lengths differ by one element at
 * most, and the longer ones come first. */
struct blocks blocks_split(struct span whole, int count, size_t element);

/* Describes blocks that lie in `buffer` where `list` says. A NULL list, as from a failed
 * schedule_memory(), gives empty blocks, which let the builder run to its end. */
struct blocks blocks_listed(enum buffer buffer, const struct block *list, int count);

/* Returns blocks of the same sizes as `like` in fresh scratch space, in order and without gaps.
 * Only the blocks of `run` get space, and only they may be used. */
struct blocks blocks_in_scratch(struct schedule *s, struct blocks like, struct interval run);

struct span block_at(struct blocks blocks, int index);

/* Returns the length in bytes of the longest block. */
size_t blocks_longest(struct blocks blocks);

/* Returns the consecutive blocks of `run` as one span. They must lie in order and without gaps. */
struct span blocks_run(struct blocks blocks, struct interval run);

/* These add a step as schedule_send() and schedule_receive() do, but for an empty span they add
 * nothing and return `after`. */
step send_data(struct schedule *s, int peer, struct span from, step after);
step receive_data(struct schedule *s, int peer, struct span to, step after);

/* Adds one of several sends to a rank's children in a tree; call it for the most urgent first. The
 * send waits for `*turn`. A send of at least twice latency_bytes() should have the link to itself,
 * so it is synchronous and becomes the new `*turn`, for which the next one waits. Returns `done`
 * joined with the send. */
step send_in_turn(struct schedule *s, int peer, struct span from, step *turn, step done);

/* Adds a copy of `from` to the start of `to`, which may be longer. If `from` is empty or both start
 * at the same place, it adds nothing and returns `after`. */
step copy_data(struct schedule *s, struct span from, struct span to, step after);

/* Describes the call's input or output, which must be a buffer with a block for each rank. It uses
 * the call's list of blocks if there is one. The buffer of a reduction is split evenly. */
struct blocks view_by_rank(const struct schedule *s, enum buffer buffer);

/* Returns the buffer that holds only this rank's block: the input of a gather or allgather, or the
 * output of a scatter or reduce-scatter. */
struct span view_own(const struct schedule *s, enum buffer buffer);

/* Copies an allgather's input to this rank's block of the output. */
step place_own_block(struct schedule *s);

/* Like view_by_rank(), but lists only the blocks of the ranks on this rank's node, numbered as in
 * group_node(). */
struct blocks view_of_node(struct schedule *s, enum buffer buffer);

#endif
