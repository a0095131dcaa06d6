/* The machine that the cost model assumes: a 100 Gb/s cluster. Only the ratios between its figures
 * bear on a choice.
 *
 * Nodes that fill a box have a link each way to each neighbour, and route along one dimension after
 * another. Other nodes have one port each, to a two-level tree of switches that never blocks. */
#ifndef CHOIR_COST_WIRES_H
#define CHOIR_COST_WIRES_H

#include "topology/layout.h"

#include <stddef.h>

/* Seconds. */
#define MESSAGE_OVERHEAD 200e-9 /* of a CPU, to start a send or to take in an eager message */
#define HOP_LATENCY 500e-9
#define NODE_LATENCY 200e-9 /* between two ranks of one node */

/* Bytes a second. */
#define LINK_BANDWIDTH 12.5e9
#define PAIR_BANDWIDTH 50e9    /* of one message inside a node */
#define MEMORY_BANDWIDTH 400e9 /* of all messages inside a node */
#define COPY_BANDWIDTH 200e9
#define REDUCE_BANDWIDTH 100e9

enum {
    EAGER_LIMIT = 65536, /* a message of this size waits for its receive */
    NODES_PER_SWITCH = 16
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
