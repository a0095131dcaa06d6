/* Pipelined reduces, up the same trees that the broadcasts go down. They work for any p. With n
 * bytes in segments of m bytes:
 *
 * - `smp_binomial` costs about lg p (alpha + n beta). It combines in the order of
 *   patterns/rounds.h, and works for any operation.
 * - `chain` costs (p + n / m)(alpha + m beta), and needs a commutative operation.
 * - `double_tree` sends half of the data up each of two binary trees (Sanders, Speck and Träff
 *   2009). It costs about (lg p + n / 2m)(alpha + 2 m beta), and needs a commutative operation. */
#include "algorithms/builders.h"
#include "patterns/pipeline.h"

static struct span whole_input(const struct schedule *s)
{
    return schedule_input(s, s->problem->shape.bytes);
}

/* Reduces the range `from` of the input up the tree. Only the root has an output buffer, so the
 * other ranks keep their partial results in scratch space. */
static void pipeline_up(struct schedule *s, const struct tree *tree, int depth, struct span from)
{
    struct span to = {BUFFER_OUTPUT, from.offset, from.bytes};
    if (tree->parent != NOBODY)
        to = schedule_scratch(s, tree->children ? from.bytes : 0);
    pipeline_reduce(s, tree, from, to, chosen_segment(s, from.bytes, depth), AT_START);
}

void reduce_pipelined_binomial(struct schedule *s)
{
    struct group all = group_all(s);
    struct tree tree;
    tree_halved(&tree, &all);
    pipeline_up(s, &tree, tree_depth(all.size, 2), whole_input(s));
}

void reduce_chain(struct schedule *s)
{
    struct group all = group_all(s);
    struct tree tree;
    tree_kary(&tree, &all, 1);
    pipeline_up(s, &tree, all.size - 1, whole_input(s));
}

void reduce_double_tree(struct schedule *s)
{
    struct group all = group_all(s);
    struct blocks halves = blocks_split(whole_input(s), 2, s->problem->shape.element);
    for (int which = 0; which < 2; which++) {
        struct tree tree;
        tree_double_rooted(&tree, &all, which);
        s->stream = which;
        pipeline_up(s, &tree, tree_depth(all.size, 2), block_at(halves, which));
    }
}
