/* Gathers and scatters along a binomial (k-nomial) tree over the ranks node by node: each rank
 * holds its subtree's blocks in scratch space. Cost ceil(log_k p) alpha + (p - 1) n beta for blocks
 * of n bytes. Any p.
 *
 * With a list of counts only the root knows all sizes. Then the tree carries the short blocks, and
 * their sizes just ahead of them; a long block goes straight between its rank and the root. */
#include "algorithms/builders.h"
#include "algorithms/straight.h"
#include "algorithms/tree.h"
#include "algorithms/views.h"

#include <stdint.h>

/* Beyond this, passing a block on costs more than a message of its own. */
#define LONGEST_PASSED_ON (LATENCY_BYTES / 16)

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

/* What the tree carries for each seat of this rank's subtree: nothing for the root's own. With
 * counts, the notes hold the sizes. */
static struct blocks carried_sizes(struct schedule *s, const struct group *g,
                                   struct interval subtree)
{
    int end = subtree.first + subtree.count;
    struct block *list = schedule_memory(s, (size_t)end * sizeof *list);
    const uint16_t *sizes = s->notes;
    for (int seat = subtree.first; list && seat < end; seat++)
        if (seat != g->root)
            list[seat].bytes = sizes ? sizes[seat - subtree.first] : s->problem->shape.bytes;
    return blocks_listed(BUFFER_SCRATCH, list, end);
}

static void pass_on(struct schedule *s, const struct group *g)
{
    struct interval subtree = knomial_subtree(g, radix_of(s), g->self);
    struct span own = own_block(s);
    struct blocks held = carried_sizes(s, g, subtree);
    if (subtree.count > 1)
        held = blocks_in_scratch(s, held, subtree);
    else
        held.whole = own;
    struct span place = block_at(held, g->self);
    own.bytes = place.bytes;
    if (call_gathers(s))
        knomial_gather(s, g, radix_of(s), held, copy_data(s, own, place, AT_START));
    else
        copy_data(s, place, own, knomial_scatter(s, g, radix_of(s), held, AT_START));
}

static void serve(struct schedule *s, const struct group *g)
{
    struct interval all = {0, g->size};
    struct blocks by_rank = root_blocks(s);
    struct blocks held = by_rank;
    if (by_rank.list || !view_is_seated(s, by_rank))
        held = blocks_in_scratch(s, carried_sizes(s, g, all), all);
    if (call_gathers(s))
        view_unseat(s, held, by_rank, knomial_gather(s, g, radix_of(s), held, AT_START));
    else
        knomial_scatter(s, g, radix_of(s), held, view_seat(s, by_rank, held, AT_START));
}

static void move_blocks(struct schedule *s, const bool *finished)
{
    (void)finished;
    struct group g = group_seats(s);
    s->stream = STREAM_BLOCKS;
    (g.self == g.root ? serve : pass_on)(s, &g);
}

void rooted_binomial(struct schedule *s)
{
    straight_rooted(s, SIZE_MAX);
    move_blocks(s, NULL);
}

static uint16_t carried(size_t bytes)
{
    return bytes <= LONGEST_PASSED_ON ? (uint16_t)bytes : 0;
}

/* Adds the message of sizes between this rank and a neighbour in the tree, unless the receiver
 * knows them: the root knows all, and a leaf its own. */
static step pass_sizes(struct schedule *s, const struct group *g, int parent, int child, step after)
{
    struct interval own = knomial_subtree(g, radix_of(s), g->self);
    struct interval part =
        knomial_subtree(g, radix_of(s), s->problem->shape.layout->seat_of[child]);
    if (call_gathers(s) ? parent == s->problem->root : part.count == 1)
        return AT_START;
    struct span sizes = {BUFFER_NOTES, (part.first - own.first) * (ptrdiff_t)sizeof(uint16_t),
                         (size_t)part.count * sizeof(uint16_t)};
    int from = call_gathers(s) ? child : parent;
    int to = call_gathers(s) ? parent : child;
    return from == s->problem->rank ? schedule_send(s, to, sizes, after)
                                    : schedule_receive(s, from, sizes, AT_START);
}

/* Finishes when the notes hold the subtree's sizes. AT_START if they do already. */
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
    struct group g = group_seats(s);
    struct interval subtree = knomial_subtree(&g, radix_of(s), g.self);
    schedule_notes(s, (size_t)subtree.count * sizeof(uint16_t));
    uint16_t *sizes = s->notes;
    if (!sizes)
        return;
    sizes[g.self - subtree.first] = carried(s->problem->own_bytes);
    for (int seat = 0; g.self == g.root && seat < g.size; seat++)
        sizes[seat] = carried(block_at(root_blocks(s), group_rank(&g, seat)).bytes);
    step known = learn_sizes(s, &g);
    if (known == AT_START)
        move_blocks(s, NULL);
    else
        schedule_extend(s, move_blocks, 0, 0, 0, known);
    /* These come last: the tree has several hops ahead of it, and they have one. */
    s->stream = 0;
    straight_rooted(s, LONGEST_PASSED_ON);
}
