/* A layout says where a communicator's ranks are: on which nodes, and where those are in the
 * network. Every rank of the communicator works out the same layout, without a message. */
#ifndef CHOIR_TOPOLOGY_LAYOUT_H
#define CHOIR_TOPOLOGY_LAYOUT_H

#include "topology/network.h"

#include <stdbool.h>

enum {
    NOBODY = -1 /* in place of a rank */
};

/* The rectangular block of a mesh or torus that a communicator's nodes fill. Dimensions of extent 1
 * are left out. `dimensions` is 0 if the nodes fill no box. */
struct box {
    int dimensions;
    int extent[MOST_DIMENSIONS];
    bool wraps[MOST_DIMENSIONS]; /* a link joins the two ends of each line */
    int *node_at;  /* the node at each place of the box; the first dimension varies fastest */
    int *place_of; /* each node's place in the box */
};

/* Nodes are numbered in the order of their lowest ranks. */
struct layout {
    int ranks;
    int nodes;
    int fewest_per_node;
    int most_per_node;
    bool in_rank_order; /* each node holds consecutive ranks */
    int *node_of;       /* each rank's node */
    int *members;       /* all ranks, node by node, ascending inside each */
    int *first;         /* node n holds members[first[n]] to members[first[n + 1] - 1] */
    int *position_of;   /* each rank's index in `members` */
    struct box box;
    int switches; /* the number of leaf switches above the nodes; 1 where that is unknown */
    /* The nodes in level order (see levels.h), so that those under one switch are together. */
    int *node_in_order;
    int *order_of; /* each node's index in `node_in_order` */
    /* For each leaf switch, the index in `node_in_order` of its first node. One more entry holds
     * the number of nodes. */
    int *first_under;
    bool in_level_order; /* listing the ranks node by node in level order gives rank order */
    /* The layout of the nodes' leaders: it has one rank for each node, and its rank i stands for
     * node_in_order[i]. Its own `leaders` is NULL. */
    struct layout *leaders;
};

/* Creates a layout. `job_node_of` gives each rank's node in the job's numbering, and `network` may
 * be NULL. Returns NULL if memory runs out. */
struct layout *layout_create(int ranks, const int *job_node_of, const struct network *network);

void layout_destroy(struct layout *layout);

static inline int layout_ranks_on(const struct layout *layout, int node)
{
    return layout->first[node + 1] - layout->first[node];
}

/* Returns a rank's index among the ranks of its node. */
static inline int layout_local_rank(const struct layout *layout, int rank)
{
    return layout->position_of[rank] - layout->first[layout->node_of[rank]];
}

static inline int layout_lowest_rank(const struct layout *layout, int node)
{
    return layout->members[layout->first[node]];
}

/* Creates the layout of an imagined job, for asking what would happen on it. The ranks, of which
 * there must be at least `nodes`, are spread as evenly as possible: round-robin, or else with
 * consecutive ranks on each node. `network` may be NULL. Returns NULL if memory runs out. */
struct layout *layout_regular(int ranks, int nodes, bool round_robin,
                              const struct network *network);

#endif
