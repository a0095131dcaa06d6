/* The tree along which many ranks of one node pass flags and short reductions. Ranks that share a
 * cache meet first, then those of a NUMA node, then those of a package. */
#ifndef CHOIR_TOPOLOGY_CACHE_TREE_H
#define CHOIR_TOPOLOGY_CACHE_TREE_H

#include "topology/layout.h"

#include <stdbool.h>

enum {
    TREE_FAN = 8, /* the most ranks that meet in one place; so few need no tree at all */
    DOMAIN_LEVELS = 3
};

/* Where a rank is bound: its package, NUMA node and last-level cache, each -1 if it spans several.
 */
struct locality {
    int domain[DOMAIN_LEVELS];
};

struct cache_tree {
    int top;
    bool in_rank_order; /* each rank, then its children's subtrees, spells out 0, 1, 2, ... */
    struct tree_links {
        int parent, first_child, next_sibling;
    } of[];
};

/* One allocation for free(), or NULL without memory. */
struct cache_tree *cache_tree_create(int ranks, const struct locality *localities);

#endif
