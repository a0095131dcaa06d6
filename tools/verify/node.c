/* What a node's stage does, by MPI's definition of each collective. */
#include "schedule/edges.h"
#include "verify/state.h"

struct meeting {
    struct verifier *v;
    const int *ranks;
    int size;
    const struct problem *first; /* of local rank 0 */
};

static step step_of(const struct meeting *m, int local)
{
    return m->v->rank_states[m->ranks[local]].node_step;
}

static const struct step_record *record_of(const struct meeting *m, int local)
{
    return &m->v->rank_states[m->ranks[local]].schedule.steps[step_of(m, local)];
}

static struct span listed(struct span whole, const struct block *list, int peer)
{
    return list ? span_part(whole, (size_t)list[peer].offset, list[peer].bytes) : whole;
}

static struct span source(const struct meeting *m, int giver, int taker)
{
    return listed(record_of(m, giver)->from, record_of(m, giver)->node->input_blocks, taker);
}

static struct span target(const struct meeting *m, int giver, int taker)
{
    return listed(record_of(m, taker)->to, record_of(m, taker)->node->output_blocks, giver);
}

static bool gives(const struct meeting *m, int giver, int taker)
{
    switch (collective_family(m->first->shape.collective)) {
    case FAMILY_BCAST:
    case FAMILY_SCATTER:
        return giver == m->first->root;
    case FAMILY_GATHER:
    case FAMILY_REDUCE:
        return taker == m->first->root;
    case FAMILY_SCAN:
        return giver < taker;
    default:
        return true;
    }
}

static bool take_span(const struct meeting *m, int giver, int taker, struct span from,
                      struct span to, struct contents *into)
{
    struct verifier *v = m->v;
    v->rank_states[m->ranks[taker]].progress[step_of(m, taker)].heard |=
        v->rank_states[m->ranks[giver]].progress[step_of(m, giver)].heard;
    if (from.bytes != to.bytes)
        return verifier_fail(v, FAULT_SIZE, m->ranks[taker], step_of(m, taker),
                             "takes %zu B, but rank %d gives %zu B", to.bytes, m->ranks[giver],
                             from.bytes);
    return memory_read(v, m->ranks[giver], step_of(m, giver), from, into);
}

static bool take(const struct meeting *m, int giver, int taker, struct contents *into)
{
    return take_span(m, giver, taker, source(m, giver, taker), target(m, giver, taker), into);
}

static bool put(const struct meeting *m, int giver, int taker, const struct contents *from)
{
    return memory_write(m->v, m->ranks[taker], step_of(m, taker), target(m, giver, taker), from);
}

/* Both ways at once, since the two may be in place. */
static bool move_between(const struct meeting *m, int a, int b)
{
    struct contents *operands = m->v->operands;
    bool forth = gives(m, a, b), back = a != b && gives(m, b, a);
    if (a == b && forth &&
        spans_coincide(&m->v->rank_states[m->ranks[a]], source(m, a, a), target(m, a, a)))
        return true;
    return (!forth || take(m, a, b, &operands[0])) && (!back || take(m, b, a, &operands[1])) &&
           (!forth || put(m, a, b, &operands[0])) && (!back || put(m, b, a, &operands[1]));
}

static bool reduce_to(const struct meeting *m, int taker)
{
    if (!gives(m, 0, taker))
        return true;
    for (int giver = 0; giver < m->size && gives(m, giver, taker); giver++)
        if (!take(m, giver, taker, &m->v->operands[giver > 0]) ||
            (giver > 0 && !operands_combine(m->v, m->ranks[taker], step_of(m, taker))))
            return false;
    return put(m, 0, taker, &m->v->operands[0]);
}

static struct span span_of_edge(const struct meeting *m, int local, enum direction way,
                                const struct edge *edge)
{
    const struct step_record *record = record_of(m, local);
    struct block block = edge_block(record->node, way, edge);
    return span_part(way == OUTWARD ? record->from : record->to, (size_t)block.offset, block.bytes);
}

static bool follow_edge(const struct meeting *m, int taker, const struct edge *in)
{
    const struct edge_list *list = &record_of(m, in->peer)->node->neighbourhood->of[OUTWARD];
    struct span to = span_of_edge(m, taker, INWARD, in);
    for (const struct edge *out = list->edges; out < list->edges + list->count; out++)
        if (out->peer == taker && out->repeat == in->repeat)
            return take_span(m, in->peer, taker, span_of_edge(m, in->peer, OUTWARD, out), to,
                             m->v->operands) &&
                   memory_write(m->v, m->ranks[taker], step_of(m, taker), to, m->v->operands);
    return verifier_fail(m->v, FAULT_UNMATCHED, m->ranks[taker], step_of(m, taker),
                         "rank %d has no such edge", m->ranks[in->peer]);
}

static bool follow_edges(const struct meeting *m)
{
    for (int taker = 0; taker < m->size; taker++) {
        const struct edge_list *list = &record_of(m, taker)->node->neighbourhood->of[INWARD];
        for (int i = 0; i < list->count; i++)
            if (!follow_edge(m, taker, &list->edges[i]))
                return false;
    }
    return true;
}

bool step_on_node(struct verifier *v, int node)
{
    const struct layout *layout = v->shape.layout;
    struct meeting m = {v, layout->members + layout->first[node], layout_ranks_on(layout, node),
                        NULL};
    m.first = record_of(&m, 0)->node;
    for (int local = 0; local < m.size; local++) {
        const struct problem *own = record_of(&m, local)->node;
        if (own->shape.collective != m.first->shape.collective || own->root != m.first->root ||
            own->shape.bytes != m.first->shape.bytes || own->rank != local)
            return verifier_fail(v, FAULT_UNMATCHED, m.ranks[local], step_of(&m, local),
                                 "rank %d is in another call", m.ranks[0]);
    }
    if (m.first->neighbourhood)
        return follow_edges(&m);
    for (int a = 0; a < m.size; a++) {
        if (collective_reduces(m.first->shape.collective)) {
            if (!reduce_to(&m, a))
                return false;
            continue;
        }
        for (int b = a; b < m.size; b++)
            if (!move_between(&m, a, b))
                return false;
    }
    return true;
}
