/* Allgathers with a list of counts: the exchanges of the plain allgather, given a list of blocks.
 * With n bytes in all:
 *
 * ring                (p - 1) alpha + n beta. A block far above the mean goes round in segments,
 *                     pipelined (Träff, Ripke, Siebert, Balaji, Thakur and Gropp 2008).
 * bruck               ceil(log_k p) alpha + n beta for even blocks.
 * recursive_doubling  as much, with the first rounds inside the nodes.
 * smp                 a gather inside each node, Bruck among the leaders, a broadcast inside. */
#include "algorithms/builders.h"
#include "algorithms/exchange.h"
#include "algorithms/pipeline.h"
#include "algorithms/views.h"
#include "algorithms/window.h"
#include "base/arithmetic.h"

enum {
    LAPS_AT_ONCE = 4,
    MOST_LAPS = 1024
};

static size_t ring_segment(const struct schedule *s, size_t longest, int ranks)
{
    size_t segment = chosen_segment(s, longest, ranks);
    if (!s->problem->parameters.segment)
        segment = larger(segment, s->problem->shape.bytes);
    return larger(segment, divide_up(longest, MOST_LAPS));
}

void allgatherv_ring(struct schedule *s)
{
    struct group g = group_seats(s);
    struct blocks out = view_by_rank(s, BUFFER_OUTPUT);
    struct block *segments = schedule_memory(s, (size_t)g.size * sizeof *segments);
    if (!segments)
        return;
    size_t longest = blocks_longest(out);
    size_t segment = ring_segment(s, longest, g.size);
    struct window laps = window_open(LAPS_AT_ONCE, place_own_block(s));
    for (size_t start = 0; start < longest; start += segment) {
        for (int seat = 0; seat < g.size; seat++) {
            struct block whole = out.list[group_rank(&g, seat)];
            segments[seat] = (struct block){whole.offset + (ptrdiff_t)start,
                                            smaller(segment, larger(whole.bytes, start) - start)};
        }
        struct blocks lap = blocks_listed(BUFFER_OUTPUT, segments, g.size);
        step gate = window_gate(&laps);
        window_pass(&laps, schedule_join(s, gate, ring_allgather(s, &g, lap, 1, gate)));
    }
}

typedef step exchange(struct schedule *s, struct blocks seated, step after);

/* Works in the output if its blocks lie node by node without gaps, else in scratch space. */
static void gather_seated(struct schedule *s, exchange *gather)
{
    struct blocks out = view_by_rank(s, BUFFER_OUTPUT);
    struct blocks seated = view_is_seated(s, out) ? out : view_seated_scratch(s, out);
    struct span place = block_at(seated, group_seats(s).self);
    step gathered = gather(s, seated, copy_data(s, view_own(s, BUFFER_INPUT), place, AT_START));
    view_unseat(s, seated, out, gathered);
}

static step among_ranks(struct schedule *s, struct blocks seated, step after)
{
    struct group g = group_seats(s);
    return bruck_allgather(s, &g, seated, chosen_radix(s, 2), after);
}

static step among_neighbours(struct schedule *s, struct blocks seated, step after)
{
    struct group g = group_seats(s);
    return doubling_allgather(s, &g, seated, chosen_radix(s, 2), after);
}

static step among_nodes(struct schedule *s, struct blocks seated, step after)
{
    struct group node = group_node(s);
    struct group leaders = group_leaders(s);
    after = knomial_gather(s, &node, NODE_RADIX, view_of_node(s, seated), after);
    if (leaders.self != NOBODY)
        after = bruck_allgather(s, &leaders, view_by_node(s, seated), chosen_radix(s, 2), after);
    struct tree tree;
    tree_knomial(&tree, &node, NODE_RADIX);
    struct span all = blocks_run(seated, (struct interval){0, seated.count});
    return pipeline_broadcast(s, &tree, all, UNSEGMENTED, after);
}

void allgatherv_bruck(struct schedule *s)
{
    gather_seated(s, among_ranks);
}

void allgatherv_recursive_doubling(struct schedule *s)
{
    gather_seated(s, among_neighbours);
}

void allgatherv_smp(struct schedule *s)
{
    gather_seated(s, among_nodes);
}
