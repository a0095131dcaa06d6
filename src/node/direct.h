/* The direct path: every collective on the ranks of one node, as a step function over a lane.
 * A blocking call loops over it, and a nonblocking one is stepped whenever there is time. */
#ifndef CHOIR_NODE_DIRECT_H
#define CHOIR_NODE_DIRECT_H

#include "base/progress.h"
#include "node/lane.h"
#include "reduce/reduction.h"
#include "schedule/problem.h"

/* How far one stream of pieces has come. */
struct cursor {
    size_t round;
    int peer;
};

/* The blocks that a rank sends, or those that it receives, in an exchange. Peer i is the rank i + 1
 * places on, or back. */
struct side_blocks {
    const struct block *list; /* by rank; NULL for blocks of `bytes`, `stride` apart */
    size_t bytes, stride;
    int first_peer, end_peer;
};

struct direct {
    /* The caller's. */
    struct lane *lane;
    const struct problem *problem;
    const char *input;
    char *output;
    struct reduction *reduction;

    enum progress (*step)(struct direct *call);
    uint64_t base; /* the call's positions are [base, lane->next) */
    size_t piece, rounds;
    struct cursor out, in;
    struct side_blocks sent, received;
    size_t copied; /* bytes that went straight from a buffer to the output */
    int phase;
    int waiting; /* the root of a long broadcast: ranks that have no pass yet */
    double since;
    const char *ahead; /* see expect_input() */
};

/* Takes the call's positions. All ranks begin their calls in one order, each when the last is done.
 */
void direct_begin(struct direct *call);

/* Does a bounded amount of work. If lane->error is set afterwards, the call has failed. */
static inline enum progress direct_step(struct direct *call)
{
    enum progress progress = call->step(call);
    if (progress == PROGRESS_NONE)
        chores_do(&call->lane->chores);
    return progress;
}

/* Whether a rank's first step gives the others all that they need of it, on a lane that runs only
 * this call. */
bool direct_posts_at_once(const struct shape *shape, const struct cache_tree *tree);

/* Whether the direct path combines this call's inputs along the tree, and not from left to right.
 */
bool direct_uses_tree(const struct shape *shape, const struct cache_tree *tree);

/* The bits that it then gives, from all inputs in one place. */
void direct_fold_as_tree(const struct cache_tree *tree, struct reduction *reduction, void *out,
                         const void *const *inputs, size_t bytes);

#endif
