/* Builds a layout's tables from each rank's node and the job's network. */
#include "topology/layout.h"

#include "topology/box.h"
#include "topology/levels.h"

#include <stdlib.h>
#include <string.h>

/* Numbers the nodes in the order of their lowest ranks, and fills in `node_of` and `nodes`. It
 * leaves the number of node n's ranks in first[n + 1]. Returns false if memory runs out. */
static bool number_nodes(struct layout *layout, const int *job_node_of)
{
    int highest = 0;
    for (int rank = 0; rank < layout->ranks; rank++)
        highest = job_node_of[rank] > highest ? job_node_of[rank] : highest;
    int *number = calloc((size_t)highest + 1, sizeof *number);
    if (!number)
        return false;
    for (int rank = 0; rank < layout->ranks; rank++) {
        int *known = &number[job_node_of[rank]];
        if (!*known)
            *known = ++layout->nodes;
        layout->node_of[rank] = *known - 1;
        layout->first[*known]++;
    }
    free(number);
    return true;
}

/* Sorts the ranks by node. It turns the counts that number_nodes() left in `first` into positions,
 * and fills in `members`, `position_of` and the facts that follow from them. */
static void place_ranks(struct layout *layout)
{
    layout->fewest_per_node = layout->ranks;
    for (int node = 0, position = 0; node < layout->nodes; node++) {
        int held = layout->first[node + 1];
        layout->fewest_per_node = held < layout->fewest_per_node ? held : layout->fewest_per_node;
        layout->most_per_node = held > layout->most_per_node ? held : layout->most_per_node;
        layout->first[node + 1] = position; /* the next loop advances this to the node's end */
        position += held;
    }
    layout->in_rank_order = true;
    for (int rank = 0; rank < layout->ranks; rank++) {
        int position = layout->first[layout->node_of[rank] + 1]++;
        layout->members[position] = rank;
        layout->position_of[rank] = position;
        layout->in_rank_order &= position == rank;
    }
}

static struct layout *make_tables(int ranks, const int *job_node_of)
{
    size_t count = (size_t)ranks;
    struct layout *layout = calloc(1, sizeof *layout + (4 * count + 1) * sizeof(int));
    if (!layout)
        return NULL;
    layout->ranks = ranks;
    layout->node_of = (int *)(layout + 1);
    layout->members = layout->node_of + count;
    layout->position_of = layout->members + count;
    layout->first = layout->position_of + count;
    if (!number_nodes(layout, job_node_of)) {
        free(layout);
        return NULL;
    }
    place_ranks(layout);
    return layout;
}

/* Puts the nodes into level order, and finds those under each leaf switch. Returns false if memory
 * runs out. */
static bool find_switches(struct layout *layout, const int *job_node_of,
                          const struct network *network)
{
    size_t depth = network && network->kind == NETWORK_TREE ? (size_t)network->dimensions : 0;
    int *domains = calloc((size_t)layout->nodes * depth + 1, sizeof *domains);
    for (int node = 0; domains && depth && node < layout->nodes; node++)
        memcpy(domains + (size_t)node * depth,
               network->place_of + (size_t)job_node_of[layout_lowest_rank(layout, node)] * depth,
               depth * sizeof *domains);
    struct levels levels = {(int)depth, domains};
    const int *order = layout->node_in_order;
    bool ordered = domains && levels_order(levels, layout->nodes, layout->node_in_order);
    layout->in_level_order = layout->in_rank_order;
    for (int i = 0; ordered && i < layout->nodes; i++) {
        layout->order_of[order[i]] = i;
        layout->in_level_order &= order[i] == i;
        if (!i || levels_shared(levels, order[i - 1], order[i]) < levels.depth)
            layout->first_under[layout->switches++] = i;
    }
    layout->first_under[layout->switches] = layout->nodes;
    free(domains);
    return ordered;
}

/* Makes layout->leaders, which borrows the layout's tables of the box and the switches. The box is
 * valid there too: a mesh or torus has no switches, so its level order keeps the nodes' numbers.
 * Returns false if memory runs out. */
static bool find_leaders(struct layout *layout)
{
    struct layout *leaders = layout->leaders = make_tables(layout->nodes, layout->order_of);
    if (leaders) {
        leaders->box = layout->box;
        leaders->switches = layout->switches;
        leaders->first_under = layout->first_under;
        leaders->node_in_order = leaders->order_of = leaders->members;
        leaders->in_level_order = true;
    }
    return leaders;
}

struct layout *layout_create(int ranks, const int *job_node_of, const struct network *network)
{
    struct layout *layout = make_tables(ranks, job_node_of);
    if (!layout)
        return NULL;
    size_t nodes = (size_t)layout->nodes;
    if ((layout->node_in_order = calloc(5 * nodes + 1, sizeof(int)))) {
        layout->order_of = layout->node_in_order + nodes;
        layout->box.node_at = layout->order_of + nodes;
        layout->box.place_of = layout->box.node_at + nodes;
        layout->first_under = layout->box.place_of + nodes;
        if (box_find(layout, job_node_of, network) && find_switches(layout, job_node_of, network) &&
            find_leaders(layout))
            return layout;
    }
    layout_destroy(layout);
    return NULL;
}

void layout_destroy(struct layout *layout)
{
    if (layout) {
        free(layout->leaders);
        free(layout->node_in_order);
    }
    free(layout);
}

struct layout *layout_regular(int ranks, int nodes, bool round_robin, const struct network *network)
{
    int *node_of = calloc((size_t)ranks, sizeof *node_of);
    if (!node_of)
        return NULL;
    for (int rank = 0; rank < ranks; rank++)
        node_of[rank] = round_robin ? rank % nodes : (int)((long long)rank * nodes / ranks);
    struct layout *layout = layout_create(ranks, node_of, network);
    free(node_of);
    return layout;
}
