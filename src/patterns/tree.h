/* Spanning trees of a group. A rank works out only its own parent and children, in logarithmic time
 * and without a message.
 *
 * A tree "keeps order" if every subtree holds consecutive members. If the group is in rank order, a
 * reduction along such a tree combines in rank order, as an operation that is not commutative
 * requires. */
#ifndef CHOIR_PATTERNS_TREE_H
#define CHOIR_PATTERNS_TREE_H

#include "patterns/blocks.h"
#include "patterns/group.h"

enum {
    MOST_CHILDREN = 384 /* enough for a k-nomial tree of MOST_RADIX over INT_MAX ranks */
};

struct tree {
    int parent; /* a rank, or NOBODY at the root */
    int children;
    int child[MOST_CHILDREN]; /* ranks, in the order of a broadcast; a reduction goes backwards */
};

/* Makes a tree in which this rank has no parent and no children. */
void tree_clear(struct tree *tree);

/* Makes the k-nomial tree rooted at g->root, which keeps order for any root. Radix 2 gives a
 * binomial tree. */
void tree_knomial(struct tree *tree, const struct group *g, int radix);

/* Makes a binomial tree rooted at g->root, whose subtrees are the subgroups that repeated halving
 * gives (see rounds.h). */
void tree_halved(struct tree *tree, const struct group *g);

/* Makes a balanced tree rooted at g->root, in which a member has up to `radix` children. It keeps
 * order if the root is member 0. Radix 1 gives a chain. */
void tree_kary(struct tree *tree, const struct group *g, int radix);

/* Makes tree 0 or 1 of a pair of binary trees in which no member has children in both (Sanders,
 * Speck and Träff 2009). Each tree has a root of its own, whatever g->root is, and keeps order. */
void tree_double(struct tree *tree, const struct group *g, int which);

/* Like tree_double(), but the pair spans all members except g->root, which becomes the parent of
 * both trees' roots. It keeps order if g->root is member 0. */
void tree_double_rooted(struct tree *tree, const struct group *g, int which);

/* Returns how many levels lie below the root of a full k-nomial tree that can hold `size` members:
 * the logarithm of `size` to the base `radix`, rounded up. */
int tree_depth(int size, int radix);

/* Returns the members at and below `member` in the k-nomial tree. */
struct interval knomial_subtree(const struct group *g, int radix, int member);

/* The scatter moves block i down the k-nomial tree from the root to member i, and the gather moves
 * it up from member i to the root. A rank touches only the blocks of its subtree, which must lie in
 * order and without gaps. */
step knomial_scatter(struct schedule *s, const struct group *g, int radix, struct blocks blocks,
                     step after);
step knomial_gather(struct schedule *s, const struct group *g, int radix, struct blocks blocks,
                    step after);

#endif
