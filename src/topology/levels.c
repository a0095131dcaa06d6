/* Sorts items into level order. A first sort brings the items of each domain together. Then each
 * domain is renumbered by its lowest item, and a second sort orders the domains by those
 * numbers. */
#include "topology/levels.h"

#include "base/arithmetic.h"

#include <stdlib.h>

static int by_domains(const void *left, const void *right, void *context)
{
    const struct levels *levels = context;
    int a = *(const int *)left, b = *(const int *)right;
    int level = levels_shared(*levels, a, b);
    if (level == levels->depth)
        return COMPARE(a, b);
    return COMPARE(levels->domains[(ptrdiff_t)a * levels->depth + level],
                   levels->domains[(ptrdiff_t)b * levels->depth + level]);
}

/* Writes into `names`, for each item, the lowest item of its domain on that level. `order` must
 * have the items of each domain together. */
static void name_by_lowest(struct levels levels, int count, const int *order, int level, int *names)
{
    for (int first = 0, end; first < count; first = end) {
        int lowest = order[first];
        for (end = first; end < count && levels_shared(levels, order[first], order[end]) > level;
             end++)
            lowest = order[end] < lowest ? order[end] : lowest;
        for (int i = first; i < end; i++)
            names[(ptrdiff_t)order[i] * levels.depth + level] = lowest;
    }
}

bool levels_order(struct levels levels, int count, int *order)
{
    for (int i = 0; i < count; i++)
        order[i] = i;
    if (!levels.depth)
        return true;
    int *names = malloc((size_t)count * (size_t)levels.depth * sizeof *names);
    if (!names)
        return false;
    qsort_r(order, (size_t)count, sizeof *order, by_domains, &levels);
    for (int level = 0; level < levels.depth; level++)
        name_by_lowest(levels, count, order, level, names);
    levels.domains = names;
    qsort_r(order, (size_t)count, sizeof *order, by_domains, &levels);
    free(names);
    return true;
}
