/* An alltoall that combines a node's messages. Each rank of a node carries for an equal share of
 * all destinations: it collects its node's blocks for them, and sends each destination one message.
 * So the network sees one message for each node and destination, not for each pair of ranks, and
 * every rank of a node works, however uneven the nodes are. Cost about nodes * alpha + p n beta on
 * the network, after an alltoall inside the node. Any p. */
#include "algorithms/builders.h"
#include "base/arithmetic.h"
#include "hierarchy/node_stage.h"
#include "patterns/blocks.h"
#include "patterns/window.h"

/* The ranks that one of a node's `carriers` sends to. */
static struct interval share_of(const struct layout *layout, int carrier, int carriers)
{
    int first = (int)((long)layout->ranks * carrier / carriers);
    return (struct interval){first, (int)((long)layout->ranks * (carrier + 1) / carriers) - first};
}

static int carrier_for(const struct layout *layout, int node, int destination)
{
    long carriers = layout_ranks_on(layout, node);
    return layout
        ->members[layout->first[node] + ((destination + 1) * carriers - 1) / layout->ranks];
}

/* Fills a table with a row for each rank of the node and a column for each of our destinations. */
static step collect(struct schedule *s, const struct group *node, struct blocks rows)
{
    const struct layout *layout = s->problem->shape.layout;
    struct blocks in = view_by_rank(s, BUFFER_INPUT);
    struct block *shares = schedule_memory(s, (size_t)node->size * sizeof *shares);
    for (int carrier = 0; shares && carrier < node->size; carrier++) {
        struct span share = blocks_run(in, share_of(layout, carrier, node->size));
        shares[carrier] = (struct block){share.offset, share.bytes};
    }
    return node_alltoall(s, blocks_listed(BUFFER_INPUT, shares, node->size), rows, AT_START);
}

/* Each node's blocks as one, in level order. */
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

/* Sends to the next node first, and receives from the one before, as a pairwise exchange would. */
static step deliver(struct schedule *s, struct interval share, struct blocks columns,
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
        if (carrier_for(layout, source, rank) != rank)
            flow_receive(s, &receives, carrier_for(layout, source, rank),
                         block_at(by_node, source));
    }
    for (int turn = 0; turn < layout->ranks; turn++) {
        int peer = layout->members[(layout->first[home] + turn) % layout->ranks];
        if (peer < share.first || peer >= share.first + share.count)
            continue;
        struct span message = block_at(columns, peer - share.first);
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
    struct interval share = share_of(s->problem->shape.layout, node.self, node.size);
    size_t carried = (size_t)share.count * (size_t)node.size * s->problem->shape.bytes;
    struct span space = schedule_scratch(s, larger(carried, out.whole.bytes));
    struct blocks rows = blocks_split(span_part(space, 0, carried), node.size, 1);
    struct blocks columns = blocks_split(schedule_scratch(s, carried), share.count, 1);
    step sorted = schedule_transpose(s, rows.whole, node.size, share.count, columns.whole,
                                     collect(s, &node, rows));

    /* A node's blocks arrive together. Where the output has them apart, the rows' space is free. */
    bool straight = s->problem->shape.layout->in_level_order;
    struct span grouped = straight ? out.whole : span_part(space, 0, out.whole.bytes);
    step delivered =
        deliver(s, share, columns, by_node_in(s, grouped), sorted, straight ? AT_START : sorted);
    if (!straight)
        schedule_arrange(s, (struct arrangement){WHOLE_RANGE, true}, BUFFER_OUTPUT, grouped,
                         delivered);
}
