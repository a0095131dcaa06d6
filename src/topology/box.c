/* Finds the box that a communicator's nodes fill. They fill one if their coordinates are
 * consecutive along each dimension, and there is one node for each combination of them. */
#include "topology/box.h"

#include <stdlib.h>

/* The coordinates that the nodes have along one dimension of the network. */
struct side {
    int stride, extent; /* the network's */
    int start, length;  /* of the nodes' coordinates; the length is 0 if they are not consecutive */
};

static int coordinate(struct side side, int place)
{
    return place / side.stride % side.extent;
}

/* Sets the side's start and length from the nodes' places. Returns false if memory runs out. */
static bool measure_side(struct side *side, const int *places, int nodes, bool wraps)
{
    bool *taken = calloc((size_t)side->extent, sizeof *taken);
    if (!taken)
        return false;
    for (int node = 0; node < nodes; node++)
        taken[coordinate(*side, places[node])] = true;
    int starts = 0;
    for (int at = 0; at < side->extent; at++) {
        bool follows = at > 0 ? taken[at - 1] : wraps && taken[side->extent - 1];
        side->length += taken[at];
        if (taken[at] && !follows) {
            side->start = at;
            starts++;
        }
    }
    if (starts > 1)
        side->length = 0;
    free(taken);
    return true;
}

/* Converts box->place_of from places in the network to places in the box, and fills in
 * box->node_at. Returns false if two nodes have the same place. */
static bool place_nodes(struct box *box, int nodes, const struct side *sides, int dimensions)
{
    for (int place = 0; place < nodes; place++)
        box->node_at[place] = -1;
    for (int node = 0; node < nodes; node++) {
        int place = 0;
        for (int i = dimensions - 1; i >= 0; i--) {
            int along = coordinate(sides[i], box->place_of[node]) - sides[i].start;
            place = place * sides[i].length + (along < 0 ? along + sides[i].extent : along);
        }
        if (box->node_at[place] >= 0)
            return false;
        box->node_at[place] = node;
        box->place_of[node] = place;
    }
    return true;
}

bool box_find(struct layout *layout, const int *job_node_of, const struct network *network)
{
    struct box *box = &layout->box;
    if (!network || (network->kind != NETWORK_MESH && network->kind != NETWORK_TORUS) ||
        layout->nodes == 1)
        return true;
    for (int node = 0; node < layout->nodes; node++) {
        int job_node = job_node_of[layout_lowest_rank(layout, node)];
        box->place_of[node] = network->place_of ? network->place_of[job_node] : job_node;
    }
    bool torus = network->kind == NETWORK_TORUS;
    struct side sides[MOST_DIMENSIONS];
    long volume = 1;
    for (int i = 0; i < network->dimensions; i++) {
        int stride = i ? sides[i - 1].stride * sides[i - 1].extent : 1;
        sides[i] = (struct side){.stride = stride, .extent = network->extent[i]};
        if (!measure_side(&sides[i], box->place_of, layout->nodes, torus))
            return false;
        volume *= sides[i].length;
    }
    if (volume != layout->nodes || !place_nodes(box, layout->nodes, sides, network->dimensions))
        return true;
    for (int i = 0; i < network->dimensions; i++) {
        if (sides[i].length > 1) {
            box->extent[box->dimensions] = sides[i].length;
            box->wraps[box->dimensions++] = torus && sides[i].length == sides[i].extent;
        }
    }
    return true;
}
