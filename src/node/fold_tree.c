/* A barrier or short reduction on many ranks: partial results climb the tree, and the result comes
 * down it again. No rank looks at more flags than it has children, and one for its parent. */
#include "node/pieces.h"

enum {
    /* Beyond this, slices win: there every core works. */
    TREE_MOST = 2048
};

enum phase {
    GATHERING,
    WAITING,
    SPREADING
};

bool direct_uses_tree(const struct shape *shape, const struct cache_tree *tree)
{
    bool to_one_place = shape->collective == BARRIER || shape->collective == ALLREDUCE ||
                        shape->collective == REDUCE;
    return tree && to_one_place && shape->bytes <= TREE_MOST && !shape->rounds_once &&
           (shape->commutative || tree->in_rank_order);
}

static void fold_subtree(const struct cache_tree *tree, int rank, struct reduction *reduction,
                         char *out, const void *const *inputs, size_t bytes)
{
    _Alignas(16) char below[TREE_MOST];
    memcpy(out, inputs[rank], bytes);
    for (int child = tree->of[rank].first_child; child != NOBODY;
         child = tree->of[child].next_sibling) {
        fold_subtree(tree, child, reduction, below, inputs, bytes);
        reduction_combine(reduction, out, out, below, bytes);
    }
}

void direct_fold_as_tree(const struct cache_tree *tree, struct reduction *reduction, void *out,
                         const void *const *inputs, size_t bytes)
{
    _Alignas(16) char result[TREE_MOST];
    fold_subtree(tree, tree->top, reduction, result, inputs, bytes);
    memcpy(out, result, bytes);
}

static void fold_family(struct direct *call, char *to)
{
    struct lane *lane = call->lane;
    lane->inputs[0] = call->input;
    if (call->problem->shape.bytes)
        reduction_fold(call->reduction, to, lane->inputs, (size_t)lane->child_count + 1,
                       call->problem->shape.bytes);
}

/* Position `base` goes up, and base + 1 down or, in a reduce, from the top to the root. */
static bool gather(struct direct *call, int root)
{
    struct lane *lane = call->lane;
    size_t bytes = call->problem->shape.bytes;
    for (; call->in.peer < lane->child_count; call->in.peer++) {
        const char *data = lane_peek(lane, lane->children[call->in.peer], call->base, bytes, false);
        if (!data)
            return false;
        lane->inputs[call->in.peer + 1] = data;
    }
    int parent = lane->tree->of[lane->rank].parent;
    if (parent == NOBODY && (root == NOBODY || root == lane->rank)) {
        fold_family(call, call->output);
        return true;
    }
    uint64_t position = call->base + (parent == NOBODY);
    int reader = parent == NOBODY ? root : parent;
    struct post post = lane_reserve(lane, position, bytes, reader);
    if (!post.data)
        return false;
    fold_family(call, post.data);
    lane_publish(lane, post, position, reader);
    return true;
}

static bool await_result(struct direct *call, int root)
{
    struct lane *lane = call->lane;
    size_t bytes = call->problem->shape.bytes;
    if (lane->rank == lane->tree->top || (root != NOBODY && root != lane->rank))
        return true;
    int writer = root == NOBODY ? lane->tree->of[lane->rank].parent : lane->tree->top;
    const char *data = lane_peek(lane, writer, call->base + 1, bytes, false);
    if (data)
        copy_bytes(call->output, data, bytes);
    return data;
}

static enum progress fold_tree(struct direct *call)
{
    const struct problem *problem = call->problem;
    int root = problem->shape.collective == REDUCE ? problem->root : NOBODY;
    if (call->phase == GATHERING && gather(call, root))
        call->phase = WAITING;
    if (call->phase == WAITING && await_result(call, root))
        call->phase = SPREADING;
    if (call->phase != SPREADING)
        return PROGRESS_NONE;
    if (root == NOBODY && call->lane->child_count &&
        !post_copy(call->lane, call->base + 1, call->output, problem->shape.bytes,
                   READERS_CHILDREN))
        return PROGRESS_NONE;
    return direct_finish(call);
}

void fold_tree_begin(struct direct *call)
{
    /* Three positions, so that successive calls use the whole ring. */
    direct_plan(call, fold_tree, 3);
}
