/* Reduce, allreduce and reduce-scatter on many ranks, where short_path.h does not apply. Partial
 * results climb the cache tree, so that no rank folds more than TREE_FAN operands at once. The
 * ranks that need the result read it from those that finished it.
 *
 * The message goes in rounds of up to one large cell, and each round is cut into blocks of a few
 * KiB. In each subtree every block has one owner, which folds it from the block's owners in the
 * child subtrees. With fewer blocks than ranks, only some ranks own one; with more, each owns
 * several. So with little data one rank folds for each subtree, and with much data all do. The bits
 * are the same either way.
 *
 * A round goes through stages: stage 0 posts the input, stage l folds on level l of the tree and
 * posts the result, and the last stage collects the final result. Turn t takes round (t - s)
 * through stage s, the latest stage first, which gives the other ranks a turn's time to answer.
 *
 * A rank's tree position is its index in the tree's order (topology/cache_tree.h). It has nothing
 * to do with the positions of posts. */
#include "shm/reduce.h"

#include <stdlib.h>

enum {
    SHORTEST_BLOCK = 4096,
    LARGEST_ELEMENT = SHORTEST_BLOCK
};

bool shm_uses_tree(const struct shape *shape, const struct cache_tree *tree)
{
    enum family family = collective_family(shape->collective);
    bool folds_all = family == FAMILY_BARRIER ||
                     (collective_reduces(shape->collective) && family != FAMILY_SCAN);
    return tree && folds_all && !shape->rounds_once && shape->element <= LARGEST_ELEMENT;
}

/* Folds the range `tile` of the operands into `out`, for the subtree on `level` that starts at tree
 * position `first`. */
static void fold_subtree(const struct cache_tree *tree, int level, int first,
                         const struct reduction *reduction, char *out,
                         const struct operands *operands, struct block tile)
{
    if (!level) {
        size_t rank = (size_t)tree->rank_at[first];
        struct cursor input =
            rank == operands->own_index ? operands->own : cursor_flat(operands->inputs[rank]);
        cursor_pack(out, cursor_at(input, tile.offset), tile.bytes);
        return;
    }
    _Alignas(16) char child[LARGEST_ELEMENT];
    int end = first + cache_subtree(tree, level, first).count;
    ASSUME(first < end);
    for (int at = first; at < end; at += cache_subtree(tree, level - 1, at).count) {
        fold_subtree(tree, level - 1, at, reduction, at == first ? out : child, operands, tile);
        if (at > first)
            reduction_combine(reduction, cursor_flat(out), cursor_flat(out), cursor_flat(child),
                              tile.bytes);
    }
}

void shm_fold_as_tree(const struct cache_tree *tree, const struct reduction *reduction,
                      struct cursor out, const struct operands *operands, size_t bytes)
{
    _Alignas(16) char result[LARGEST_ELEMENT];
    size_t most = reduction_count(reduction, sizeof result) * reduction->element;
    for (size_t at = 0; at < bytes; at += most) {
        struct block tile = {(ptrdiff_t)at, smaller(most, bytes - at)};
        fold_subtree(tree, tree->levels, 0, reduction, result, operands, tile);
        cursor_unpack(cursor_at(out, tile.offset), result, tile.bytes);
    }
}

/* One round of the message, and how it is cut into blocks. */
struct round {
    const struct cache_tree *tree;
    int self; /* this rank's tree position */
    size_t number;
    /* The round's range of the message. */
    struct block data;
    /* Blocks are cut at multiples of `unit`: a cache line, or an element if those do not fill a
     * line exactly. The round has `units` of them. */
    size_t unit, units;
    int blocks;
};

static struct round round_of(const struct shm_call *call, size_t number)
{
    const struct cache_tree *tree =
        cache_tree_for(call->team->tree, call->problem->shape.commutative);
    struct round round = {tree,   tree->position_of[call->team->rank],
                          number, fragment_of(call, whole_message(call), number),
                          1,      0,
                          1};
    if (round.data.bytes) {
        size_t element = call->reduction->element;
        round.unit = CACHE_LINE % element ? element : CACHE_LINE;
        round.units = divide_up(round.data.bytes, round.unit);
        round.blocks = (int)larger(smaller(round.data.bytes / SHORTEST_BLOCK, round.units), 1);
    }
    return round;
}

/* Returns the bytes that a run of blocks covers, relative to the start of the round. */
static struct block bytes_of(const struct round *round, struct interval blocks)
{
    size_t edges[2];
    for (int i = 0; i < 2; i++)
        edges[i] = smaller(round->units * (size_t)(blocks.first + i * blocks.count) /
                               (size_t)round->blocks * round->unit,
                           round->data.bytes);
    return (struct block){(ptrdiff_t)edges[0], edges[1] - edges[0]};
}

/* Returns the tree positions that own blocks in the subtree on `level` that contains `position`.
 * They shift from round to round, which spreads the work. */
static struct interval owners_in(const struct round *round, int level, int position)
{
    struct interval subtree = cache_subtree(round->tree, level, position);
    int count = subtree.count < round->blocks ? subtree.count : round->blocks;
    size_t shift = round->number * (size_t)count % (size_t)(subtree.count - count + 1);
    return (struct interval){subtree.first + (int)shift, count};
}

/* Returns the tree position among `owners` that owns a block. */
static int owner_of(const struct round *round, struct interval owners, int block)
{
    return owners.first + block * owners.count / round->blocks;
}

/* Returns the blocks that a tree position owns, which are none if it is not among `owners`. */
static struct interval blocks_of(const struct round *round, struct interval owners, int position)
{
    int index = position - owners.first;
    if (index < 0 || index >= owners.count)
        return (struct interval){0, 0};
    int first = (index * round->blocks + owners.count - 1) / owners.count;
    return (struct interval){
        first, ((index + 1) * round->blocks + owners.count - 1) / owners.count - first};
}

/* Returns the team position of the posts of a stage in a turn. Later stages come first in a turn,
 * so they get the lower positions. A call of one round has only one stage in each turn, and takes
 * one position for each. */
static uint64_t position_of(const struct shm_call *call, int levels, size_t turn, int stage)
{
    return call->base + (call->rounds == 1
                             ? (uint64_t)stage
                             : (turn + 1) * (uint64_t)(levels + 1) - 1 - (uint64_t)stage);
}

/* Returns where this rank keeps its own result of a stage, at `offset` in the round. For stage 0
 * that is the input. */
static struct cursor own_result(const struct shm_call *call, const struct round *round, int stage,
                                ptrdiff_t offset)
{
    if (!stage)
        return input_at(call, round->data.offset + offset);
    return cursor_flat(
        displace(call->team->partials, (ptrdiff_t)((size_t)(stage - 1) * call->fragment) + offset));
}

/* Returns the range `wanted` of the result of a stage from the rank at tree position `position`,
 * whose post covers the range `posted` of the round. Returns NULL until that post has arrived. */
static const char *posted_result(struct shm_call *call, const struct round *round, int stage,
                                 int position, struct block posted, struct block wanted)
{
    uint64_t at = position_of(call, round->tree->levels, round->number + (size_t)stage, stage);
    const char *data =
        team_peek(call->team, round->tree->rank_at[position], at, posted.bytes, false);
    /* team_peek() has counted the whole post, but only the wanted range is read. */
    call->team->bytes_read -= data ? posted.bytes - wanted.bytes : 0;
    return data ? data + (wanted.offset - posted.offset) : NULL;
}

/* Folds the next of this rank's blocks `own` on a level, for as long as their owner stays the same
 * in each child. call->copied counts the blocks that are done. Returns false if a child's result
 * has not arrived yet. */
static bool fold_some(struct shm_call *call, const struct round *round, int level,
                      struct interval own)
{
    struct interval subtree = cache_subtree(round->tree, level, round->self);
    struct interval blocks = {own.first + (int)call->copied, own.count - (int)call->copied};
    int writers[TREE_FAN], children = 0;
    struct interval theirs[TREE_FAN];
    for (int at = subtree.first; at < subtree.first + subtree.count;
         at += cache_subtree(round->tree, level - 1, at).count, children++) {
        struct interval owners = owners_in(round, level - 1, at);
        writers[children] = owner_of(round, owners, blocks.first);
        theirs[children] = blocks_of(round, owners, writers[children]);
        blocks.count =
            (int)smaller((size_t)blocks.count,
                         (size_t)(theirs[children].first + theirs[children].count - blocks.first));
    }
    struct block range = bytes_of(round, blocks);
    struct operands operands = {call->team->inputs, (size_t)children, 0, cursor_flat(NULL)};
    for (; call->in.peer < children; call->in.peer++) {
        int child = call->in.peer;
        if (writers[child] != round->self &&
            !(operands.inputs[child] = posted_result(call, round, level - 1, writers[child],
                                                     bytes_of(round, theirs[child]), range)))
            return false;
    }
    /* A fold always takes one operand from `own`. If this rank has none, that is the first. */
    operands.own = cursor_flat(operands.inputs[0]);
    for (int child = 0; child < children; child++)
        if (writers[child] == round->self) {
            operands.own_index = (size_t)child;
            operands.own = own_result(call, round, level - 1, range.offset);
        }
    if (range.bytes)
        reduction_fold(call->reduction, own_result(call, round, level, range.offset), operands,
                       range.bytes);
    call->in.peer = 0;
    call->copied += (size_t)blocks.count;
    return true;
}

/* Takes a round through one stage: folds this rank's blocks, and posts them for their owners on the
 * next level, or at the top for the ranks that get the result. Returns false if it has to wait. */
static bool fold_and_post(struct shm_call *call, const struct round *round, int stage)
{
    struct team *team = call->team;
    struct interval own = blocks_of(round, owners_in(round, stage, round->self), round->self);
    if (!own.count)
        return true;
    while (stage && call->copied < (size_t)own.count)
        if (!fold_some(call, round, stage, own))
            return false;
    int readers = result_readers(call);
    if (stage < round->tree->levels) {
        struct interval above = owners_in(round, stage + 1, round->self);
        int first = owner_of(round, above, own.first),
            last = owner_of(round, above, own.first + own.count - 1);
        readers = first == last ? round->tree->rank_at[first]
                                : readers_in((struct interval){first, last - first + 1},
                                             round->tree != team->tree);
    }
    struct block range = bytes_of(round, own);
    return readers == team->rank ||
           post_copy(team,
                     position_of(call, round->tree->levels, round->number + (size_t)stage, stage),
                     own_result(call, round, stage, range.offset), range.bytes, readers);
}

/* Returns the range of the input whose result goes to this rank's output. */
static struct block result_due(const struct shm_call *call)
{
    const struct problem *problem = call->problem;
    if (collective_family(problem->shape.collective) != FAMILY_REDUCE_SCATTER)
        return whole_message(call);
    return block_of(problem->input_blocks, problem->rank, problem->own_bytes);
}

/* Copies what this rank gets of a round's result from its owners at the top of the tree. Returns
 * false if it has to wait. */
static bool collect(struct shm_call *call, const struct round *round)
{
    int top = round->tree->levels;
    struct interval owners = owners_in(round, top, 0);
    struct block due = result_due(call);
    due.offset -= round->data.offset;
    for (; gets_result(call) && call->in.peer < owners.count; call->in.peer++) {
        int owner = owners.first + call->in.peer;
        struct block posted = bytes_of(round, blocks_of(round, owners, owner));
        ptrdiff_t start = posted.offset > due.offset ? posted.offset : due.offset;
        ptrdiff_t ends[] = {posted.offset + (ptrdiff_t)posted.bytes,
                            due.offset + (ptrdiff_t)due.bytes};
        ptrdiff_t end = ends[ends[1] < ends[0]];
        struct block range = start < end ? (struct block){start, (size_t)(end - start)}
                                         : (struct block){posted.offset, 0};
        struct cursor from = own_result(call, round, top, range.offset);
        if (owner != round->self &&
            !(from.base = (char *)posted_result(call, round, top, owner, posted, range)))
            return false;
        if (range.bytes)
            copy_to_output(call, range.offset - due.offset, from, range.bytes);
    }
    return true;
}

/* Grows team->partials to `bytes`. The team keeps the buffer, so that a repeated call allocates
 * nothing. Returns false if memory runs out. */
static bool make_room_for_partials(struct team *team, size_t bytes)
{
    if (bytes <= team->partials_room)
        return true;
    free(team->partials);
    team->partials = malloc(bytes);
    team->partials_room = team->partials ? bytes : 0;
    return team->partials;
}

static enum progress reduce_tree(struct shm_call *call)
{
    struct team *team = call->team;
    int levels = cache_tree_for(team->tree, call->problem->shape.commutative)->levels;
    /* If memory runs out, the next step tries again. */
    if (!make_room_for_partials(team, (size_t)levels * call->fragment))
        return PROGRESS_NONE;
    size_t turn = call->out.round;
    for (; call->phase <= levels + 1; call->phase++, call->copied = 0, call->in.peer = 0) {
        int stage = levels + 1 - call->phase;
        if (turn < (size_t)stage || turn - (size_t)stage >= call->rounds)
            continue;
        struct round round = round_of(call, turn - (size_t)stage);
        if (!(stage > levels ? collect(call, &round) : fold_and_post(call, &round, stage)))
            return PROGRESS_NONE;
    }
    if (turn < call->rounds + (size_t)levels) {
        team_done_below(team,
                        position_of(call, levels, turn, call->rounds == 1 ? (int)turn : levels));
        call->out.round++;
        call->phase = 0;
        return PROGRESS_SOME;
    }
    if (gets_result(call))
        team_all_have_reached(team, call->base);
    return shm_finish(call);
}

void reduce_tree_begin(struct shm_call *call)
{
    size_t bytes = call->problem->shape.bytes;
    size_t stages =
        (size_t)cache_tree_for(call->team->tree, call->problem->shape.commutative)->levels + 1;
    call->fragment = bytes <= LARGE_CELL ? bytes : whole_elements(call, LARGE_CELL);
    call->rounds = rounds_for(bytes, call->fragment);
    note_footprint(call, 2 * bytes);
    start_algorithm(call, reduce_tree,
                    call->rounds == 1 ? stages : (call->rounds + stages - 1) * stages);
}
