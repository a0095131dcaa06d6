#include "algorithms/group.h"

static int root_of(const struct schedule *s)
{
    return collective_has_root(s->problem->shape.collective) ? s->problem->root : 0;
}

struct group group_listed(const int *ranks, int size, int self)
{
    return (struct group){.size = size, .self = self, .stride = 1, .table = ranks};
}

struct group group_all(const struct schedule *s)
{
    struct group g = group_listed(NULL, s->problem->shape.layout->ranks, s->problem->rank);
    g.root = root_of(s);
    return g;
}

struct group group_seats(const struct schedule *s)
{
    const struct layout *layout = s->problem->shape.layout;
    struct group g =
        group_listed(layout->members, layout->ranks, layout->seat_of[s->problem->rank]);
    g.root = layout->seat_of[root_of(s)];
    return g;
}

struct group group_node(const struct schedule *s)
{
    const struct layout *layout = s->problem->shape.layout;
    int node = layout->node_of[s->problem->rank];
    int first = layout->first[node];
    struct group g = group_listed(layout->members + first, layout_ranks_on(layout, node),
                                  layout->seat_of[s->problem->rank] - first);
    if (layout->node_of[root_of(s)] == node)
        g.root = layout->seat_of[root_of(s)] - first;
    return g;
}

static struct group one_of_each_node(const struct schedule *s, int lane, int stand_in)
{
    const struct layout *layout = s->problem->shape.layout;
    struct group g = {.size = layout->nodes,
                      .self = layout->node_of[s->problem->rank],
                      .root = layout->node_of[root_of(s)],
                      .stride = 1,
                      .layout = layout,
                      .lane = lane,
                      .stand_in = stand_in};
    if (group_rank(&g, g.self) != s->problem->rank)
        g.self = NOBODY;
    return g;
}

struct group group_leaders(const struct schedule *s)
{
    return one_of_each_node(s, 0, root_of(s));
}

struct group group_lane(const struct schedule *s)
{
    return one_of_each_node(s, group_node(s).self, NOBODY);
}

struct tiers group_tiers(const struct schedule *s)
{
    const struct shape *shape = &s->problem->shape;
    if (shape->layout->nodes > 1 && (shape->commutative || shape->layout->in_rank_order))
        return (struct tiers){group_leaders(s), group_node(s)};
    return group_flat(group_all(s));
}

struct tiers group_flat(struct group g)
{
    return (struct tiers){g, group_part(&g, g.self, 1, 1, 0)};
}

struct group group_in_box(struct group nodes)
{
    const struct box *box = &nodes.layout->box;
    nodes.table = box->node_at;
    nodes.root = box->place_of[nodes.root];
    if (nodes.self != NOBODY)
        nodes.self = box->place_of[nodes.self];
    return nodes;
}

struct group group_part(const struct group *g, int first, int stride, int size, int self)
{
    struct group part = *g;
    part.size = size;
    part.self = self;
    part.root = 0;
    part.base = g->base + first * g->stride;
    part.stride = g->stride * stride;
    return part;
}

struct group group_line(const struct group *g, int stride, int extent)
{
    int self = g->self / stride % extent;
    struct group line = group_part(g, g->self - self * stride, stride, extent, self);
    line.root = g->root / stride % extent;
    return line;
}

int group_rank(const struct group *g, int member)
{
    int entry = g->base + member * g->stride;
    if (g->table)
        entry = g->table[entry];
    if (!g->layout)
        return entry;
    if (g->stand_in != NOBODY && g->layout->node_of[g->stand_in] == entry)
        return g->stand_in;
    return g->layout->members[g->layout->first[entry] + g->lane];
}

int group_shift(const struct group *g, long distance)
{
    long member = (g->self + distance) % g->size;
    return (int)(member < 0 ? member + g->size : member);
}

int group_peer(const struct group *g, long distance)
{
    return group_rank(g, group_shift(g, distance));
}

int chosen_radix(const struct schedule *s, int usual)
{
    int radix = s->problem->parameters.radix > 0 ? s->problem->parameters.radix : usual;
    if (radix < 2)
        return 2;
    return radix < MOST_RADIX ? radix : MOST_RADIX;
}
