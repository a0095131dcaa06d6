/* The shared-memory calls in which each rank makes at most one post. At 100 ns a
 * call, a struct shm_call in memory shows. So they are inline, over a few values that a caller who
 * can wait keeps in registers; shm_begin() makes a step function of the same code. */
#ifndef CHOIR_SHM_SHORT_PATH_H
#define CHOIR_SHM_SHORT_PATH_H

#include "shm/algorithms.h"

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

ALWAYS_INLINE bool short_path_folds_all(enum collective collective)
{
    return collective == BARRIER || collective == ALLREDUCE || collective == REDUCE;
}

ALWAYS_INLINE struct cursor short_path_block(const struct short_call *call, int rank)
{
    return cursor_at(call->output, (ptrdiff_t)((size_t)rank * call->bytes));
}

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

/* Once: mark->round says whether it has been done. */
ALWAYS_INLINE bool short_path_post(const struct short_call *call, struct mark *point,
                                   struct cursor from, int readers)
{
    return point->round ||
           (point->round = post_copy(call->team, call->position, from, call->bytes, readers));
}

ALWAYS_INLINE bool short_path_copy(const struct short_call *call, int writer, struct cursor to)
{
    const char *data = team_peek(call->team, writer, call->position, call->bytes, false);
    if (data)
        copy_through_caches(call->team, to, data, call->bytes);
    return data;
}

/* Each rank starts with its neighbour, so that not all pull on one writer's lines at once. */
ALWAYS_INLINE bool short_path_allgather(const struct short_call *call, struct mark *point)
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

/* A barrier is an allreduce of no bytes. */
ALWAYS_INLINE bool short_path_reduce(const struct short_call *call, struct mark *point)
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

/* Folds the results of the subtrees below this rank's on a level into team->partial. mark->peer is
 * the number of those whose results are in team->inputs. */
ALWAYS_INLINE bool short_path_fold_level(const struct short_call *call, struct mark *point,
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

/* The same on many ranks, with the order of reduce_tree.c. The first rank of each subtree folds for
 * it, and posts its result once it is no longer first. mark->round is the level of that result, or
 * one above the tree's when it has been posted. */
ALWAYS_INLINE bool short_path_climb(const struct short_call *call, struct mark *point)
{
    struct team *team = call->team;
    const struct cache_tree *tree = cache_tree_for(team->tree, call->commutative);
    int self = tree->position_of[team->rank], top = tree->levels, level = (int)point->round;
    int readers = call->collective == REDUCE ? call->root : READERS_ALL;
    for (; level < top && cache_subtree(tree, level + 1, self).first == self; level++) {
        if (!short_path_fold_level(call, point, tree, level + 1, self))
            return false;
        *point = (struct mark){(size_t)level + 1, 0};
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

/* Posts that fit a slot never overflow, so ranks may leave them unread. */
ALWAYS_INLINE int short_path_scan_readers(const struct team *team)
{
    int next = team->rank + 1, end = (next / TREE_FAN + 1) * TREE_FAN;
    return team->tree
               ? readers_in((struct interval){next, (end < team->size ? end : team->size) - next},
                            true)
               : READERS_ALL;
}

/* Ranks form groups of TREE_FAN. Each folds the prefix of its group and the inputs below it there.
 * The last rank of a group posts the next group's prefix, and the others their inputs. */
ALWAYS_INLINE bool short_path_scan(const struct short_call *call, struct mark *point)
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
    operands.ways -= call->collective == EXSCAN;
    if (operands.ways)
        reduction_fold(call->reduction, call->output, operands, call->bytes);
    return true;
}

/* True once this rank has posted and read everything. `mark` starts at zeros. */
ALWAYS_INLINE bool short_path_step(const struct short_call *call, struct mark *point)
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
