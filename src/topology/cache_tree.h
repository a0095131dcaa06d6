/* The tree along which the ranks of a large node pass flags and partial results. It follows the
 * hardware: ranks that share a cache are joined first, then those of a NUMA node, then those of a
 * package. */
#ifndef CHOIR_TOPOLOGY_CACHE_TREE_H
#define CHOIR_TOPOLOGY_CACHE_TREE_H

#include "base/arithmetic.h"

#include <stdbool.h>

enum {
    /* The most subtrees that are joined into one. A node with no more ranks than this needs no
     * tree. */
    TREE_FAN = 8,
    DOMAIN_LEVELS = 3,
    MOST_TREE_LEVELS = 12
};

/* Where a rank is bound: the numbers of its package, NUMA node and last-level cache, in that order.
 * Each is -1 if the rank's binding spans several. */
struct locality {
    int domain[DOMAIN_LEVELS];
};

/* A rank's position is its index in level order (see levels.h), so each subtree is an interval of
 * positions. On level 0 each rank is a subtree of its own, and on level `levels` one subtree holds
 * them all. */
struct cache_tree {
    int ranks, levels;
    /* A tree over the same ranks in which positions equal ranks. It is this tree, if that holds
     * here. */
    struct cache_tree *ordered;
    int *rank_at, *position_of; /* indexed by position, and by rank */
    struct interval *subtrees;  /* for each level from 1 on, the subtree of each position */
};

/* Builds the tree from each rank's locality. If `localities` is NULL, all ranks count as equally
 * near. Returns NULL if memory runs out. */
struct cache_tree *cache_tree_create(int ranks, const struct locality *localities);
void cache_tree_destroy(struct cache_tree *tree);

/* Returns the tree for a reduction, which must keep rank order if the operation is not commutative.
 * Returns NULL if `tree` is NULL. */
static inline const struct cache_tree *cache_tree_for(const struct cache_tree *tree,
                                                      bool commutative)
{
    return commutative || !tree ? tree : tree->ordered;
}

/* Returns the positions of the subtree on that level which holds `position`. */
static inline struct interval cache_subtree(const struct cache_tree *tree, int level, int position)
{
    return level ? tree->subtrees[(level - 1) * tree->ranks + position]
                 : (struct interval){position, 1};
}

#endif
