/* Gathers and scatters along a binomial (k-nomial) tree, in which each rank holds its subtree's
 * blocks in scratch space.
 *
 * Costs ceil(log_k p) alpha + (p - 1) n beta for blocks of n bytes. Works for any p.
 *
 * With a list of counts, only a block's sender knows its size. Then the tree spans all ranks, node
 * by node, and carries only the short blocks, with their sizes just ahead of them. A long block
 * goes straight between its rank and the root. The notes hold the announced_size() of each block in
 * this rank's subtree. */
#include "algorithms/builders.h"
#include "algorithms/straight.h"
#include "patterns/blocks.h"
#include "patterns/copier.h"
#include "patterns/tree.h"

#include <stdint.h>

/* Beyond this, passing a block on costs more than a message of its own. */
#define LONGEST_PASSED_ON KIB

enum {
    USUAL_RADIX = 4, /* a wider tree has fewer levels, and passes fewer bytes on */
    STREAM_SIZES = 1,
    STREAM_BLOCKS
};

static int radix_of(const struct schedule *s)
{
    return chosen_radix(s, USUAL_RADIX);
}

static struct span own_block(const struct schedule *s)
{
    return view_own(s, call_gathers(s) ? BUFFER_INPUT : BUFFER_OUTPUT);
}

static struct blocks root_blocks(const struct schedule *s)
{
    return view_by_rank(s, call_gathers(s) ? BUFFER_OUTPUT : BUFFER_INPUT);
}

/* Returns the sizes of the blocks that the tree carries for this rank's subtree, indexed by
 * position in `g`. They are 0 for the root's own block and for those that go straight. */
static struct blocks carried_sizes(struct schedule *s, const struct group *g,
                                   struct interval subtree)
{
    int end = subtree.first + subtree.count;
    struct block *list = schedule_memory(s, (size_t)end * sizeof *list);
    const uint16_t *sizes = s->notes;
    for (int position = subtree.first; list && position < end; position++)
        if (position != g->root)
            list[position].bytes = bytes_passed_on(sizes[position - subtree.first]);
    return blocks_listed(BUFFER_SCRATCH, list, end);
}

/* Adds the steps of a rank other than the root. `held` gives the sizes of the blocks. A leaf needs
 * no scratch space, and works on its own buffer. */
static void pass_on(struct schedule *s, const struct group *g, struct blocks held)
{
    struct interval subtree = knomial_subtree(g, radix_of(s), g->self);
    struct span own = own_block(s);
    if (subtree.count > 1)
        held = blocks_in_scratch(s, held, subtree);
    else
        held.whole = subspan(own, (size_t)-block_at(held, g->self).offset, 0);
    struct span place = block_at(held, g->self);
    own.bytes = place.bytes;
    if (call_gathers(s))
        knomial_gather(s, g, radix_of(s), held, copy_data(s, own, place, AT_START));
    else
        copy_data(s, place, own, knomial_scatter(s, g, radix_of(s), held, AT_START));
}

/* At the root, copies the short blocks between `held`, where they are in the order of the tree, and
 * the call's buffer. */
static step rearrange(struct schedule *s, const struct group *g, struct blocks held, step after)
{
    struct copier copier = copier_open(after);
    for (int position = 0; position < g->size; position++) {
        struct span here = block_at(held, position);
        struct span there =
            subspan(block_at(root_blocks(s), group_rank(g, position)), 0, here.bytes);
        copier_add(s, &copier, call_gathers(s) ? here : there, call_gathers(s) ? there : here);
    }
    return copier_close(s, &copier);
}

/* Moves the short blocks along the tree, once the notes hold their sizes. */
static void move_blocks(struct schedule *s)
{
    struct group g = group_by_node(s);
    struct interval subtree = knomial_subtree(&g, radix_of(s), g.self);
    struct blocks held = carried_sizes(s, &g, subtree);
    s->stream = STREAM_BLOCKS;
    if (g.self != g.root) {
        pass_on(s, &g, held);
        return;
    }
    held = blocks_in_scratch(s, held, subtree);
    if (call_gathers(s))
        rearrange(s, &g, held, knomial_gather(s, &g, radix_of(s), held, AT_START));
    else
        knomial_scatter(s, &g, radix_of(s), held, rearrange(s, &g, held, AT_START));
}

/* This serves equal blocks. The composition tells every rank the sizes of all nodes' blocks, and
 * gives the root its blocks in order and without gaps. */
void rooted_binomial(struct schedule *s)
{
    struct group g = group_all(s);
    struct blocks blocks = root_blocks(s);
    if (g.self != g.root) {
        pass_on(s, &g, blocks);
        return;
    }
    struct span own = own_block(s), place = block_at(blocks, g.self);
    (call_gathers(s) ? knomial_gather : knomial_scatter)(s, &g, radix_of(s), blocks, AT_START);
    copy_data(s, call_gathers(s) ? own : place, call_gathers(s) ? place : own, AT_START);
}

/* Returns the announced size of the block that this rank is to receive from `sender`. */
static uint16_t size_from(const struct schedule *s, int sender)
{
    struct group g = group_by_node(s);
    int position = call_gathers(s) ? s->problem->shape.layout->position_of[sender] : g.self;
    return ((const uint16_t *)s->notes)[position - knomial_subtree(&g, radix_of(s), g.self).first];
}

static bool comes_straight(const struct schedule *s, int sender)
{
    return size_from(s, sender) == GOES_STRAIGHT;
}

/* Whether block_fits() holds for every block that ends up in this rank's output. */
static bool blocks_fit(struct schedule *s)
{
    const struct problem *problem = s->problem;
    bool is_root = problem->rank == problem->root;
    if (!call_gathers(s))
        return is_root ||
               block_fits(s, problem->root, size_from(s, problem->root), problem->own_bytes);
    for (int rank = 0; is_root && rank < problem->shape.layout->ranks; rank++)
        if (rank != problem->root &&
            !block_fits(s, rank, size_from(s, rank), block_at(root_blocks(s), rank).bytes))
            return false;
    return true;
}

static void move_known_blocks(struct schedule *s, const bool *finished)
{
    (void)finished;
    if (!blocks_fit(s))
        return;
    move_blocks(s);
    straight_receive(s, comes_straight);
}

/* Adds the message of sizes between this rank and a neighbour in the tree. */
static step pass_sizes(struct schedule *s, const struct group *g, int parent, int child, step after)
{
    struct interval own = knomial_subtree(g, radix_of(s), g->self);
    struct interval child_subtree =
        knomial_subtree(g, radix_of(s), s->problem->shape.layout->position_of[child]);
    struct span sizes = {BUFFER_NOTES,
                         (child_subtree.first - own.first) * (ptrdiff_t)sizeof(uint16_t),
                         (size_t)child_subtree.count * sizeof(uint16_t)};
    int from = call_gathers(s) ? child : parent;
    int to = call_gathers(s) ? parent : child;
    return from == s->problem->rank ? schedule_send(s, to, sizes, after)
                                    : schedule_receive(s, from, sizes, AT_START);
}

/* Passes the sizes up the tree in a gather, or down it in a scatter. Returns a step that finishes
 * when the notes hold all sizes of this rank's subtree, or AT_START if they do already. */
static step learn_sizes(struct schedule *s, const struct group *g)
{
    int rank = s->problem->rank;
    struct tree tree;
    tree_knomial(&tree, g, radix_of(s));
    s->stream = STREAM_SIZES;
    step known = AT_START;
    if (!call_gathers(s) && tree.parent != NOBODY)
        known = pass_sizes(s, g, tree.parent, rank, AT_START);
    for (int i = 0; i < tree.children; i++) {
        step passed = pass_sizes(s, g, rank, tree.child[i], known);
        known = call_gathers(s) ? schedule_join(s, known, passed) : known;
    }
    if (call_gathers(s) && tree.parent != NOBODY)
        pass_sizes(s, g, tree.parent, rank, known);
    return known;
}

void rooted_binomial_with_counts(struct schedule *s)
{
    struct group g = group_by_node(s);
    struct interval subtree = knomial_subtree(&g, radix_of(s), g.self);
    schedule_notes(s, (size_t)subtree.count * sizeof(uint16_t));
    uint16_t *sizes = s->notes;
    if (!sizes)
        return;
    if (call_gathers(s))
        sizes[g.self - subtree.first] = announced_size(s->problem->own_bytes, LONGEST_PASSED_ON);
    for (int position = 0; !call_gathers(s) && g.self == g.root && position < g.size; position++)
        sizes[position] = announced_size(block_at(root_blocks(s), group_rank(&g, position)).bytes,
                                         LONGEST_PASSED_ON);
    step known = learn_sizes(s, &g);
    if (known == AT_START)
        move_known_blocks(s, NULL);
    else
        schedule_extend(s, move_known_blocks, 0, 0, 0, known);
    /* The long blocks are added last, since they have one hop to go and the tree has several. */
    straight_send(s, LONGEST_PASSED_ON);
}
