/* Pipelined reductions up the trees of the broadcasts. With n bytes, and segments of m:
 *
 * smp_binomial  about lg p (alpha + n beta), combined in halves: see rounds.h.
 * chain         (nodes + n / m)(alpha + m beta) along the leaders; commutative operations.
 * double_tree   two binary trees of the leaders, half of the data in each (Sanders, Speck and Träff
 *               2009): about (lg nodes + n / 2m)(alpha + 2 m beta); commutative operations. */
#include "algorithms/builders.h"
#include "patterns/pipeline.h"

static struct span whole_input(const struct schedule *s)
{
    return schedule_input(s, s->problem->shape.bytes);
}

/* Reduces a part of the input. Away from the root there is no output to keep partial results in. */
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
