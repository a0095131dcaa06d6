/* Allgathers and reduce-scatters over a group, in which member i owns block i. Each returns a step
 * that finishes when all of its steps have. Empty blocks cost no message.
 *
 * An allgather starts with the rank's own block in its place in `blocks`. A reduce-scatter reads
 * `from` and leaves the rank's own block of the result in its place in `work`, which has blocks of
 * the same sizes, may be `from`, and holds partial results elsewhere. It needs a commutative
 * operation, and an inbox with room for from's largest block (ring) or for all of it (circulant).
 *
 * A ring takes blocks that lie anywhere. The others need them in order and without gaps. */
#ifndef CHOIR_PATTERNS_EXCHANGE_H
#define CHOIR_PATTERNS_EXCHANGE_H

#include "patterns/blocks.h"
#include "patterns/group.h"
#include "patterns/inbox.h"

/* Blocks travel towards higher members if `direction` is 1, and towards lower if it is -1. */
step ring_allgather(struct schedule *s, const struct group *g, struct blocks blocks, int direction,
                    step after);
step ring_reduce_scatter(struct schedule *s, const struct group *g, struct blocks from,
                         struct blocks work, struct inbox *inbox, int direction, step after);

/* A ring allgather in which this member and the next higher start with several blocks each. */
step ring_complete(struct schedule *s, const struct group *g, struct blocks blocks,
                   struct interval held, struct interval next_holds, step after);

step bruck_allgather(struct schedule *s, const struct group *g, struct blocks blocks, int radix,
                     step after);

/* The same with blocks numbered from the rank's own, so that no message is split where it would
 * wrap round the end of the buffer. */
step bruck_allgather_rotated(struct schedule *s, const struct group *g, struct blocks blocks,
                             int radix, step after);

/* With a radix of at least the group's size these take one round of direct messages. */
step circulant_allgather(struct schedule *s, const struct group *g, struct blocks blocks, int radix,
                         step after);
step circulant_reduce_scatter(struct schedule *s, const struct group *g, struct blocks from,
                              struct blocks work, struct inbox *inbox, int radix, step after);

/* Recursive doubling, with any radix and size. */
step doubling_allgather(struct schedule *s, const struct group *g, struct blocks blocks, int radix,
                        step after);

/* Exchanges whole vectors, and combines in halves. `to` is exactly `from` or in another buffer. The
 * radix is a power of two, and the inbox needs room for `from` one time less than that. */
step doubling_allreduce(struct schedule *s, const struct group *g, struct span from, struct span to,
                        struct inbox *inbox, int radix, step after);

#endif
