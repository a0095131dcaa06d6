/* The shared-memory path: every collective among the ranks of one node, as a step function over a
 * team (team.h). A step never blocks and never calls the host. A blocking call loops over it, and a
 * nonblocking call is stepped whenever there is time.
 *
 * Fill in the first fields of a struct shm_call, call shm_begin(), and then call shm_step() until
 * it returns PROGRESS_DONE or team->error is set. */
#ifndef CHOIR_SHM_PATH_H
#define CHOIR_SHM_PATH_H

#include "collective/collective.h"
#include "pack/reduction.h"
#include "schedule/problem.h"
#include "shm/team.h"

/* Where a loop over rounds and peers goes on in the next step. In general, round r moves the r-th
 * fragment of each block. */
struct resume_point {
    size_t round;
    int peer;
};

/* The blocks that a rank sends, or those that it receives, in alltoall.c. Peer i is the rank whose
 * sum with this rank is i, modulo the team's size, so both ranks of a pair give each other the same
 * peer number. */
struct side_blocks {
    /* The blocks by rank, or NULL if all have `bytes` and lie `stride` apart. */
    const struct block *list;
    size_t bytes, stride;
    /* The peers in [first_peer, end_peer) have a block. */
    int first_peer, end_peer;
};

/* One running call. */
struct shm_call {
    /* The caller sets these before shm_begin(). */
    struct team *team;
    const struct problem *problem;
    struct cursor input, output;
    const struct reduction *reduction;

    /* The rest is the algorithm's state. */
    enum progress (*step)(struct shm_call *call);
    uint64_t base; /* the call's positions are [base, team->next) */
    /* The length of a full fragment, and the number of rounds. */
    size_t fragment, rounds;
    /* How far posting and reading have come. */
    struct resume_point out, in;
    struct side_blocks sent, received;
    /* In alltoall.c, how much of this rank's block for itself has been copied. neighbours.c and
     * reduce_tree.c keep counts of their own here. */
    size_t copied;
    /* Where in its round or turn the algorithm goes on. Each one numbers its phases from 0. */
    int phase;
    /* At the root of a long broadcast: how many ranks have no pass yet, and since when the root has
     * been holding back a pass for them, or 0. */
    int unserved;
    double waiting_since;
    const char *next_input; /* see expect_input() */
};

/* Chooses the algorithm and reserves the call's positions. All ranks must begin their calls in the
 * same order, each when their previous call is done. */
void shm_begin(struct shm_call *call);

/* Uses an idle turn, which is a step in which the call cannot go on: serves the ranks that fetch
 * from this one, and prefetches. */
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

/* Takes a step for a rank that is about to leave the call unattended. It posts further ahead of
 * what it has read than would be fastest, as far as there are cells, so that the others can go on
 * without it. */
enum progress shm_step_ahead(struct shm_call *call);

/* Returns whether the other ranks are known to need nothing more from this rank in a call that has
 * begun. */
bool shm_has_given_all(const struct shm_call *call);

/* Returns whether a rank's first step gives the others all that they need from it, on a team that
 * runs only this call. All ranks must get the same answer, so it is false for a call across nodes,
 * whose trees may differ. */
bool shm_posts_at_once(const struct shape *shape, const struct cache_tree *tree);

/* Returns whether the shared-memory path combines this call's inputs along the cache tree, rather
 * than from left to right. */
bool shm_uses_tree(const struct shape *shape, const struct cache_tree *tree);

/* Folds operands that are all in this rank's memory in the order of the cache tree. The result has
 * the same bits as that of the shared-memory path. */
void shm_fold_as_tree(const struct cache_tree *tree, const struct reduction *reduction,
                      struct cursor out, const struct operands *operands, size_t bytes);

#endif
