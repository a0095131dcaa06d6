/* A buffer as a list of blocks, of equal or unequal sizes, and the steps that move them. */
#ifndef CHOIR_PATTERNS_BLOCKS_H
#define CHOIR_PATTERNS_BLOCKS_H

#include "base/arithmetic.h"
#include "patterns/blocks.h"
#include "schedule/schedule.h"

/* As many bytes as a link carries in the time that an empty message takes, within the bounds that
 * keep a schedule small. It rests on a measurement, so no order of a reduction may rest on it. */
size_t latency_bytes(const struct schedule *s);

/* Blocks from `count` on are empty. */
struct blocks {
    struct span whole;
    size_t element;
    const struct block *list; /* offsets from whole.offset, or NULL for an even split */
    int count;
};

/* `whole` cut between elements into blocks that differ by one element at most, the longer first. */
struct blocks blocks_split(struct span whole, int count, size_t element);

/* A list of blocks in one buffer. A NULL list, as from a failed schedule_memory(), gives empty
 * blocks, which let the builder run to its end. */
struct blocks blocks_listed(enum buffer buffer, const struct block *list, int count);

/* Blocks of the same sizes in fresh scratch space, in order and without gaps. Only those of `run`
 * get space, and only they may be used. */
struct blocks blocks_in_scratch(struct schedule *s, struct blocks like, struct interval run);

struct span block_at(struct blocks blocks, int index);

size_t blocks_longest(struct blocks blocks);

/* Several blocks as one span. They must lie in order and without gaps. */
struct span blocks_run(struct blocks blocks, struct interval run);

/* Like the schedule's own steps, but for an empty span they add nothing and return `after`. */
step send_data(struct schedule *s, int peer, struct span from, step after);
step receive_data(struct schedule *s, int peer, struct span to, step after);

/* One of several sends down a tree, the most urgent first. A long one has the link to itself: it
 * moves `*turn`, which the next waits for. Returns `done` joined with the send. */
step send_in_turn(struct schedule *s, int peer, struct span from, step *turn, step done);

/* Adds nothing for an empty span, or if both are the same. `to` may be the longer. */
step copy_data(struct schedule *s, struct span from, struct span to, step after);

/* A call's buffers as lists of blocks, so that one builder serves a collective with and without a
 * list of counts. */

/* The buffer that has a block for each rank. */
struct blocks view_by_rank(const struct schedule *s, enum buffer buffer);

/* The buffer that is only this rank's block in a gather, allgather, scatter or reduce-scatter. */
struct span view_own(const struct schedule *s, enum buffer buffer);

/* Copies an allgather's input to its block of the output. */
step place_own_block(struct schedule *s);

/* The blocks of this rank's node, where they lie in the buffer. */
struct blocks view_of_node(struct schedule *s, enum buffer buffer);

#endif
