#include "rules/grid.h"

#include "base/arithmetic.h"
#include "topology/regular.h"

enum {
    SIZES = 21,          /* to 8 MiB */
    NODE_CLASSES = 13,   /* to 4,096 nodes */
    PER_NODE_CLASSES = 1 /* the rules are for the nodes' leaders */
};

static bool has_box_algorithm(enum collective collective)
{
    for (size_t i = 0; i < algorithm_count; i++)
        if (algorithms[i].collective == collective && (algorithms[i].flags & NEEDS_BOX))
            return true;
    return false;
}

struct grid grid_for(enum collective collective)
{
    bool sized = collective_has_size(collective);
    bool boxes = has_box_algorithm(collective);
    struct grid grid = {.collective = collective,
                        .by_total = sized && !collective_reduces(collective) &&
                                    collective_sends(collective, true) !=
                                        collective_receives(collective, true) &&
                                    collective != BCAST,
                        .extent = {[AXIS_BYTES] = sized ? SIZES : 1,
                                   [AXIS_SCATTERED] = 2,
                                   [AXIS_RAGGED] = 2,
                                   [AXIS_NODES] = NODE_CLASSES,
                                   [AXIS_PER_NODE] = PER_NODE_CLASSES,
                                   [AXIS_DIMENSIONS] = boxes ? 3 : 1,
                                   [AXIS_NETWORK] = boxes ? 3 : 1,
                                   [AXIS_ORDERED] = collective_reduces(collective) ? 2 : 1},
                        .cells = 1};
    for (enum axis axis = 0; axis < AXES; axis++)
        grid.cells *= (size_t)grid.extent[axis];
    return grid;
}

size_t grid_index(const struct grid *grid, struct point point)
{
    size_t index = 0;
    for (int axis = AXES - 1; axis >= 0; axis--)
        index = index * (size_t)grid->extent[axis] + (size_t)point.at[axis];
    return index;
}

struct region grid_whole(const struct grid *grid)
{
    struct region whole = {0};
    for (enum axis axis = 0; axis < AXES; axis++)
        whole.high.at[axis] = grid->extent[axis] - 1;
    return whole;
}

bool region_holds(const struct region *region, struct point point)
{
    for (enum axis axis = 0; axis < AXES; axis++)
        if (point.at[axis] < region->low.at[axis] || point.at[axis] > region->high.at[axis])
            return false;
    return true;
}

bool region_next(const struct region *region, struct point *point)
{
    for (enum axis axis = 0; axis < AXES; axis++) {
        if (point->at[axis]++ < region->high.at[axis])
            return true;
        point->at[axis] = region->low.at[axis];
    }
    return false;
}

/* Whether the number of nodes is what makes the cell ragged, and not the ranks on each. */
static bool nodes_are_ragged(struct point point)
{
    int dimensions = point.at[AXIS_DIMENSIONS] + 1;
    return point.at[AXIS_RAGGED] && point.at[AXIS_NODES] > dimensions;
}

bool point_has_layout(struct point point)
{
    const int *at = point.at;
    if (at[AXIS_NETWORK] == ON_SWITCHES ? at[AXIS_DIMENSIONS] > 0
                                        : at[AXIS_NODES] <= at[AXIS_DIMENSIONS])
        return false;
    if (!at[AXIS_NODES])
        return at[AXIS_PER_NODE] > at[AXIS_RAGGED] && !at[AXIS_SCATTERED];
    return at[AXIS_PER_NODE] ||
           (!at[AXIS_SCATTERED] && (!at[AXIS_RAGGED] || nodes_are_ragged(point)));
}

bool grid_has_calls(const struct grid *grid, struct point point)
{
    const int *at = point.at;
    bool under_a_byte_a_node = grid->by_total && at[AXIS_BYTES] + 4 < at[AXIS_NODES];
    return point_has_layout(point) && !under_a_byte_a_node &&
           (at[AXIS_NODES] || !collective_reduces(grid->collective));
}

/* As near a cube as doubling one side after another gets. A ragged line of switched nodes is
 * about four fifths as long, and so has no convenient factors. */
static struct network network_of(struct point point)
{
    static const enum network_kind kinds[] = {
        [ON_SWITCHES] = NETWORK_SWITCHED, [ON_TORUS] = NETWORK_TORUS, [ON_MESH] = NETWORK_MESH};
    struct network network = {.kind = kinds[point.at[AXIS_NETWORK]],
                              .dimensions = point.at[AXIS_DIMENSIONS] + 1,
                              .extent = {1, 1, 1}};
    for (int doubling = 0; doubling < point.at[AXIS_NODES]; doubling++)
        network.extent[doubling % network.dimensions] *= 2;
    if (nodes_are_ragged(point))
        network.extent[0] = (network.extent[0] * 4 + 1) / 5;
    return network;
}

static int point_nodes(struct point point)
{
    struct network network = network_of(point);
    return network.extent[0] * network.extent[1] * network.extent[2];
}

/* A ragged cell holds many counts, so its typical job is uneven: no algorithm then wins because
 * its distances happen to match the size of a node. */
int point_ranks(struct point point)
{
    int ranks = point_nodes(point) << point.at[AXIS_PER_NODE];
    if (!point.at[AXIS_RAGGED] || !point.at[AXIS_PER_NODE])
        return ranks;
    return ranks - (ranks + 7) / 8;
}

size_t point_bytes(const struct grid *grid, struct point point)
{
    size_t bytes = (size_t)8 << point.at[AXIS_BYTES];
    return grid->by_total ? divide_up(bytes, (size_t)point_ranks(point)) : bytes;
}

struct layout *point_layout(struct point point)
{
    struct network network = network_of(point);
    return layout_regular(point_ranks(point), point_nodes(point), point.at[AXIS_SCATTERED],
                          network.kind == NETWORK_SWITCHED ? NULL : &network);
}

/* The least value that falls in a cell other than the first. */
static size_t cell_start(enum axis axis, int at)
{
    switch (axis) {
    case AXIS_BYTES:
        return (size_t)6 << at;
    case AXIS_NODES:
    case AXIS_PER_NODE:
        return ((size_t)1 << (at - 1)) + 1;
    default:
        return (size_t)at + 1;
    }
}

static struct range range_on(const struct grid *grid, const struct region *region, enum axis axis)
{
    int low = region->low.at[axis];
    int past = region->high.at[axis] + 1;
    size_t first = axis == AXIS_NODES || axis == AXIS_PER_NODE;
    if (!low && past == grid->extent[axis])
        return ANY_RANGE;
    return (struct range){low ? cell_start(axis, low) : first,
                          past < grid->extent[axis] ? cell_start(axis, past) - 1 : SIZE_MAX};
}

static bool is_whole(const struct grid *grid, const struct region *region, enum axis axis)
{
    return region->high.at[axis] - region->low.at[axis] + 1 == grid->extent[axis];
}

/* Each axis of two cells is named for the opposite of its condition. */
static enum demand demand_on(const struct grid *grid, const struct region *region, enum axis axis)
{
    if (is_whole(grid, region, axis))
        return EITHER;
    return region->low.at[axis] ? MUST_NOT : MUST;
}

void grid_bound_rule(const struct grid *grid, const struct region *region, struct rule *rule)
{
    static const enum wiring wirings[] = {
        [ON_SWITCHES] = WIRING_SWITCHED, [ON_TORUS] = WIRING_TORUS, [ON_MESH] = WIRING_MESH};
    *(grid->by_total ? &rule->total_bytes : &rule->bytes) = range_on(grid, region, AXIS_BYTES);
    rule->nodes = range_on(grid, region, AXIS_NODES);
    rule->ranks_per_node = range_on(grid, region, AXIS_PER_NODE);
    rule->dimensions = range_on(grid, region, AXIS_DIMENSIONS);
    if (!is_whole(grid, region, AXIS_NETWORK))
        rule->network = wirings[region->low.at[AXIS_NETWORK]];
    rule->power_of_two = demand_on(grid, region, AXIS_RAGGED);
    rule->in_rank_order = demand_on(grid, region, AXIS_SCATTERED);
    rule->commutative = demand_on(grid, region, AXIS_ORDERED);
}
