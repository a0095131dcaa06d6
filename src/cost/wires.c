#include "cost/wires.h"

#include <stdlib.h>

int wires_links(const struct layout *layout)
{
    return layout->nodes * (1 + 2 * (layout->box.dimensions ? layout->box.dimensions : 2));
}

int wires_ports(const struct layout *layout)
{
    return layout->box.dimensions ? 2 * layout->box.dimensions : 1;
}

int wires_longest_route(const struct layout *layout)
{
    int links = 4;
    for (int d = 0; d < layout->box.dimensions; d++)
        links += layout->box.extent[d];
    return links;
}

static int route_in_box(const struct layout *layout, int from, int to, int *links)
{
    const struct box *box = &layout->box;
    int place = box->place_of[from];
    int count = 0;
    for (int d = 0, stride = 1; d < box->dimensions; stride *= box->extent[d++]) {
        int extent = box->extent[d];
        int at = place / stride % extent;
        int distance = box->place_of[to] / stride % extent - at;
        if (box->wraps[d] && 2 * abs(distance) > extent)
            distance += distance > 0 ? -extent : extent;
        int direction = distance > 0 ? 1 : -1;
        for (; distance; distance -= direction) {
            links[count++] = layout->nodes * (1 + 2 * d + (direction > 0)) + place;
            int next = (at + direction + extent) % extent;
            place += (next - at) * stride;
            at = next;
        }
    }
    return count;
}

static int leaf_of(const struct layout *layout, int node)
{
    int leaf = layout->switches > 1 ? 0 : node / NODES_PER_SWITCH;
    while (layout->switches > 1 && layout->first_under[leaf + 1] <= layout->order_of[node])
        leaf++;
    return leaf;
}

int wires_route(const struct layout *layout, int from, int to, int *links, double *latency)
{
    if (from == to) {
        links[0] = from;
        *latency = NODE_LATENCY;
        return 1;
    }
    if (layout->box.dimensions) {
        int hops = route_in_box(layout, from, to, links);
        *latency = hops * HOP_LATENCY;
        return hops;
    }
    links[0] = layout->nodes + from;
    links[1] = 2 * layout->nodes + to;
    int leaves[] = {leaf_of(layout, from), leaf_of(layout, to)};
    bool apart = leaves[0] != leaves[1];
    *latency = (apart ? 4 : 2) * HOP_LATENCY;
    links[2] = 3 * layout->nodes + leaves[0];
    links[3] = 4 * layout->nodes + leaves[1];
    return apart && layout->switches > 1 ? 4 : 2;
}
