/* An alltoall that combines a node's messages. Each rank of a node is the relay for an equal number
 * of destinations: it collects its node's blocks for them, and sends each destination one message.
 * So the network sees one message for each node and destination, not for each pair of ranks, and
 * every rank of a node works, however uneven the nodes are.
 *
 * Costs about nodes * alpha + p n beta on the network for blocks of n bytes, after an alltoall
 * inside the node. Works for any p. */
#include "algorithms/builders.h"
#include "base/arithmetic.h"
#include "hierarchy/node_stage.h"
#include "patterns/blocks.h"
#include "patterns/window.h"

/* Returns the ranks to which one relay sends, on a node that has that many relays. */
static struct interval destinations_of(const struct layout *layout, int relay, int relays)
{
    int first = (int)((long)layout->ranks * relay / relays);
    return (struct interval){first, (int)((long)layout->ranks * (relay + 1) / relays) - first};
}

/* Returns the rank on `node` that sends that node's blocks to `destination`. */
static int relay_for(const struct layout *layout, int node, int destination)
{
    long relays = layout_ranks_on(layout, node);
    return layout->members[layout->first[node] + ((destination + 1) * relays - 1) / layout->ranks];
}

/* Adds the alltoall inside the node. It fills `rows`, a matrix with a row for each rank of the node
 * and a column for each of this rank's destinations. */
static step collect(struct schedule *s, const struct group *node, struct blocks rows)
{
    const struct layout *layout = s->problem->shape.layout;
    struct blocks in = view_by_rank(s, BUFFER_INPUT);
    struct block *ranges = schedule_memory(s, (size_t)node->size * sizeof *ranges);
    for (int relay = 0; ranges && relay < node->size; relay++) {
        struct span range = blocks_run(in, destinations_of(layout, relay, node->size));
        ranges[relay] = (struct block){range.offset, range.bytes};
    }
    return node_alltoall(s, blocks_listed(BUFFER_INPUT, ranges, node->size), rows, AT_START);
}

/* Divides `all` into one block for each node, which holds the blocks from all its ranks. They are
 * indexed by node, and lie in level order. */
static struct blocks by_node_in(struct schedule *s, struct span all)
{
    const struct layout *layout = s->problem->shape.layout;
    struct block *list = schedule_memory(s, (size_t)layout->nodes * sizeof *list);
    ptrdiff_t offset = all.offset;
    for (int i = 0; list && i < layout->nodes; i++) {
        int node = layout->node_in_order[i];
        list[node] =
            (struct block){offset, (size_t)layout_ranks_on(layout, node) * s->problem->shape.bytes};
        offset += (ptrdiff_t)list[node].bytes;
    }
    return blocks_listed(all.buffer, list, layout->nodes);
}

/* Sends each destination its column once `sorted` has finished, and receives a message from each
 * node once `room` has. As in a pairwise exchange, a rank sends to the nodes after its own in turn,
 * and receives from those before it. */
static step deliver(struct schedule *s, struct interval destinations, struct blocks columns,
                    struct blocks by_node, step sorted, step room)
{
    const struct layout *layout = s->problem->shape.layout;
    int rank = s->problem->rank;
    int home = layout->node_of[rank];
    step done = sorted;
    s->stream = 1;
    struct flow sends = flow_open(sorted, false);
    struct flow receives = flow_open(room, by_node.whole.buffer == BUFFER_SCRATCH);
    for (int turn = 0; turn < layout->nodes; turn++) {
        int source = (home + layout->nodes - turn) % layout->nodes;
        if (relay_for(layout, source, rank) != rank)
            flow_receive(s, &receives, relay_for(layout, source, rank), block_at(by_node, source));
    }
    for (int turn = 0; turn < layout->ranks; turn++) {
        int peer = layout->members[(layout->first[home] + turn) % layout->ranks];
        if (peer < destinations.first || peer >= destinations.first + destinations.count)
            continue;
        struct span message = block_at(columns, peer - destinations.first);
        if (peer == rank)
            done = copy_data(s, message, block_at(by_node, home), sorted);
        else
            flow_send(s, &sends, peer, message);
    }
    return schedule_join(s, done, flow_close(s, &receives));
}

void alltoall_smp(struct schedule *s)
{
    struct group node = group_node(s);
    struct blocks out = view_by_rank(s, BUFFER_OUTPUT);
    struct interval destinations = destinations_of(s->problem->shape.layout, node.self, node.size);
    size_t relayed = (size_t)destinations.count * (size_t)node.size * s->problem->shape.bytes;
    struct span space = schedule_scratch(s, larger(relayed, out.whole.bytes));
    struct blocks rows = blocks_split(subspan(space, 0, relayed), node.size, 1);
    struct blocks columns = blocks_split(schedule_scratch(s, relayed), destinations.count, 1);
    step sorted = schedule_transpose(s, rows.whole, node.size, destinations.count, columns.whole,
                                     collect(s, &node, rows));

    /* A node's blocks arrive as one message. If they are not adjacent in the output, they are
     * received into the space of the rows, which is free after the transpose, and then unpacked. */
    bool straight = s->problem->shape.layout->in_level_order;
    struct span grouped = straight ? out.whole : subspan(space, 0, out.whole.bytes);
    step delivered = deliver(s, destinations, columns, by_node_in(s, grouped), sorted,
                             straight ? AT_START : sorted);
    if (!straight)
        schedule_arrange(s, (struct arrangement){WHOLE_RANGE, true}, BUFFER_OUTPUT, grouped,
                         delivered);
}
