/* Describes the network that joins the job's nodes, and each node's place in it. */
#ifndef CHOIR_TOPOLOGY_NETWORK_H
#define CHOIR_TOPOLOGY_NETWORK_H

#include <stdint.h>

enum {
    MOST_DIMENSIONS = 16
};

enum network_kind {
    NETWORK_SWITCHED, /* nothing is known: each node has one port, and all are equally far apart */
    NETWORK_MESH,
    NETWORK_TORUS,
    NETWORK_TREE /* a hierarchy of switches */
};

struct network {
    enum network_kind kind;
    int dimensions;              /* for a tree, the number of levels of switches */
    int extent[MOST_DIMENSIONS]; /* of each dimension of a mesh or torus */
    /* For a mesh or torus, the place of each of the job's nodes, with the first dimension varying
     * fastest; if this is NULL, node n is at place n. For a tree, each node has a switch number for
     * each level, as in struct levels. */
    int *place_of;
};

/* Returns a switch's number, given a hash of its name. It is never 0, which fills the lower levels
 * for a node that has fewer switches above it than others. */
static inline int switch_number(uint64_t hash)
{
    return (int)(hash >> 34) + 1;
}

/* Returns how many entries of `place_of` each node has. */
static inline int network_numbers_per_node(const struct network *network)
{
    return network->kind == NETWORK_TREE ? network->dimensions : 1;
}

#endif
