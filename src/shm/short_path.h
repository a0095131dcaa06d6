/* The short path: the shared-memory calls in which each rank makes at most one post. These are the
 * barrier, and short broadcasts, allgathers, reductions and scans.
 *
 * Such a call takes about 100 ns, so even keeping a struct shm_call in memory would show. The code
 * is therefore inline and works on a few values, which a blocking caller keeps in registers. For
 * other callers, shm_begin() makes a step function of the same code.
 *
 * Call short_path_begin(), then short_path_step() until it returns true, and then leave_call().
 * Each function that takes part in a step returns false if it must be called again. */
#ifndef CHOIR_SHM_SHORT_PATH_H
#define CHOIR_SHM_SHORT_PATH_H

#include "shm/algorithms.h"

/* The arguments of a short call. `position` is the first that it owns. */
struct short_call {
    struct team *team;
    enum collective collective;
    size_t bytes;
    int root;
    struct cursor input, output;
    const struct reduction *reduction;
    uint64_t position;
    bool commutative;
};

ALWAYS_INLINE bool short_path_may_apply(enum collective collective)
{
    return collective == BARRIER || collective == BCAST || collective == ALLGATHER ||
           collective == ALLREDUCE || collective == REDUCE || collective == SCAN ||
           collective == EXSCAN;
}

ALWAYS_INLINE bool short_path_applies(const struct team *team, enum collective collective,
                                      size_t bytes)
{
    if (collective == BCAST || collective == ALLGATHER)
        return bytes <= SHORTEST_FRAGMENT;
    if (collective == SCAN || collective == EXSCAN)
        return bytes <= SLOT_ROOM;
    return short_path_may_apply(collective) &&
           (team->tree ? bytes <= SLOT_ROOM
                       : (size_t)(team->size - 1) * bytes <= WHOLE_INPUTS_MOST);
}

/* Returns whether the collective combines all ranks' inputs into one result. */
ALWAYS_INLINE bool short_path_folds_all(enum collective collective)
{
    return collective == BARRIER || collective == ALLREDUCE || collective == REDUCE;
}

ALWAYS_INLINE struct cursor short_path_block(const struct short_call *call, int rank)
{
    return cursor_at(call->output, (ptrdiff_t)((size_t)rank * call->bytes));
}

/* Reserves the call's positions: one, and one more for each level if the call climbs the tree. */
ALWAYS_INLINE void short_path_begin(const struct short_call *call)
{
    struct team *team = call->team;
    bool is_root = team->rank == call->root;
    int first = call->collective == ALLGATHER ? rank_after(team, 1) : 0;
    team->next = call->position + 1;
    if (short_path_folds_all(call->collective) && UNLIKELY(team->tree))
        team->next += (uint64_t)cache_tree_for(team->tree, call->commutative)->levels;
    if (call->collective != BCAST || is_root)
        begin_copying(team, call->collective, call->bytes, false);
    if (!call->output.map &&
        (call->collective == BCAST ? !is_root : call->collective != REDUCE || is_root))
        expect_output_at(team, short_path_block(call, first).base, call->bytes);
}

/* Makes this rank's post, unless point->round says that an earlier step has made it. */
ALWAYS_INLINE bool short_path_post(const struct short_call *call, struct resume_point *point,
                                   struct cursor from, int readers)
{
    return point->round ||
           (point->round = post_copy(call->team, call->position, from, call->bytes, readers));
}

/* Copies `writer`'s post to `to`. */
ALWAYS_INLINE bool short_path_copy(const struct short_call *call, int writer, struct cursor to)
{
    const char *data = team_peek(call->team, writer, call->position, call->bytes, false);
    if (data)
        copy_through_caches(call->team, to, data, call->bytes);
    return data;
}

/* Each rank starts with its neighbour, so that not all pull on one writer's lines at once. */
ALWAYS_INLINE bool short_path_allgather(const struct short_call *call, struct resume_point *point)
{
    struct team *team = call->team;
    if (!short_path_post(call, point, call->input, READERS_ALL))
        return false;
    if (!point->peer) {
        cursor_copy(short_path_block(call, team->rank), call->input, call->bytes);
        point->peer = 1;
    }
    for (; point->peer < team->size; point->peer++)
        if (!short_path_copy(call, rank_after(team, point->peer),
                             short_path_block(call, rank_after(team, point->peer))))
            return false;
    team_all_have_reached(team, call->position);
    return true;
}

/* Reduces on a team without a tree: each rank that gets the result folds all inputs itself. A
 * barrier is an allreduce of no bytes. */
ALWAYS_INLINE bool short_path_reduce(const struct short_call *call, struct resume_point *point)
{
    struct team *team = call->team;
    int readers = call->collective == REDUCE ? call->root : READERS_ALL;
    if (readers != team->rank && !short_path_post(call, point, call->input, readers))
        return false;
    if (readers != team->rank && readers != READERS_ALL)
        return true;
    if (!peek_from(team, &point->peer, team->size, call->position, call->bytes))
        return false;
    if (call->bytes)
        reduction_fold(call->reduction, call->output, operands_of(team, call->input, team->size),
                       call->bytes);
    team_all_have_reached(team, call->position);
    return true;
}

/* Folds the results of the children of this rank's subtree on `level` into team->partial. `self` is
 * this rank's index in the tree, and it leads the first child. point->peer counts the other
 * children whose results are already in team->inputs. */
ALWAYS_INLINE bool short_path_fold_level(const struct short_call *call, struct resume_point *point,
                                         const struct cache_tree *tree, int level, int self)
{
    struct team *team = call->team;
    int children = 0, end = self + cache_subtree(tree, level, self).count;
    for (int at = self; at < end; at += cache_subtree(tree, level - 1, at).count, children++)
        if (children > point->peer) {
            team->inputs[children] = team_peek(
                team, tree->rank_at[at], call->position + (uint64_t)level - 1, call->bytes, false);
            if (!team->inputs[children])
                return false;
            point->peer = children;
        }
    struct cursor own = level > 1 ? cursor_flat(team->partial) : call->input;
    if (call->bytes)
        reduction_fold(call->reduction, cursor_flat(team->partial),
                       (struct operands){team->inputs, (size_t)children, 0, own}, call->bytes);
    return true;
}

/* Reduces on a team with a tree, in the same order as reduce_tree.c. The first rank of each subtree
 * folds for it. A rank climbs for as long as it is first, and then posts its result for the rank
 * above it; the top rank posts the final result. point->round is the level that this rank's result
 * has reached, or the number of levels plus one once it has been posted. */
ALWAYS_INLINE bool short_path_climb(const struct short_call *call, struct resume_point *point)
{
    struct team *team = call->team;
    const struct cache_tree *tree = cache_tree_for(team->tree, call->commutative);
    int self = tree->position_of[team->rank], top = tree->levels, level = (int)point->round;
    int readers = call->collective == REDUCE ? call->root : READERS_ALL;
    for (; level < top && cache_subtree(tree, level + 1, self).first == self; level++) {
        if (!short_path_fold_level(call, point, tree, level + 1, self))
            return false;
        *point = (struct resume_point){(size_t)level + 1, 0};
    }
    if (level <= top) {
        int above =
            level < top ? tree->rank_at[cache_subtree(tree, level + 1, self).first] : readers;
        if (above != team->rank &&
            !post_copy(team, call->position + (uint64_t)level,
                       level ? cursor_flat(team->partial) : call->input, call->bytes, above))
            return false;
        point->round = (size_t)top + 1;
    }
    if (readers != team->rank && readers != READERS_ALL)
        return true;
    const char *result =
        self ? team_peek(team, tree->rank_at[0], call->position + (uint64_t)top, call->bytes, false)
             : team->partial;
    if (!result)
        return false;
    cursor_unpack(call->output, result, call->bytes);
    team_all_have_reached(team, call->position);
    return true;
}

/* Returns the readers of this rank's post in a scan: the ranks from the next one to the end of that
 * one's group. Without a tree it names all ranks. The lower ones need not read the post, because
 * one that fits its slot never overflows and so its writer does not wait for them. */
ALWAYS_INLINE int short_path_scan_readers(const struct team *team)
{
    int next = team->rank + 1, end = (next / TREE_FAN + 1) * TREE_FAN;
    return team->tree
               ? readers_in((struct interval){next, (end < team->size ? end : team->size) - next},
                            true)
               : READERS_ALL;
}

/* Scans in groups of TREE_FAN consecutive ranks. The last rank of a group posts the prefix for the
 * next group, and the others post their inputs. Each rank folds its group's prefix and the inputs
 * of the lower ranks in its group. */
ALWAYS_INLINE bool short_path_scan(const struct short_call *call, struct resume_point *point)
{
    struct team *team = call->team;
    int rank = team->rank, first = rank < TREE_FAN ? 0 : rank / TREE_FAN * TREE_FAN - 1;
    bool posts = rank + 1 < team->size, ends_group = (rank + 1) % TREE_FAN == 0;
    if (posts && !ends_group &&
        !short_path_post(call, point, call->input, short_path_scan_readers(team)))
        return false;
    point->peer = point->peer < first ? first : point->peer;
    if (!peek_from(team, &point->peer, rank, call->position, call->bytes))
        return false;
    struct operands operands = {team->inputs + first, (size_t)(rank - first + 1),
                                (size_t)(rank - first), call->input};
    if (UNLIKELY(posts && ends_group)) {
        struct post post =
            team_reserve(team, call->position, call->bytes, short_path_scan_readers(team));
        if (!post.data)
            return false;
        reduction_fold(call->reduction, cursor_flat(post.data), operands, call->bytes);
        team_publish(team, post, call->position, short_path_scan_readers(team));
    }
    operands.count -= call->collective == EXSCAN;
    if (operands.count)
        reduction_fold(call->reduction, call->output, operands, call->bytes);
    return true;
}

/* Does what it can of the call, and returns true once this rank has posted and read everything.
 * `point` must start as zeros. */
ALWAYS_INLINE bool short_path_step(const struct short_call *call, struct resume_point *point)
{
    switch (call->collective) {
    case BCAST:
        return call->team->rank == call->root
                   ? short_path_post(call, point, call->output, READERS_ALL)
                   : short_path_copy(call, call->root, call->output);
    case ALLGATHER:
        return short_path_allgather(call, point);
    case SCAN:
    case EXSCAN:
        return short_path_scan(call, point);
    default:
        return UNLIKELY(call->team->tree) ? short_path_climb(call, point)
                                          : short_path_reduce(call, point);
    }
}

#endif
