/* Reductions up the trees of the broadcasts. With n bytes, and segments of m:
 *
 * binomial      ceil(log_k p) (alpha + (k - 1) n beta), in rank order for any root.
 * smp_binomial  that tree, segment by segment.
 * chain         (nodes + n / m)(alpha + m beta) along the leaders; commutative operations.
 * double_tree   two binary trees of the leaders, half of the data in each (Sanders, Speck and Träff
 *               2009): about (lg nodes + n / 2m)(alpha + 2 m beta); commutative operations. */
#include "algorithms/builders.h"
#include "algorithms/pipeline.h"

/* Reduces a part of the input. Away from the root there is no output to keep partial results in. */
static void reduce_up(struct schedule *s, const struct tree *tree, struct span from, size_t segment)
{
    struct span to = {BUFFER_OUTPUT, from.offset, from.bytes};
    if (tree->parent != NOBODY)
        to = schedule_scratch(s, tree->children ? from.bytes : 0);
    pipeline_reduce(s, tree, from, to, segment, AT_START);
}

static struct span whole_input(const struct schedule *s)
{
    return schedule_input(s, s->problem->shape.bytes);
}

static void pipeline_up(struct schedule *s, const struct tree *tree, int depth, struct span from)
{
    reduce_up(s, tree, from, chosen_segment(s, from.bytes, depth));
}

void reduce_binomial(struct schedule *s)
{
    struct group g = group_all(s);
    struct tree tree;
    tree_knomial(&tree, &g, chosen_radix(s, 2));
    reduce_up(s, &tree, whole_input(s), UNSEGMENTED);
}

void reduce_pipelined_binomial(struct schedule *s)
{
    struct group all = group_all(s);
    int radix = chosen_radix(s, 2);
    struct tree tree;
    tree_knomial(&tree, &all, radix);
    pipeline_up(s, &tree, tree_depth(all.size, radix), whole_input(s));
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
