/* Locality-aware Bruck allgather (Bienz, Gautam and Kharel 2022). The ranks of a node share their
 * blocks. Then, in each round of a Bruck allgather among the nodes, every rank exchanges with a
 * different node, and they share what they fetched. The radix is one more than the ranks of the
 * smallest node unless it is given.
 *
 * Costs log_radix(nodes) rounds on the network, and each block enters a node once. Any placement.
 */
#include "algorithms/builders.h"
#include "algorithms/exchange.h"
#include "algorithms/views.h"

/* The blocks of some nodes, counted from this one, in a buffer that holds all in that order. */
static struct span nodes_part(const struct schedule *s, struct span held, long first, long end)
{
    const struct layout *layout = s->problem->shape.layout;
    int own = layout->node_of[s->problem->rank];
    size_t edges[2];
    for (int i = 0; i < 2; i++) {
        long node = own + (i ? end : first);
        long seat = node / layout->nodes * layout->ranks + layout->first[node % layout->nodes];
        edges[i] = (size_t)(seat - layout->first[own]) * s->problem->shape.bytes;
    }
    return span_part(held, edges[0], edges[1] - edges[0]);
}

static long at_most(long value, long limit)
{
    return value < limit ? value : limit;
}

/* Trades with the nodes from `first` to `end` places away, every `few`th. */
static step fetch(struct schedule *s, struct span held, long few, long first, long end, step after)
{
    struct group lane = group_lane(s);
    step done = after;
    for (long distance = first; distance < end; distance += few) {
        long count = at_most(few, end - distance);
        step received = receive_data(s, group_peer(&lane, distance),
                                     nodes_part(s, held, distance, distance + count), AT_START);
        step sent =
            send_data(s, group_peer(&lane, -distance), nodes_part(s, held, 0, count), after);
        done = schedule_join(s, done, schedule_join(s, received, sent));
    }
    return done;
}

/* Takes a node from holding the blocks of `few` nodes to holding those of `many`. */
static step widen(struct schedule *s, struct span held, long few, long many, step after)
{
    struct group node = group_node(s);
    long peers = (many - 1) / few;
    int lanes = (int)at_most(peers, s->problem->shape.layout->fewest_per_node);
    struct block fetched[MOST_RADIX];
    for (int lane = 0; lane < lanes; lane++) {
        long first = few * (1 + peers * lane / lanes);
        long end = at_most(few * (1 + peers * (lane + 1) / lanes), many);
        struct span part = nodes_part(s, held, first, end);
        fetched[lane] = (struct block){part.offset, part.bytes};
        if (lane == node.self)
            after = fetch(s, held, few, first, end, after);
    }
    return circulant_allgather(s, &node, blocks_listed(held.buffer, fetched, lanes), NODE_RADIX,
                               after);
}

/* Moves the blocks to their ranks' places, consecutive ranks' at once. */
static void put_in_rank_order(struct schedule *s, struct span held, step after)
{
    const struct layout *layout = s->problem->shape.layout;
    struct blocks from = blocks_split(held, layout->ranks, 1);
    int seat = layout->first[layout->node_of[s->problem->rank]];
    for (int done = 0; done < layout->ranks;) {
        struct interval ranks = {layout->members[seat], 0};
        for (; done + ranks.count < layout->ranks &&
               layout->members[seat] == ranks.first + ranks.count;
             ranks.count++)
            seat = (seat + 1) % layout->ranks;
        copy_data(s, blocks_run(from, (struct interval){done, ranks.count}),
                  blocks_run(view_by_rank(s, BUFFER_OUTPUT), ranks), after);
        done += ranks.count;
    }
}

void allgather_smp_bruck(struct schedule *s)
{
    const struct shape *shape = &s->problem->shape;
    int nodes = shape->layout->nodes;
    int radix = chosen_radix(s, shape->layout->fewest_per_node + 1);
    struct group node = group_node(s);
    struct span held = schedule_scratch(s, view_by_rank(s, BUFFER_OUTPUT).whole.bytes);
    struct blocks local = blocks_split(nodes_part(s, held, 0, 1), node.size, 1);

    step have = copy_data(s, schedule_input(s, shape->bytes), block_at(local, node.self), AT_START);
    have = circulant_allgather(s, &node, local, NODE_RADIX, have);
    for (long few = 1; few < nodes; few *= radix)
        have = widen(s, held, few, at_most(few * radix, nodes), have);
    put_in_rank_order(s, held, have);
}
