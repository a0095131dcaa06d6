/* The one description of where things are: a list of levels, widest first, each a partition. It
 * serves for the switches above a job's nodes, and for the packages, NUMA nodes and caches above a
 * node's ranks. */
#ifndef CHOIR_TOPOLOGY_LEVELS_H
#define CHOIR_TOPOLOGY_LEVELS_H

#include <stdbool.h>
#include <stddef.h>

/* Item i lies in part parts[i * depth + level] of each level. Two items share a part only if their
 * numbers agree there and on all wider levels. */
struct levels {
    int depth;
    const int *parts;
};

/* On how many levels, from the widest, two items share their part. */
static inline int levels_shared(struct levels levels, int a, int b)
{
    const int *first = levels.parts + (ptrdiff_t)a * levels.depth;
    const int *second = levels.parts + (ptrdiff_t)b * levels.depth;
    int level = 0;
    while (level < levels.depth && first[level] == second[level])
        level++;
    return level;
}

/* Lists the items 0 to count - 1 in level order: those of each part together, and parts in the
 * order of their lowest items. So items that are together already stay as they are. False without
 * memory. */
bool levels_order(struct levels levels, int count, int *order);

#endif
