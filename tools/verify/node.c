/* Simulates a STEP_NODE, the collective among one node's ranks that the shared-memory path runs. It
 * moves and combines the data as MPI defines for that collective. */
#include "schedule/edges.h"
#include "verify/state.h"

/* One call among the ranks of a node. The functions below number them from 0, and `ranks` maps
 * those numbers to ranks of the whole call. */
struct node_call {
    struct verifier *v;
    const int *ranks;
    int size;
    const struct problem *first; /* of local rank 0 */
};

static step step_of(const struct node_call *call, int local)
{
    return call->v->rank_states[call->ranks[local]].node_step;
}

static const struct step_record *record_of(const struct node_call *call, int local)
{
    return &call->v->rank_states[call->ranks[local]].schedule.steps[step_of(call, local)];
}

static struct span listed(struct span whole, const struct block *list, int peer)
{
    return list ? subspan(whole, (size_t)list[peer].offset, list[peer].bytes) : whole;
}

static struct span source(const struct node_call *call, int sender, int receiver)
{
    return listed(record_of(call, sender)->from, record_of(call, sender)->node->input_blocks,
                  receiver);
}

static struct span target(const struct node_call *call, int sender, int receiver)
{
    return listed(record_of(call, receiver)->to, record_of(call, receiver)->node->output_blocks,
                  sender);
}

static bool sends_to(const struct node_call *call, int sender, int receiver)
{
    switch (collective_family(call->first->shape.collective)) {
    case FAMILY_BCAST:
    case FAMILY_SCATTER:
        return sender == call->first->root;
    case FAMILY_GATHER:
    case FAMILY_REDUCE:
        return receiver == call->first->root;
    case FAMILY_SCAN:
        return sender < receiver;
    default:
        return true;
    }
}

static bool read_span(const struct node_call *call, int sender, int receiver, struct span from,
                      struct span to, struct contents *into)
{
    struct verifier *v = call->v;
    v->rank_states[call->ranks[receiver]].progress[step_of(call, receiver)].known_arrivals |=
        v->rank_states[call->ranks[sender]].progress[step_of(call, sender)].known_arrivals;
    if (from.bytes != to.bytes)
        return verifier_fail(v, FAULT_SIZE, call->ranks[receiver], step_of(call, receiver),
                             "takes %zu B, but rank %d gives %zu B", to.bytes, call->ranks[sender],
                             from.bytes);
    return memory_read(v, call->ranks[sender], step_of(call, sender), from, into);
}

static bool read_block(const struct node_call *call, int sender, int receiver,
                       struct contents *into)
{
    return read_span(call, sender, receiver, source(call, sender, receiver),
                     target(call, sender, receiver), into);
}

static bool write_block(const struct node_call *call, int sender, int receiver,
                        const struct contents *from)
{
    return memory_write(call->v, call->ranks[receiver], step_of(call, receiver),
                        target(call, sender, receiver), from);
}

/* Moves the blocks between two ranks. It reads both before it writes either, since the call may be
 * in place. */
static bool move_between(const struct node_call *call, int a, int b)
{
    struct contents *operands = call->v->operands;
    bool forth = sends_to(call, a, b), back = a != b && sends_to(call, b, a);
    if (a == b && forth &&
        spans_coincide(&call->v->rank_states[call->ranks[a]], source(call, a, a),
                       target(call, a, a)))
        return true;
    return (!forth || read_block(call, a, b, &operands[0])) &&
           (!back || read_block(call, b, a, &operands[1])) &&
           (!forth || write_block(call, a, b, &operands[0])) &&
           (!back || write_block(call, b, a, &operands[1]));
}

static bool reduce_to(const struct node_call *call, int receiver)
{
    if (!sends_to(call, 0, receiver))
        return true;
    for (int sender = 0; sender < call->size && sends_to(call, sender, receiver); sender++)
        if (!read_block(call, sender, receiver, &call->v->operands[sender > 0]) ||
            (sender > 0 &&
             !operands_combine(call->v, call->ranks[receiver], step_of(call, receiver))))
            return false;
    return write_block(call, 0, receiver, &call->v->operands[0]);
}

static struct span span_of_edge(const struct node_call *call, int local, enum direction direction,
                                const struct edge *edge)
{
    const struct step_record *record = record_of(call, local);
    struct block block = edge_block(record->node, direction, edge);
    return subspan(direction == OUTWARD ? record->from : record->to, (size_t)block.offset,
                   block.bytes);
}

static bool follow_edge(const struct node_call *call, int receiver, const struct edge *in)
{
    const struct edge_list *list = &record_of(call, in->peer)->node->neighbourhood->of[OUTWARD];
    struct span to = span_of_edge(call, receiver, INWARD, in);
    for (const struct edge *out = list->edges; out < list->edges + list->count; out++)
        if (out->peer == receiver && out->repeat == in->repeat)
            return read_span(call, in->peer, receiver, span_of_edge(call, in->peer, OUTWARD, out),
                             to, call->v->operands) &&
                   memory_write(call->v, call->ranks[receiver], step_of(call, receiver), to,
                                call->v->operands);
    return verifier_fail(call->v, FAULT_UNMATCHED, call->ranks[receiver], step_of(call, receiver),
                         "rank %d has no such edge", call->ranks[in->peer]);
}

static bool follow_edges(const struct node_call *call)
{
    for (int receiver = 0; receiver < call->size; receiver++) {
        const struct edge_list *list = &record_of(call, receiver)->node->neighbourhood->of[INWARD];
        for (int i = 0; i < list->count; i++)
            if (!follow_edge(call, receiver, &list->edges[i]))
                return false;
    }
    return true;
}

bool step_on_node(struct verifier *v, int node)
{
    const struct layout *layout = v->shape.layout;
    struct node_call call = {v, layout->members + layout->first[node],
                             layout_ranks_on(layout, node), NULL};
    call.first = record_of(&call, 0)->node;
    for (int local = 0; local < call.size; local++) {
        const struct problem *own = record_of(&call, local)->node;
        if (own->shape.collective != call.first->shape.collective ||
            own->root != call.first->root || own->shape.bytes != call.first->shape.bytes ||
            own->rank != local)
            return verifier_fail(v, FAULT_UNMATCHED, call.ranks[local], step_of(&call, local),
                                 "rank %d is in another call", call.ranks[0]);
    }
    if (call.first->neighbourhood)
        return follow_edges(&call);
    for (int a = 0; a < call.size; a++) {
        if (collective_reduces(call.first->shape.collective)) {
            if (!reduce_to(&call, a))
                return false;
            continue;
        }
        for (int b = a; b < call.size; b++)
            if (!move_between(&call, a, b))
                return false;
    }
    return true;
}
