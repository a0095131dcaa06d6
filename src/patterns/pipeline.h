/* Pipelined broadcasts and reductions along any tree. The data travels in segments of about
 * `segment` bytes, of which only a few are in flight on a link at once. Each function returns a
 * step that finishes when all of its steps have. Trees that run at the same time each need a stream
 * of their own. */
#ifndef CHOIR_PATTERNS_PIPELINE_H
#define CHOIR_PATTERNS_PIPELINE_H

#include "patterns/tree.h"

#include <stdint.h>

/* The segment size that sends all the data as one message. */
#define UNSEGMENTED SIZE_MAX

/* Returns the call's segment parameter or, if the call sets none, a size that suits `bytes` passing
 * through `depth` hops. */
size_t chosen_segment(const struct schedule *s, size_t bytes, int depth);

/* Copies the root's `data` into everybody's. */
step pipeline_broadcast(struct schedule *s, const struct tree *tree, struct span data,
                        size_t segment, step after);

/* Combines everybody's `from` into the root's `to`. Other ranks that have children keep partial
 * results in their `to`, which may be `from`; a leaf does not use it. The scratch space is at most
 * from.bytes or a small constant, whichever is more. */
step pipeline_reduce(struct schedule *s, const struct tree *tree, struct span from, struct span to,
                     size_t segment, step after);

/* A prefix reduction along a chain, from its leaf to its root. A rank receives into `below` the
 * combined inputs of all ranks below it. It combines that with `from` into `sums`, and sends the
 * result to its parent. The leaf just sends `from`, and the root only receives. `from` may be
 * `below`. */
step pipeline_prefix(struct schedule *s, const struct tree *chain, struct span from,
                     struct span below, struct span sums, size_t segment, step after);

/* Reduces to the root and broadcasts the result into everybody's `to`. Each segment comes back down
 * while later ones still go up. */
step pipeline_allreduce(struct schedule *s, const struct tree *tree, struct span from,
                        struct span to, size_t segment, step after);

/* Broadcasts half of `data` along each of the two trees of tree_double_rooted(), on streams 0 and
 * 1. It leaves s->stream at 1. */
step pipeline_broadcast_double(struct schedule *s, const struct group *g, struct span data,
                               step after);

#endif
