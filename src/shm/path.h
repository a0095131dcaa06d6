/* The shared-memory path: every collective on the ranks of one node, as a step function over a
 * team. A blocking call loops over it, and a nonblocking one is stepped whenever there is time. */
#ifndef CHOIR_SHM_PATH_H
#define CHOIR_SHM_PATH_H

#include "collective/collective.h"
#include "pack/reduction.h"
#include "schedule/problem.h"
#include "shm/team.h"

/* How far one stream of pieces has come. */
struct mark {
    size_t round;
    int peer;
};

/* The blocks that a rank sends, or those that it receives, in an exchange. Peer i is the rank whose
 * sum with this one is i, modulo their number. */
struct side_blocks {
    const struct block *list; /* by rank; NULL for blocks of `bytes`, `stride` apart */
    size_t bytes, stride;
    int first_peer, end_peer;
};

struct shm_call {
    /* The caller's. */
    struct team *team;
    const struct problem *problem;
    struct cursor input, output;
    const struct reduction *reduction;

    enum progress (*step)(struct shm_call *call);
    uint64_t base; /* the call's positions are [base, team->next) */
    size_t fragment, rounds;
    struct mark out, in;
    struct side_blocks sent, received;
    size_t copied; /* bytes that went straight from a buffer to the output */
    int phase;
    int unserved; /* the root of a long broadcast: ranks that have no pass yet */
    double waiting_since;
    const char *next_input; /* see expect_input() */
};

/* Takes the call's positions. All ranks begin their calls in one order, each when the last is
 * done. */
void shm_begin(struct shm_call *call);

/* What a rank does while it waits. */
ALWAYS_INLINE void shm_idle(struct team *team)
{
    if (UNLIKELY(!team_is_settled(team)))
        team_settle(team);
    idle_prefetch(&team->prefetch);
}

/* Does a bounded amount of work. If team->error is set afterwards, the call has failed. */
static inline enum progress shm_step(struct shm_call *call)
{
    enum progress progress = call->step(call);
    if (progress == PROGRESS_NONE)
        shm_idle(call->team);
    return progress;
}

/* The same for a rank that is about to leave the call alone: it posts further ahead of what it has
 * read than would be fastest, as far as there are chunks. */
enum progress shm_step_ahead(struct shm_call *call);

/* Whether the others are known to need nothing more of this rank in a call that has begun. */
bool shm_has_given_all(const struct shm_call *call);

/* Whether a rank's first step gives the others all that they need of it, on a team that runs only
 * this call. Never across nodes, where ranks have different trees. */
bool shm_posts_at_once(const struct shape *shape, const struct cache_tree *tree);

/* Whether the shared-memory path combines this call's inputs along the tree, and not from left to
 * right. */
bool shm_uses_tree(const struct shape *shape, const struct cache_tree *tree);

/* Folds inputs that are all at hand in the order of that tree, and so with the same result. */
void shm_fold_as_tree(const struct cache_tree *tree, const struct reduction *reduction,
                      struct cursor out, const struct operands *operands, size_t bytes);

#endif
