/* The collectives among one node's ranks, each in two forms: a single step in shared memory, and a
 * schedule of messages for a node that has none. */
#include "hierarchy/node_stage.h"

#include "algorithms/table.h"
#include "patterns/exchange.h"
#include "patterns/tree.h"

static const struct span nothing = {BUFFER_SCRATCH, 0, 0};

bool node_is_shared(const struct schedule *s)
{
    const struct shape *shape = &s->problem->shape;
    int ranks = group_node(s).size;
    return shape->shared && ranks > 1 && element_fits_shared_memory(shape->element, ranks);
}

/* Returns the problem for a step in shared memory. It has no layout. */
static struct problem node_problem(const struct schedule *s, enum collective collective,
                                   size_t bytes, int root)
{
    const struct shape *shape = &s->problem->shape;
    return (struct problem){.shape = {collective, NULL, bytes, shape->element, shape->commutative},
                            .rank = group_node(s).self,
                            .root = root,
                            .own_bytes = bytes,
                            .tree = s->problem->tree};
}

/* Returns `blocks` as a list with an entry for each rank of the node, with offsets that count from
 * blocks.whole. Returns NULL if memory runs out. */
static const struct block *list_of(struct schedule *s, struct blocks blocks)
{
    int ranks = group_node(s).size;
    struct block *list = schedule_memory(s, (size_t)ranks * sizeof *list);
    for (int rank = 0; list && rank < ranks; rank++) {
        struct span block = block_at(blocks, rank);
        list[rank] = (struct block){block.offset - blocks.whole.offset, block.bytes};
    }
    return list;
}

static struct span base_of(struct blocks blocks)
{
    return subspan(blocks.whole, 0, 0);
}

/* Switches the schedule to STREAM_NODE, and returns the node's ranks as a group with that root. */
static struct group begin_messages(struct schedule *s, int root)
{
    struct group node = group_node(s);
    node.root = root;
    s->stream = STREAM_NODE;
    return node;
}

step node_broadcast(struct schedule *s, struct span data, int root, step after)
{
    if (node_is_shared(s)) {
        struct problem problem = node_problem(s, BCAST, data.bytes, root);
        return schedule_node(s, &problem, data, data, after);
    }
    struct group node = begin_messages(s, root);
    struct tree tree;
    tree_knomial(&tree, &node, NODE_RADIX);
    if (tree.parent != NOBODY)
        after = schedule_receive(s, tree.parent, data, after);
    step done = after;
    for (int i = 0; i < tree.children; i++)
        done = schedule_join(s, done, schedule_send(s, tree.child[i], data, after));
    return done;
}

/* The state of a reduction by message. It climbs the same tree as the reduction in shared memory,
 * and so gives the same bits. */
struct tree_reduction {
    struct group node;
    const struct cache_tree *tree; /* NULL for a single level of all ranks */
    struct span held;              /* this rank's partial result */
    step have;                     /* finishes when `held` is ready */
    step sent;
    struct span spares[2]; /* for partial results below the top level, and on it */
    struct inbox inbox;
};

static struct interval subtree_at(const struct tree_reduction *c, int level, int position)
{
    if (c->tree)
        return cache_subtree(c->tree, level, position);
    return level ? (struct interval){0, c->node.size} : (struct interval){position, 1};
}

static int member_at(const struct tree_reduction *c, int position)
{
    return c->tree ? c->tree->rank_at[position] : position;
}

/* Reduces the partial results of a subtree's children, from left to right, into `to`. Intermediate
 * results go into `sum`. In a barrier all spans are empty, and it only waits for an empty message
 * from each child. */
static void fold_children(struct schedule *s, struct tree_reduction *c, int level,
                          struct interval subtree, struct span sum, struct span to)
{
    struct span left = c->held;
    for (int at = subtree.first, end = at + subtree.count, next; at < end; at = next) {
        next = at + subtree_at(c, level - 1, at).count;
        int member = member_at(c, at), peer = group_rank(&c->node, member);
        struct span result = next == end ? to : sum;
        if (at == subtree.first && member == c->node.self)
            continue;
        if (!sum.bytes && member != c->node.self)
            c->have = schedule_join(s, c->have, schedule_receive(s, peer, sum, AT_START));
        else if (at == subtree.first)
            c->have = schedule_receive(s, peer, result = sum, c->have);
        else if (member != c->node.self)
            c->have = inbox_append(s, &c->inbox, peer, left, result, c->have);
        else if (sum.bytes)
            c->have = schedule_reduce(s, left, c->held, result, c->have);
        left = result;
    }
    c->held = left;
}

/* Below the top level, the first rank of each subtree folds it. The root folds the top level,
 * wherever it is in the tree. A rank `holds` a partial result on a level if it is the first of its
 * subtree on the level below. */
static step reduce_by_message(struct schedule *s, struct span from, struct span to, int root,
                              step after)
{
    struct tree_reduction c = {begin_messages(s, root),
                               cache_tree_for(s->problem->tree, s->problem->shape.commutative),
                               from, after, .sent = AT_START};
    int self = c.node.self, position = c.tree ? c.tree->position_of[self] : self;
    int levels = c.tree ? c.tree->levels : 1;
    bool heads = subtree_at(&c, 1, position).first == position && levels > 1;
    bool folds = c.node.size > 1 && (heads || self == root);
    inbox_open(s, &c.inbox, folds ? from.bytes : 0, folds ? from.bytes * TREE_FAN : 0);
    c.spares[0] = schedule_scratch(s, folds && heads ? from.bytes : 0);
    c.spares[1] = schedule_scratch(s, folds && self == root ? from.bytes : 0);
    for (int level = 1; level <= levels; level++) {
        struct interval subtree = subtree_at(&c, level, position);
        bool holds = subtree_at(&c, level - 1, position).first == position;
        int folder = level == levels ? root : member_at(&c, subtree.first);
        if (folder != self && holds)
            c.sent = schedule_send(s, group_rank(&c.node, folder), c.held, c.have);
        if (folder != self)
            continue;
        /* In place, the root's result overwrites what it may have sent on a lower level. */
        c.have = schedule_join(s, c.have, c.sent);
        fold_children(s, &c, level, subtree, c.spares[level == levels],
                      level == levels ? to : c.spares[0]);
    }
    c.have = schedule_join(s, c.have, c.sent);
    return self == root ? copy_data(s, c.held, to, c.have) : c.have;
}

step node_reduce(struct schedule *s, struct span from, struct span to, int root, step after)
{
    if (!node_is_shared(s))
        return reduce_by_message(s, from, to, root, after);
    struct problem problem = node_problem(s, REDUCE, from.bytes, root);
    return schedule_node(s, &problem, from, problem.rank == root ? to : nothing, after);
}

step node_reduce_scatter(struct schedule *s, struct blocks from, struct span to, step after)
{
    if (node_is_shared(s)) {
        struct problem problem = node_problem(s, REDUCE_SCATTER, from.whole.bytes, 0);
        problem.input_blocks = list_of(s, from);
        problem.own_bytes = to.bytes;
        return schedule_node(s, &problem, from.whole, to, after);
    }
    step done = after;
    for (int owner = 0; owner < from.count; owner++)
        if (block_at(from, owner).bytes)
            done = schedule_join(s, done,
                                 reduce_by_message(s, block_at(from, owner), to, owner, after));
    return done;
}

step node_exscan(struct schedule *s, struct span from, struct span to, step after)
{
    if (node_is_shared(s)) {
        struct problem problem = node_problem(s, EXSCAN, from.bytes, 0);
        return schedule_node(s, &problem, from, problem.rank ? to : nothing, after);
    }
    struct group node = begin_messages(s, 0);
    if (node.self > 0)
        after = schedule_receive(s, group_peer(&node, -1), to, after);
    if (node.self + 1 == node.size)
        return after;
    struct span sum = node.self ? schedule_scratch(s, from.bytes) : from;
    if (node.self > 0)
        after = schedule_reduce(s, to, from, sum, after);
    return schedule_send(s, group_peer(&node, 1), sum, after);
}

step node_allgather(struct schedule *s, struct blocks blocks, step after)
{
    struct group node = begin_messages(s, 0);
    if (!node_is_shared(s))
        return schedule_join(s, after, circulant_allgather(s, &node, blocks, NODE_RADIX, after));
    size_t total = blocks_run(blocks, (struct interval){0, blocks.count}).bytes;
    struct problem problem = node_problem(s, ALLGATHERV, divide_up(total, (size_t)node.size), 0);
    problem.output_blocks = list_of(s, blocks);
    problem.own_bytes = block_at(blocks, node.self).bytes;
    return schedule_node(s, &problem, block_at(blocks, node.self), base_of(blocks), after);
}

/* Adds a gather or a scatter, according to `collective`. */
static step move_with_root(struct schedule *s, enum collective collective, struct span own,
                           struct blocks blocks, int root, step after)
{
    struct group node = begin_messages(s, root);
    bool gathers = collective == GATHERV;
    if (node_is_shared(s)) {
        struct problem problem = node_problem(s, collective, 0, root);
        struct span all = node.self == root ? base_of(blocks) : nothing;
        problem.own_bytes = own.bytes;
        if (node.self == root)
            *(gathers ? &problem.output_blocks : &problem.input_blocks) = list_of(s, blocks);
        return schedule_node(s, &problem, gathers ? own : all, gathers ? all : own, after);
    }
    if (node.self != root)
        return (gathers ? send_data : receive_data)(s, group_rank(&node, root), own, after);
    struct span place = block_at(blocks, root);
    step done = copy_data(s, gathers ? own : place, gathers ? place : own, after);
    for (int distance = 1; distance < node.size; distance++) {
        struct span block = block_at(blocks, group_shift(&node, distance));
        done = schedule_join(
            s, done,
            (gathers ? receive_data : send_data)(s, group_peer(&node, distance), block, after));
    }
    return done;
}

step node_gather(struct schedule *s, struct span own, struct blocks blocks, int root, step after)
{
    return move_with_root(s, GATHERV, own, blocks, root, after);
}

step node_scatter(struct schedule *s, struct blocks blocks, struct span own, int root, step after)
{
    return move_with_root(s, SCATTERV, own, blocks, root, after);
}

step node_alltoall(struct schedule *s, struct blocks from, struct blocks to, step after)
{
    struct group node = begin_messages(s, 0);
    if (node_is_shared(s)) {
        struct problem problem = node_problem(s, ALLTOALLV, 0, 0);
        problem.input_blocks = list_of(s, from);
        problem.output_blocks = list_of(s, to);
        return schedule_node(s, &problem, base_of(from), base_of(to), after);
    }
    step done = copy_data(s, block_at(from, node.self), block_at(to, node.self), after);
    for (int distance = 1; distance < node.size; distance++) {
        int behind = group_shift(&node, -distance), ahead = group_shift(&node, distance);
        done = schedule_join(
            s, done, receive_data(s, group_rank(&node, behind), block_at(to, behind), after));
        done = schedule_join(s, done,
                             send_data(s, group_rank(&node, ahead), block_at(from, ahead), after));
    }
    return done;
}

/* Returns those of the edges that stay on this node, with local ranks as their peers. */
static struct edge_list edges_on_node(struct schedule *s, const struct edge_list *all)
{
    const struct layout *layout = s->problem->shape.layout;
    struct edge_list near = {all->blocks, 0,
                             schedule_memory(s, (size_t)all->count * sizeof *all->edges)};
    for (const struct edge *edge = all->edges; near.edges && edge < all->edges + all->count; edge++)
        if (layout->node_of[edge->peer] == layout->node_of[s->problem->rank])
            near.edges[near.count++] =
                (struct edge){layout_local_rank(layout, edge->peer), edge->block, edge->repeat};
    return near;
}

step node_neighbours(struct schedule *s, step after)
{
    const struct problem *call = s->problem;
    struct neighbourhood *near = schedule_memory(s, sizeof *near);
    if (!near)
        return after;
    *near = *call->neighbourhood;
    for (enum direction direction = OUTWARD; direction <= INWARD; direction++)
        near->of[direction] = edges_on_node(s, &call->neighbourhood->of[direction]);
    struct problem problem = node_problem(s, call->shape.collective, 0, 0);
    neighbourhood_sort(near, problem.rank, group_node(s).size);
    problem.neighbourhood = near;
    problem.shape.repeats = call->shape.repeats;
    problem.input_blocks = call->input_blocks;
    problem.output_blocks = call->output_blocks;
    problem.own_bytes = call->own_bytes;
    problem.room = call->room;
    return schedule_node(s, &problem, (struct span){BUFFER_INPUT, 0, 0},
                         (struct span){BUFFER_OUTPUT, 0, 0}, after);
}
