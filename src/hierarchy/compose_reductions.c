/* The compositions of the reductions of one vector: allreduce, reduce, scan and exscan. A long
 * allreduce has several leaders on each node, each for one block of the vector (Bayatpour,
 * Chakraborty, Subramoni, Lu and Panda 2017). */
#include "hierarchy/composition.h"

enum {
    SHORTEST_SEGMENT = 512 * KIB,
    MOST_SEGMENTS = 4,
    /* Each segment pays the network's latency anew, and that grows with the nodes. */
    SEGMENT_BYTES_PER_NODE = 16 * KIB,
    SHORTEST_LANE_BLOCK = 32 * KIB,
    MOST_LANES = 8
};

/* Returns the number of segments to cut `bytes` into, so that the node's stage of one segment
 * overlaps the network stage of another. */
static int composition_segments(const struct shape *shape, size_t bytes)
{
    if (!compose_uses_nodes(shape) || shape->layout->most_per_node == 1)
        return 1;
    size_t least = larger(SHORTEST_SEGMENT, (size_t)shape->layout->nodes * SEGMENT_BYTES_PER_NODE);
    return (int)smaller(larger(bytes / larger(least, shape->element), 1), MOST_SEGMENTS);
}

static bool same_span(struct span a, struct span b)
{
    return a.buffer == b.buffer && a.offset == b.offset;
}

/* Adds the algorithm among the leaders of one lane, unless the input is empty. Returns the first
 * step, for schedule_join_since(). */
static step reduce_across(const struct composition *c, enum collective collective, int lane,
                          struct frame frame)
{
    struct problem across = composition_leader_problem(c, collective, frame.input.bytes);
    across.in_place = same_span(frame.input, frame.output);
    return frame.input.bytes ? composition_run_algorithm(c, &across, lane, frame) : c->s->count;
}

/* Returns how many ranks of each node act as leaders for a segment of `bytes`. */
static int lanes_for(const struct composition *c, size_t bytes)
{
    size_t ranks = (size_t)c->s->problem->shape.layout->fewest_per_node;
    if (!c->by_node || c->flags & NEEDS_OFFLOAD)
        return 1;
    return (int)larger(smaller(smaller(ranks, MOST_LANES), bytes / SHORTEST_LANE_BLOCK), 1);
}

/* Reduces one segment on the node, a block to each leader, and then each block across the network.
 * On a node of several ranks, the step returned finishes when this rank's block is complete. */
static step up_and_across(const struct composition *c, struct blocks from, struct blocks to)
{
    step after = AT_START;
    struct span sum = block_at(to, c->local_rank);
    struct span own = c->local_size > 1 ? sum : from.whole;
    if (c->local_size > 1)
        after = from.count > 1 ? node_reduce_scatter(c->s, from, sum, after)
                               : node_reduce(c->s, from.whole, sum, 0, after);
    step first = reduce_across(c, ALLREDUCE, c->local_rank, (struct frame){own, sum, NULL, after});
    return c->local_size > 1 ? schedule_join_since(c->s, first, after) : after;
}

/* A segment's result is spread on the node only after the node has reduced the next segment, so
 * that the network is never left waiting. */
void composition_allreduce(const struct composition *c, struct span from, struct span to)
{
    const struct shape *shape = &c->s->problem->shape;
    int segments =
        c->by_node && !(c->flags & NEEDS_OFFLOAD) ? composition_segments(shape, from.bytes) : 1;
    int lanes = lanes_for(c, from.bytes / (size_t)segments);
    struct blocks terms = blocks_split(from, segments, shape->element);
    struct blocks sums = blocks_split(to, segments, shape->element);
    step summed = AT_START;
    for (int i = 0; i <= segments; i++) {
        step last = summed;
        if (i < segments)
            summed = up_and_across(c, blocks_split(block_at(terms, i), lanes, shape->element),
                                   blocks_split(block_at(sums, i), lanes, shape->element));
        if (i == 0 || c->local_size == 1)
            continue;
        if (lanes > 1)
            node_allgather(c->s, blocks_split(block_at(sums, i - 1), lanes, shape->element), last);
        else
            node_broadcast(c->s, block_at(sums, i - 1), 0, last);
    }
}

void compose_allreduce(struct composition *c)
{
    size_t bytes = c->s->problem->shape.bytes;
    composition_cut_part(c, bytes, 1);
    composition_allreduce(c, composition_part(c, schedule_input(c->s, bytes)),
                          composition_part(c, schedule_output(c->s, bytes)));
}

void compose_reduce(struct composition *c)
{
    struct schedule *s = c->s;
    const struct shape *shape = &s->problem->shape;
    composition_cut_part(c, shape->bytes, 1);
    struct span from = composition_part(c, schedule_input(s, shape->bytes));
    struct span to = composition_part(c, schedule_output(s, shape->bytes));
    int leader = composition_leader(c, 0);
    if (s->problem->rank != s->problem->root)
        to = schedule_scratch(s, c->local_size > 1 && c->local_rank == leader ? from.bytes : 0);
    int segments = c->by_node ? composition_segments(shape, from.bytes) : 1;
    for (int i = 0; i < segments; i++) {
        struct frame frame = {block_at(blocks_split(from, segments, shape->element), i),
                              block_at(blocks_split(to, segments, shape->element), i), NULL,
                              AT_START};
        if (c->local_size > 1) {
            frame.start = node_reduce(s, frame.input, frame.output, leader, AT_START);
            frame.input = frame.output;
        }
        if (c->local_rank == leader)
            reduce_across(c, REDUCE, 0, frame);
    }
}

/* Runs an exscan on each node, which lets the node's last rank compute the node's total. An exscan
 * among those last ranks gives each the prefix of all earlier nodes. It broadcasts that on its
 * node, and every rank combines it with its own local result. */
static void scan_by_node(const struct composition *c, struct span from, struct span to)
{
    struct schedule *s = c->s;
    bool inclusive = s->problem->shape.collective == SCAN;
    bool is_last = c->local_rank + 1 == c->local_size;
    bool has_prefix = s->problem->shape.layout->node_of[s->problem->rank] > 0;
    struct span below = schedule_scratch(s, c->local_rank ? from.bytes : 0);
    struct span prefix = schedule_scratch(s, has_prefix ? from.bytes : 0);
    struct span through = from;
    step done = node_exscan(s, from, below, AT_START);
    if (c->local_rank && (inclusive || is_last)) {
        through = inclusive ? below : schedule_scratch(s, from.bytes);
        done = schedule_reduce(s, below, from, through, done);
    }
    if (is_last) {
        struct problem across = composition_leader_problem(c, EXSCAN, from.bytes);
        done = schedule_join_since(
            s,
            composition_run_algorithm(c, &across, -1, (struct frame){through, prefix, NULL, done}),
            done);
    }
    if (has_prefix)
        done = node_broadcast(s, prefix, c->local_size - 1, done);
    struct span local = inclusive ? through : below;
    if (has_prefix && local.bytes)
        schedule_reduce(s, prefix, local, to, done);
    else
        copy_data(s, has_prefix ? prefix : local, to, done);
}

void compose_scan(struct composition *c)
{
    const struct shape *shape = &c->s->problem->shape;
    composition_cut_part(c, shape->bytes, 1);
    struct span from = composition_part(c, schedule_input(c->s, shape->bytes));
    struct span to = composition_part(c, schedule_output(c->s, shape->bytes));
    if (c->by_node && from.bytes)
        scan_by_node(c, from, to);
    else
        reduce_across(c, shape->collective, 0, (struct frame){from, to, NULL, AT_START});
}
