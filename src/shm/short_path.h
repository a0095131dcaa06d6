/* The shared-memory calls that take one position, and at most one post from each rank. At 100 ns a
 * call, a struct shm_call in memory shows. So they are inline, over a few values that a caller who
 * can wait keeps in registers; shm_begin() makes a step function of the same code. */
#ifndef CHOIR_SHM_SHORT_PATH_H
#define CHOIR_SHM_SHORT_PATH_H

#include "shm/pieces.h"

struct short_call {
    struct team *team;
    enum collective collective;
    size_t bytes;
    int root;
    struct cursor input, output;
    const struct reduction *reduction;
    uint64_t position;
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
        return bytes <= SHORTEST_PIECE;
    if (collective == SCAN || collective == EXSCAN)
        return bytes <= SLOT_ROOM;
    return short_path_may_apply(collective) && !team->tree &&
           (size_t)(team->size - 1) * bytes <= WHOLE_INPUTS_MOST;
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
    if (call->collective != BCAST || is_root)
        begin_copying(team, call->collective, call->bytes, false);
    if (!call->output.map &&
        (call->collective == BCAST ? !is_root : call->collective != REDUCE || is_root))
        expect_output_at(team, short_path_block(call, first).base, call->bytes);
}

/* Once: mark->round says whether it has been done. */
ALWAYS_INLINE bool short_path_post(const struct short_call *call, struct mark *mark,
                                   struct cursor from, int readers)
{
    return mark->round ||
           (mark->round = post_copy(call->team, call->position, from, call->bytes, readers));
}

ALWAYS_INLINE bool short_path_copy(const struct short_call *call, int writer, struct cursor to)
{
    const char *data = team_peek(call->team, writer, call->position, call->bytes, false);
    if (data)
        cursor_copy(to, cursor_flat(data), call->bytes);
    return data;
}

/* Each rank starts with its neighbour, so that not all pull on one writer's lines at once. */
ALWAYS_INLINE bool short_path_allgather(const struct short_call *call, struct mark *mark)
{
    struct team *team = call->team;
    if (!short_path_post(call, mark, call->input, READERS_ALL))
        return false;
    if (!mark->peer) {
        cursor_copy(short_path_block(call, team->rank), call->input, call->bytes);
        mark->peer = 1;
    }
    for (; mark->peer < team->size; mark->peer++)
        if (!short_path_copy(call, rank_after(team, mark->peer),
                             short_path_block(call, rank_after(team, mark->peer))))
            return false;
    team_all_have_reached(team, call->position);
    return true;
}

/* A barrier is an allreduce of no bytes. */
ALWAYS_INLINE bool short_path_reduce(const struct short_call *call, struct mark *mark)
{
    struct team *team = call->team;
    int readers = call->collective == REDUCE ? call->root : READERS_ALL;
    if (readers != team->rank && !short_path_post(call, mark, call->input, readers))
        return false;
    if (readers != team->rank && readers != READERS_ALL)
        return true;
    if (!peek_from(team, &mark->peer, team->size, call->position, call->bytes))
        return false;
    if (call->bytes)
        reduction_fold(call->reduction, call->output, operands_of(team, call->input, team->size),
                       call->bytes);
    team_all_have_reached(team, call->position);
    return true;
}

/* Posts that fit a slot never travel by message, so ranks may leave them unread. */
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
ALWAYS_INLINE bool short_path_scan(const struct short_call *call, struct mark *mark)
{
    struct team *team = call->team;
    int rank = team->rank, first = rank < TREE_FAN ? 0 : rank / TREE_FAN * TREE_FAN - 1;
    bool posts = rank + 1 < team->size, ends_group = (rank + 1) % TREE_FAN == 0;
    if (posts && !ends_group &&
        !short_path_post(call, mark, call->input, short_path_scan_readers(team)))
        return false;
    mark->peer = mark->peer < first ? first : mark->peer;
    if (!peek_from(team, &mark->peer, rank, call->position, call->bytes))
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
ALWAYS_INLINE bool short_path_step(const struct short_call *call, struct mark *mark)
{
    switch (call->collective) {
    case BCAST:
        return call->team->rank == call->root
                   ? short_path_post(call, mark, call->output, READERS_ALL)
                   : short_path_copy(call, call->root, call->output);
    case ALLGATHER:
        return short_path_allgather(call, mark);
    case SCAN:
    case EXSCAN:
        return short_path_scan(call, mark);
    default:
        return short_path_reduce(call, mark);
    }
}

#endif
