/* Where a communicator's ranks are. Every member works out the same layout, with no message. */
#ifndef CHOIR_TOPOLOGY_LAYOUT_H
#define CHOIR_TOPOLOGY_LAYOUT_H

#include "topology/layout.h"
#include "topology/network.h"

#include <stdbool.h>

enum {
    NOBODY = -1 /* in place of a rank */
};

/* The part of a mesh or torus that a communicator's nodes fill. Dimensions of extent 1 are left
 * out; `dimensions` is 0 if the nodes fill no box. */
struct box {
    int dimensions;
    int extent[MOST_DIMENSIONS];
    bool wraps[MOST_DIMENSIONS]; /* a link joins the two ends of each line */
    int *node_at;                /* by place in the box, first dimension fastest */
    int *place_of;               /* by node */
};

/* Nodes are numbered in the order of their lowest ranks. */
struct layout {
    int ranks;
    int nodes;
    int fewest_per_node;
    int most_per_node;
    bool in_rank_order; /* each node holds consecutive ranks */
    int *node_of;       /* by rank */
    int *members;       /* all ranks, node by node, ascending inside each */
    int *first;         /* node n holds members[first[n]] to members[first[n + 1] - 1] */
    int *position_of;   /* by rank: its index in `members` */
    struct box box;
    int switches;       /* the leaf switches that the nodes are under; 1 where that is unknown */
    int *node_in_order; /* the nodes in level order, so that those under one switch are together */
    int *order_of;      /* by node: its index there */
    int *first_under;   /* by switch: the index there of its first node; then the number of nodes */
    bool in_level_order; /* that is also the order of the ranks */
    /* The same nodes in that order, with one rank on each. Its own `leaders` is NULL. */
    struct layout *leaders;
};

/* `job_node_of` gives each rank's node in the job's numbering; `network` may be NULL. Returns
 * NULL without memory. */
struct layout *layout_create(int ranks, const int *job_node_of, const struct network *network);

void layout_destroy(struct layout *layout);

static inline int layout_ranks_on(const struct layout *layout, int node)
{
    return layout->first[node + 1] - layout->first[node];
}

/* A rank's number among those of its node. */
static inline int layout_local_rank(const struct layout *layout, int rank)
{
    return layout->position_of[rank] - layout->first[layout->node_of[rank]];
}

static inline int layout_lowest_rank(const struct layout *layout, int node)
{
    return layout->members[layout->first[node]];
}

/* The layout of an imagined job, for asking what would happen on it. */

/* Spreads at least `nodes` ranks as evenly as they go, in blocks of consecutive ranks or dealt out
 * in turn. `network` may be NULL. Returns NULL without memory. */
struct layout *layout_regular(int ranks, int nodes, bool round_robin,
                              const struct network *network);

#endif
