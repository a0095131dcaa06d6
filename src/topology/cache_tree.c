/* Builds the cache tree from the bottom up, one level at a time, until one subtree holds all
 * ranks. */
#include "topology/cache_tree.h"

#include "topology/levels.h"

#include <stdlib.h>

/* Counts the consecutive subtrees of the tree's top level so far, from position `first` on, that
 * lie in the same domain on the widest `shared` levels of the machine. */
static int count_alike(const struct cache_tree *tree, struct levels machine, int first, int shared)
{
    int count = 0;
    for (int at = first; at < tree->ranks &&
                         levels_shared(machine, tree->rank_at[first], tree->rank_at[at]) >= shared;
         at += cache_subtree(tree, tree->levels, at).count)
        count++;
    return count;
}

/* Returns the position that lies that many subtrees of the top level after `at`. */
static int skip(const struct cache_tree *tree, int at, int subtrees)
{
    while (subtrees--)
        at += cache_subtree(tree, tree->levels, at).count;
    return at;
}

/* Returns the largest result of count_alike() for any domain. */
static int most_alike(const struct cache_tree *tree, struct levels machine, int shared)
{
    int most = 0;
    for (int at = 0, count; at < tree->ranks; at = skip(tree, at, count)) {
        count = count_alike(tree, machine, at, shared);
        most = count > most ? count : most;
    }
    return most;
}

/* Adds a level on top of the tree. It joins the subtrees within the narrowest kind of domain that
 * holds several, or within a wider kind as long as no domain of it holds more than TREE_FAN. A
 * domain that holds more than TREE_FAN subtrees gets several new ones, of even size. */
static void add_level(struct cache_tree *tree, struct levels machine)
{
    int shared = machine.depth;
    while (shared && (most_alike(tree, machine, shared) == 1 ||
                      most_alike(tree, machine, shared - 1) <= TREE_FAN))
        shared--;
    struct interval *level = tree->subtrees + (ptrdiff_t)tree->levels * tree->ranks;
    for (int at = 0; at < tree->ranks;)
        for (int left = count_alike(tree, machine, at, shared); left;) {
            int joined = (int)divide_up((size_t)left, divide_up((size_t)left, TREE_FAN));
            struct interval subtree = {at, skip(tree, at, joined) - at};
            while (at < subtree.first + subtree.count)
                level[at++] = subtree;
            left -= joined;
        }
    tree->levels++;
}

struct cache_tree *cache_tree_create(int ranks, const struct locality *localities)
{
    size_t count = (size_t)ranks;
    struct cache_tree *tree = calloc(
        1, sizeof *tree + count * (2 * sizeof(int) + MOST_TREE_LEVELS * sizeof(struct interval)));
    if (!tree)
        return NULL;
    *tree = (struct cache_tree){.ranks = ranks, .ordered = tree, .rank_at = (int *)(tree + 1)};
    tree->position_of = tree->rank_at + count;
    tree->subtrees = (struct interval *)(tree->position_of + count);
    struct levels machine = {localities ? DOMAIN_LEVELS : 0,
                             localities ? (const int *)localities : tree->rank_at};
    bool made = levels_order(machine, ranks, tree->rank_at), in_rank_order = true;
    for (int at = 0; at < ranks; at++) {
        tree->position_of[tree->rank_at[at]] = at;
        in_rank_order &= tree->rank_at[at] == at;
    }
    while (cache_subtree(tree, tree->levels, 0).count < ranks)
        add_level(tree, machine);
    if (made && (in_rank_order || (tree->ordered = cache_tree_create(ranks, NULL))))
        return tree;
    free(tree);
    return NULL;
}

void cache_tree_destroy(struct cache_tree *tree)
{
    if (tree && tree->ordered != tree)
        free(tree->ordered);
    free(tree);
}
