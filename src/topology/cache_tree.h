/* The tree along which many ranks of one node pass flags and partial results. Ranks that share a
 * cache meet first, then those of a NUMA node, then those of a package. */
#ifndef CHOIR_TOPOLOGY_CACHE_TREE_H
#define CHOIR_TOPOLOGY_CACHE_TREE_H

#include "base/arithmetic.h"

#include <stdbool.h>

enum {
    TREE_FAN = 8, /* the most ranks that meet in one place; so few need no tree at all */
    DOMAIN_LEVELS = 3,
    MOST_TREE_LEVELS = 12
};

/* Where a rank is bound: its package, NUMA node and last-level cache, each -1 if it spans
 * several. */
struct locality {
    int domain[DOMAIN_LEVELS];
};

/* The ranks stand in level order, so each subtree is an interval of positions. Level 0 has single
 * ranks, and the last has all. */
struct cache_tree {
    int ranks, levels;
    struct cache_tree *ordered; /* one whose positions are the ranks: itself, if it is such */
    int *rank_at, *position_of;
    struct interval *subtrees; /* for each level from 1 on, by position */
};

/* NULL without memory. Without `localities`, all ranks are alike. */
struct cache_tree *cache_tree_create(int ranks, const struct locality *localities);
void cache_tree_destroy(struct cache_tree *tree);

/* The one that keeps the order of an operation's operands, where that matters. */
static inline const struct cache_tree *cache_tree_for(const struct cache_tree *tree,
                                                      bool commutative)
{
    return commutative || !tree ? tree : tree->ordered;
}

static inline struct interval cache_subtree(const struct cache_tree *tree, int level, int position)
{
    return level ? tree->subtrees[(level - 1) * tree->ranks + position]
                 : (struct interval){position, 1};
}

#endif
