/* Works out a rank's parent and children in each kind of tree, and scatters and gathers along the
 * k-nomial one. */
#include "patterns/tree.h"

#include "patterns/rounds.h"

void tree_clear(struct tree *tree)
{
    tree->parent = NOBODY;
    tree->children = 0;
}

int tree_depth(int size, int radix)
{
    int depth = 0;
    for (long reach = 1; reach < size; reach *= radix)
        depth++;
    return depth;
}

/* The k-nomial tree divides the members into aligned runs of width radix^level. The head of a run
 * is the root if the run holds it, and otherwise the run's first member. A run's head is the parent
 * of the heads of the other runs that make it up. So no member is renumbered, and subtrees follow
 * the nodes and switches whatever the root. */

/* Returns the head of the run of that width which holds `member`. */
static int head_of(const struct group *g, int member, long width)
{
    return member / width == g->root / width ? g->root : (int)(member / width * width);
}

/* The width of the widest run that `member` heads. */
static long headed_width(const struct group *g, int radix, int member)
{
    long width = 1;
    while (width < g->size && head_of(g, member, width * radix) == member)
        width *= radix;
    return width;
}

struct interval knomial_subtree(const struct group *g, int radix, int member)
{
    long width = headed_width(g, radix, member);
    long first = member / width * width;
    return (struct interval){(int)first, (int)(first + width < g->size ? width : g->size - first)};
}

/* Like tree_knomial(), but the parent and children are members and not ranks. */
static void knomial_members(struct tree *tree, const struct group *g, int radix)
{
    tree_clear(tree);
    long width = headed_width(g, radix, g->self);
    if (g->self != g->root)
        tree->parent = head_of(g, g->self, width * radix);
    for (long child_width = width / radix; child_width > 0;
         width = child_width, child_width /= radix) {
        long first = g->self / width * width;
        long own = g->self / child_width * child_width;
        for (long child = first; child < own; child += child_width)
            tree->child[tree->children++] = (int)child;
        for (long child = first + width - child_width; child > own; child -= child_width)
            if (child < g->size)
                tree->child[tree->children++] = (int)child;
    }
}

static int rank_after(const struct group *g, int origin, int distance)
{
    int to_end = g->size - origin;
    return group_rank(g, distance < to_end ? origin + distance : distance - to_end);
}

/* Replaces the parent and children, given as distances round the ring from member `origin`, by
 * their ranks. */
static void members_to_ranks(struct tree *tree, const struct group *g, int origin)
{
    if (tree->parent != NOBODY)
        tree->parent = rank_after(g, origin, tree->parent);
    for (int i = 0; i < tree->children; i++)
        tree->child[i] = rank_after(g, origin, tree->child[i]);
}

void tree_knomial(struct tree *tree, const struct group *g, int radix)
{
    knomial_members(tree, g, radix);
    members_to_ranks(tree, g, 0);
}

void tree_halved(struct tree *tree, const struct group *g)
{
    struct round rounds[MOST_ROUNDS];
    tree_clear(tree);
    for (int i = 0, count = rounds_list(g, 2, true, rounds); i < count; i++) {
        int head = round_head(g, rounds[i].whole);
        if (head == g->self)
            tree->child[tree->children++] =
                round_head(g, round_subgroup(rounds[i], 1 - rounds[i].own));
        else
            tree->parent = head;
    }
    members_to_ranks(tree, g, 0);
}

/* Returns the subtree of one child. In the k-ary tree a subtree consists of its head, followed by
 * its children's subtrees, which are of nearly equal size. */
static struct interval kary_branch(struct interval subtree, int radix, int branch)
{
    long below = subtree.count - 1;
    int start = (int)(below * branch / radix);
    return (struct interval){subtree.first + 1 + start,
                             (int)(below * (branch + 1) / radix) - start};
}

void tree_kary(struct tree *tree, const struct group *g, int radix)
{
    tree_clear(tree);
    int self = group_shift(g, -g->root);
    int top = radix == 1 && self > 0 ? self - 1 : 0; /* no need to walk down a whole chain */
    struct interval subtree = {top, g->size - top};
    while (subtree.first != self) {
        tree->parent = subtree.first;
        int branch = radix - 1;
        while (kary_branch(subtree, radix, branch).first > self)
            branch--;
        subtree = kary_branch(subtree, radix, branch);
    }
    for (int branch = radix - 1; branch >= 0; branch--)
        if (kary_branch(subtree, radix, branch).count)
            tree->child[tree->children++] = kary_branch(subtree, radix, branch).first;
    members_to_ranks(tree, g, g->root);
}

/* Finds the parent and children of `label` in the binary tree over the labels from `least` (1 or 2)
 * to `most`, in which a label's height is its number of trailing zero bits. Odd labels are leaves,
 * so adding one to all labels swaps leaves and inner members. The parent and children are stored as
 * label - least. */
static void inorder_tree(struct tree *tree, long label, long least, long most)
{
    long above = label;
    while (2 * (above & -above) <= most && tree->parent == NOBODY) {
        long height = above & -above;
        above += above & 2 * height ? -height : height;
        if (above <= most)
            tree->parent = (int)(above - least);
    }
    long reach = (label & -label) / 2;
    if (reach && label - reach >= least)
        tree->child[tree->children++] = (int)(label - reach - least);
    while (label + reach > most)
        reach /= 2;
    if (reach)
        tree->child[tree->children++] = (int)(label + reach - least);
}

void tree_double(struct tree *tree, const struct group *g, int which)
{
    tree_clear(tree);
    inorder_tree(tree, g->self + 1L + which, 1 + which, (long)g->size + which);
    members_to_ranks(tree, g, 0);
}

void tree_double_rooted(struct tree *tree, const struct group *g, int which)
{
    tree_clear(tree);
    if (g->size == 1)
        return;
    long most = g->size - 1L + which;
    if (g->self == g->root) {
        long top = 1;
        while (2 * top <= most)
            top *= 2;
        tree->child[tree->children++] = (int)(top - 1 - which);
    } else {
        inorder_tree(tree, (long)group_shift(g, -g->root) + which, 1 + which, most);
        if (tree->parent == NOBODY)
            tree->parent = g->size - 1; /* the root, counted from the member after it */
    }
    members_to_ranks(tree, g, g->root + 1);
}

step knomial_scatter(struct schedule *s, const struct group *g, int radix, struct blocks blocks,
                     step after)
{
    struct tree tree;
    knomial_members(&tree, g, radix);
    if (tree.parent != NOBODY)
        after = receive_data(s, group_rank(g, tree.parent),
                             blocks_run(blocks, knomial_subtree(g, radix, g->self)), after);
    step done = after;
    for (int i = 0; i < tree.children; i++) {
        struct span subtree = blocks_run(blocks, knomial_subtree(g, radix, tree.child[i]));
        done = send_in_turn(s, group_rank(g, tree.child[i]), subtree, &after, done);
    }
    return done;
}

step knomial_gather(struct schedule *s, const struct group *g, int radix, struct blocks blocks,
                    step after)
{
    struct tree tree;
    knomial_members(&tree, g, radix);
    step have = after;
    for (int i = tree.children - 1; i >= 0; i--) {
        struct span subtree = blocks_run(blocks, knomial_subtree(g, radix, tree.child[i]));
        have =
            schedule_join(s, have, receive_data(s, group_rank(g, tree.child[i]), subtree, after));
    }
    if (tree.parent == NOBODY)
        return have;
    return send_data(s, group_rank(g, tree.parent),
                     blocks_run(blocks, knomial_subtree(g, radix, g->self)), have);
}
