/* Broadcasts and reductions along any tree, segment by segment with a window. Each returns a step
 * that finishes when all of its steps have. Trees that run at once each need their own stream. */
#ifndef CHOIR_PATTERNS_PIPELINE_H
#define CHOIR_PATTERNS_PIPELINE_H

#include "patterns/tree.h"

#include <stdint.h>

#define UNSEGMENTED SIZE_MAX

/* The call's segment size or, if it names none, one that suits `bytes` passing `depth` hops. */
size_t chosen_segment(const struct schedule *s, size_t bytes, int depth);

step pipeline_broadcast(struct schedule *s, const struct tree *tree, struct span data,
                        size_t segment, step after);

/* Combines everybody's `from` into the root's `to`. Other ranks that have children keep partial
 * results in their `to`, which may be `from`; a leaf does not use it. Takes scratch space of at
 * most from.bytes, or a small constant. */
step pipeline_reduce(struct schedule *s, const struct tree *tree, struct span from, struct span to,
                     size_t segment, step after);

/* Along a chain: what the child sends stays in `below`, and the parent gets that combined with
 * `from`, by way of `sums`. `from` may be `below`. */
step pipeline_prefix(struct schedule *s, const struct tree *chain, struct span from,
                     struct span below, struct span sums, size_t segment, step after);

/* Each segment comes back down into everybody's `to` while the later ones still go up. */
step pipeline_allreduce(struct schedule *s, const struct tree *tree, struct span from,
                        struct span to, size_t segment, step after);

/* A broadcast in which each tree of tree_double_rooted() carries half, on streams 0 and 1. */
step pipeline_broadcast_double(struct schedule *s, const struct group *g, struct span data,
                               step after);

#endif
