/* An alltoall that combines a node's messages. Each rank of a node carries for an equal share of
 * all destinations: it collects its node's blocks for them, and sends each destination one message.
 * So the network sees one message for each node and destination, not for each pair of ranks, and
 * every rank of a node works, however uneven the nodes are. Cost about nodes * alpha + p n beta on
 * the network, after an alltoall inside the node. Any p. */
#include "algorithms/builders.h"
#include "algorithms/copier.h"
#include "algorithms/flow.h"
#include "algorithms/group.h"
#include "algorithms/views.h"
#include "base/arithmetic.h"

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
    struct flow sends = flow_open(AT_START);
    struct flow receives = flow_open(AT_START);
    for (int distance = 1; distance < node->size; distance++) {
        int behind = group_shift(node, -distance);
        int ahead = group_shift(node, distance);
        flow_receive(s, &receives, group_rank(node, behind), block_at(rows, behind));
        flow_send(s, &sends, group_rank(node, ahead),
                  blocks_run(in, share_of(layout, ahead, node->size)));
    }
    step own = copy_data(s, blocks_run(in, share_of(layout, node->self, node->size)),
                         block_at(rows, node->self), AT_START);
    return schedule_join(s, own, flow_close(s, &receives));
}

static step transpose(struct schedule *s, struct blocks rows, struct blocks columns, step after)
{
    size_t bytes = s->problem->shape.bytes;
    struct copier copier = copier_open(after);
    for (int column = 0; column < columns.count; column++)
        for (int row = 0; row < rows.count; row++)
            copier_add(s, &copier, span_part(block_at(rows, row), (size_t)column * bytes, bytes),
                       span_part(block_at(columns, column), (size_t)row * bytes, bytes));
    return copier_close(s, &copier);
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
    struct flow sends = flow_open(sorted);
    struct flow receives = flow_open(room);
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
    step sorted = transpose(s, rows, columns, collect(s, &node, rows));

    /* A node's blocks arrive together. Where the output has them apart, the rows' space is free. */
    bool straight = view_is_seated(s, out);
    struct blocks seated =
        straight ? out : blocks_split(span_part(space, 0, out.whole.bytes), out.count, 1);
    step delivered =
        deliver(s, share, columns, view_by_node(s, seated), sorted, straight ? AT_START : sorted);
    if (!straight)
        view_unseat(s, seated, out, delivered);
}
