#include "topology/cache_tree.h"

#include "base/arithmetic.h"

#include <stdlib.h>

struct candidate {
    struct locality locality;
    int rank;
    int last_child;
};

static int compare_levels(const struct candidate *a, const struct candidate *b, int levels)
{
    for (int level = 0; level < levels; level++)
        if (a->locality.domain[level] != b->locality.domain[level])
            return COMPARE(a->locality.domain[level], b->locality.domain[level]);
    return 0;
}

static int compare(const void *first, const void *second)
{
    const struct candidate *a = first;
    const struct candidate *b = second;
    int order = compare_levels(a, b, DOMAIN_LEVELS);
    return order ? order : COMPARE(a->rank, b->rank);
}

static void adopt(struct cache_tree *tree, struct candidate *parent, int child)
{
    tree->of[child].parent = parent->rank;
    if (parent->last_child == NOBODY)
        tree->of[parent->rank].first_child = child;
    else
        tree->of[parent->last_child].next_sibling = child;
    parent->last_child = child;
}

/* Each run of neighbours that agree in `levels` domains goes under its first. Returns how many
 * stay without a parent. */
static int meet(struct cache_tree *tree, struct candidate *orphans, int count, int levels)
{
    int left = 0;
    int met = 0;
    for (int i = 0; i < count; i++) {
        if (left && met < TREE_FAN && !compare_levels(&orphans[left - 1], &orphans[i], levels)) {
            adopt(tree, &orphans[left - 1], orphans[i].rank);
            met++;
        } else {
            orphans[left++] = orphans[i];
            met = 1;
        }
    }
    return left;
}

struct cache_tree *cache_tree_create(int ranks, const struct locality *localities)
{
    struct cache_tree *tree = malloc(sizeof *tree + (size_t)ranks * sizeof tree->of[0]);
    struct candidate *orphans = calloc((size_t)ranks, sizeof *orphans);
    if (!tree || !orphans) {
        free(tree);
        free(orphans);
        return NULL;
    }
    for (int rank = 0; rank < ranks; rank++) {
        orphans[rank] = (struct candidate){localities[rank], rank, NOBODY};
        tree->of[rank] = (struct tree_links){NOBODY, NOBODY, NOBODY};
    }
    qsort(orphans, (size_t)ranks, sizeof *orphans, compare);
    tree->in_rank_order = true;
    for (int i = 0; i < ranks; i++)
        tree->in_rank_order &= orphans[i].rank == i;

    for (int levels = DOMAIN_LEVELS, count = ranks; levels >= 0;) {
        int left = meet(tree, orphans, count, levels);
        levels -= left == count;
        count = left;
    }
    tree->top = orphans[0].rank;
    free(orphans);
    return tree;
}
