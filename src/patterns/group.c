/* Makes groups from a call's layout, and translates their members to ranks. */
#include "patterns/group.h"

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

struct group group_by_node(const struct schedule *s)
{
    const struct layout *layout = s->problem->shape.layout;
    struct group g =
        group_listed(layout->members, layout->ranks, layout->position_of[s->problem->rank]);
    g.root = layout->position_of[root_of(s)];
    return g;
}

struct group group_node(const struct schedule *s)
{
    const struct layout *layout = s->problem->shape.layout;
    int node = layout->node_of[s->problem->rank];
    return group_listed(layout->members + layout->first[node], layout_ranks_on(layout, node),
                        layout_local_rank(layout, s->problem->rank));
}

struct group group_in_box(const struct schedule *s)
{
    const struct layout *layout = s->problem->shape.layout;
    const struct box *box = &layout->box;
    struct group g = group_listed(box->node_at, layout->nodes, box->place_of[s->problem->rank]);
    g.root = box->place_of[root_of(s)];
    g.box = box;
    return g;
}

struct group group_subset(const struct group *g, int first, int stride, int size, int self)
{
    struct group subset = *g;
    subset.size = size;
    subset.self = self;
    subset.root = 0;
    subset.base = g->base + first * g->stride;
    subset.stride = g->stride * stride;
    return subset;
}

struct group group_line(const struct group *g, int stride, int extent)
{
    int self = g->self / stride % extent;
    struct group line = group_subset(g, g->self - self * stride, stride, extent, self);
    line.root = g->root / stride % extent;
    return line;
}

int group_rank(const struct group *g, int member)
{
    int entry = g->base + member * g->stride;
    return g->table ? g->table[entry] : entry;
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
