/* The job's network: what joins its nodes. */
#ifndef CHOIR_TOPOLOGY_NETWORK_H
#define CHOIR_TOPOLOGY_NETWORK_H

#include <stdint.h>

enum {
    MOST_DIMENSIONS = 16
};

enum network_kind {
    NETWORK_SWITCHED, /* nothing known: one port a node, every node as far as any other */
    NETWORK_MESH,
    NETWORK_TORUS,
    NETWORK_TREE /* switches above switches */
};

struct network {
    enum network_kind kind;
    int dimensions; /* of a tree: its levels of switches */
    int extent[MOST_DIMENSIONS];
    /* For each of the job's nodes its place, first dimension fastest. NULL: node n is at n. In a
     * tree each node has a number for each level, as in struct levels. */
    int *place_of;
};

/* From a hash of its name. 0 stands below the last switch of a shorter path. */
static inline int switch_number(uint64_t hash)
{
    return (int)(hash >> 34) + 1;
}

static inline int network_numbers_per_node(const struct network *network)
{
    return network->kind == NETWORK_TREE ? network->dimensions : 1;
}

#endif
