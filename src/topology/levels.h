/* Describes a hardware hierarchy as a list of levels, widest first, each of which partitions some
 * items into domains. The same description serves for the switches above a job's nodes, and for the
 * packages, NUMA nodes and caches above a node's ranks. */
#ifndef CHOIR_TOPOLOGY_LEVELS_H
#define CHOIR_TOPOLOGY_LEVELS_H

#include <stdbool.h>
#include <stddef.h>

/* On each level, item i lies in the domain with the number domains[i * depth + level]. Two items
 * share a domain only if their numbers agree on that level and on all wider ones. */
struct levels {
    int depth;
    const int *domains;
};

/* Returns on how many levels, counted from the widest, items a and b share a domain. */
static inline int levels_shared(struct levels levels, int a, int b)
{
    const int *first = levels.domains + (ptrdiff_t)a * levels.depth;
    const int *second = levels.domains + (ptrdiff_t)b * levels.depth;
    int level = 0;
    while (level < levels.depth && first[level] == second[level])
        level++;
    return level;
}

/* Fills `order` with the items 0 to count - 1 in level order: the items of each domain are
 * together, and domains are in the order of their lowest items. So if each domain holds consecutive
 * items, nothing moves. Returns false if memory runs out. */
bool levels_order(struct levels levels, int count, int *order);

#endif
