/* The node's stage of a call: collectives among the ranks of this rank's node, as steps of a
 * schedule. Ranks and roots are numbered from 0 within the node.
 *
 * Each collective is one step in shared memory. Where the node has no shared memory to spare, it is
 * made of messages that give the same bits. All ranks of the node must add the same collectives in
 * the same order. Each function returns a step that finishes when `after` and all the steps that it
 * added have finished. It may change s->stream, so set that again before adding more messages. */
#ifndef CHOIR_HIERARCHY_NODE_STAGE_H
#define CHOIR_HIERARCHY_NODE_STAGE_H

#include "patterns/blocks.h"
#include "patterns/group.h"

/* A reduce and then a broadcast, both of 0 bytes, make a barrier. Only the root of a reduce has a
 * `to`, which may be `from`. */
step node_broadcast(struct schedule *s, struct span data, int root, step after);
step node_reduce(struct schedule *s, struct span from, struct span to, int root, step after);

/* Rank i gets the reduction of block i in `to`, and ranks from `from.count` on get nothing. `to` is
 * either this rank's own block of `from`, or overlaps none of them. */
step node_reduce_scatter(struct schedule *s, struct blocks from, struct span to, step after);

/* Rank 0 gets no result. `to` must not overlap `from`. */
step node_exscan(struct schedule *s, struct span from, struct span to, step after);

/* Each rank's own block must be in its place in `blocks` already. */
step node_allgather(struct schedule *s, struct blocks blocks, step after);

/* Only the root's `blocks` is used. In these two and in the alltoall, a receiver's block may be
 * longer than the data sent. */
step node_gather(struct schedule *s, struct span own, struct blocks blocks, int root, step after);
step node_scatter(struct schedule *s, struct blocks blocks, struct span own, int root, step after);

/* `to` may be the same as `from` only if node_is_shared(). */
step node_alltoall(struct schedule *s, struct blocks from, struct blocks to, step after);

/* Runs the call's neighbourhood collective on the edges that stay on this node. It may be called
 * only if node_is_shared(). */
step node_neighbours(struct schedule *s, step after);

/* Whether the node's stage runs in shared memory: the node has a team of several ranks, and the
 * call's elements are small enough for it. */
bool node_is_shared(const struct schedule *s);

#endif
