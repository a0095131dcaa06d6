/* Spanning trees of a group, as one rank sees them. Each takes logarithmic time to work out.
 *
 * A tree "keeps order" if every subtree holds consecutive members, so that a reduction over a group
 * in rank order combines in rank order. */
#ifndef CHOIR_PATTERNS_TREE_H
#define CHOIR_PATTERNS_TREE_H

#include "patterns/blocks.h"
#include "patterns/group.h"

enum {
    MOST_CHILDREN = 384 /* a k-nomial tree of MOST_RADIX over INT_MAX ranks */
};

struct tree {
    int parent; /* a rank, or NOBODY */
    int children;
    int child[MOST_CHILDREN]; /* ranks, in the order of a broadcast; a reduction goes backwards */
};

/* No parent and no children. */
void tree_clear(struct tree *tree);

/* Rooted at g->root, and keeps order for any root. Radix 2 gives a binomial tree. */
void tree_knomial(struct tree *tree, const struct group *g, int radix);

/* A binomial tree whose subtrees are those of rounds.h. Rooted at g->root. */
void tree_halved(struct tree *tree, const struct group *g);

/* Rooted at g->root, and keeps order if that is 0. Radix 1 gives a chain. */
void tree_kary(struct tree *tree, const struct group *g, int radix);

/* Binary tree 0 or 1 of a pair in which no member has children in both. Each has its own root, and
 * keeps order. */
void tree_double(struct tree *tree, const struct group *g, int which);

/* The same over all members but g->root, which is the parent of both roots. It keeps order if that
 * is 0. */
void tree_double_rooted(struct tree *tree, const struct group *g, int which);

/* The levels below the root of a full tree. */
int tree_depth(int size, int radix);

/* The members at and below `member` in the k-nomial tree. */
struct interval knomial_subtree(const struct group *g, int radix, int member);

/* Block i goes down the k-nomial tree from the root to member i, or up from it to the root. A rank
 * touches only the blocks of its subtree, which must lie in order and without gaps. */
step knomial_scatter(struct schedule *s, const struct group *g, int radix, struct blocks blocks,
                     step after);
step knomial_gather(struct schedule *s, const struct group *g, int radix, struct blocks blocks,
                    step after);

#endif
