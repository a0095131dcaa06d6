/* Allgathers, reduce-scatters and an allreduce over a group, as building blocks for algorithms.
 * Member i owns block i. Each function returns a step that finishes when all of its steps have.
 * Empty blocks cost no message.
 *
 * An allgather starts with the rank's own block in its place in `blocks`.
 *
 * A reduce-scatter reads `from`, and leaves the rank's own block of the result in its place in
 * `work`. The other blocks of `work` hold partial results. `work` has blocks of the same sizes as
 * `from`, and may be `from` itself. The operation must be commutative. The inbox needs room for the
 * largest block of `from` (ring) or for all of `from` (circulant).
 *
 * The rings take blocks that lie anywhere. The others need them in order and without gaps. */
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

/* A ring allgather towards higher members, in which members start with several blocks each. This
 * member starts with the blocks `held`, and the next higher one with `next_holds`. No block is sent
 * to a member that started with it. */
step ring_complete(struct schedule *s, const struct group *g, struct blocks blocks,
                   struct interval held, struct interval next_holds, step after);

/* Bruck's allgather, in which each round multiplies the number of blocks that a member holds by
 * `radix`. */
step bruck_allgather(struct schedule *s, const struct group *g, struct blocks blocks, int radix,
                     step after);

/* Bruck's allgather on a rotated buffer, in which block i belongs to the member i places after this
 * rank. Then no message has to be split where it would wrap round the end of the buffer. */
step bruck_allgather_rotated(struct schedule *s, const struct group *g, struct blocks blocks,
                             int radix, step after);

/* The circulant allgather and reduce-scatter, which take ceil(log(size) / log(radix)) rounds for
 * any size of group. With a radix of at least the size, that is one round of direct messages. */
step circulant_allgather(struct schedule *s, const struct group *g, struct blocks blocks, int radix,
                         step after);
step circulant_reduce_scatter(struct schedule *s, const struct group *g, struct blocks from,
                              struct blocks work, struct inbox *inbox, int radix, step after);

/* An allgather by recursive doubling, for any radix and any size of group. */
step doubling_allgather(struct schedule *s, const struct group *g, struct blocks blocks, int radix,
                        step after);

/* An allreduce by recursive doubling, which exchanges whole vectors and combines them in the order
 * of repeated halving (see rounds.h). `to` is exactly `from`, or lies in another buffer. The radix
 * must be a power of two, and the inbox needs room for radix - 1 vectors. */
step doubling_allreduce(struct schedule *s, const struct group *g, struct span from, struct span to,
                        struct inbox *inbox, int radix, step after);

#endif
