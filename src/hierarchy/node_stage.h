/* The node's stage of a call: collectives among the ranks of this rank's node, which are numbered
 * from 0 here. Each is one step in shared memory or, where the node has none to spare, messages
 * that give the same bits. All ranks of the node must add them in one order. Each returns a step
 * that finishes when all of its own and `after` have. */
#ifndef CHOIR_HIERARCHY_NODE_STAGE_H
#define CHOIR_HIERARCHY_NODE_STAGE_H

#include "patterns/blocks.h"
#include "patterns/group.h"

/* Of no bytes, these two are the halves of a barrier. Only the root has a `to`, which may be
 * `from`. */
step node_broadcast(struct schedule *s, struct span data, int root, step after);
step node_reduce(struct schedule *s, struct span from, struct span to, int root, step after);

/* Blocks from `from.count` on are empty. `to` is apart from them, or this rank's own. */
step node_reduce_scatter(struct schedule *s, struct blocks from, struct span to, step after);

/* Rank 0 gets nothing. `to` is apart from `from`. */
step node_exscan(struct schedule *s, struct span from, struct span to, step after);

/* Each rank's own block is in its place already. */
step node_allgather(struct schedule *s, struct blocks blocks, step after);

/* Only the root has `blocks`. In these and the alltoall a receiver may have room to spare. */
step node_gather(struct schedule *s, struct span own, struct blocks blocks, int root, step after);
step node_scatter(struct schedule *s, struct blocks blocks, struct span own, int root, step after);

/* `to` may be `from` only if node_is_shared(). */
step node_alltoall(struct schedule *s, struct blocks from, struct blocks to, step after);

/* The edges of the call's neighbourhood that stay on the node. Only if node_is_shared(). */
step node_neighbours(struct schedule *s, step after);

bool node_is_shared(const struct schedule *s);

#endif
