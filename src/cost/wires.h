/* The machine that schedules are played on: the reference cluster of topology/loggp.h.
 *
 * Nodes that fill a box have a link each way to each neighbour, and route along one dimension after
 * another. Other nodes have one port each, to a two-level tree of switches. Leaf switches that the
 * layout knows have one link up, and others never block. */
#ifndef CHOIR_COST_WIRES_H
#define CHOIR_COST_WIRES_H

#include "topology/layout.h"
#include "topology/loggp.h"

#include <stddef.h>

#define MESSAGE_OVERHEAD \
    (reference_loggp.overhead) /* to start a send or take in an eager message */
#define HOP_LATENCY (reference_loggp.near_latency / 2)
#define LINK_BANDWIDTH (reference_loggp.bandwidth)
#define MEMORY_BANDWIDTH (8 * NODE_BANDWIDTH) /* of all messages inside a node */

enum {
    EAGER_LIMIT = 65536, /* a message of this size waits for its receive */
    NODES_PER_SWITCH = 8
};

/* Links are numbered from 0, and link n is node n's memory. */
int wires_links(const struct layout *layout);

/* How many links a node can send on at once. */
int wires_ports(const struct layout *layout);

/* Room that any route fits in. */
int wires_longest_route(const struct layout *layout);

/* Lists the links that a message between two nodes shares with others, and returns their number. */
int wires_route(const struct layout *layout, int from, int to, int *links, double *latency);

static inline double wires_bandwidth(const struct layout *layout, int link)
{
    return link < layout->nodes ? MEMORY_BANDWIDTH : LINK_BANDWIDTH;
}

#endif
