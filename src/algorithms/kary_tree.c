/* Allreduce up and down a k-ary tree.
 *
 * `tree` moves the whole vector at each hop, and costs 2 log_k p (alpha + k n beta).
 * `pipelined_tree` moves segments, of which the first come down while the last still go up. It
 * costs about (k + 1) n beta, plus the time of a segment for each hop. Both work for any p and any
 * operation. */
#include "algorithms/builders.h"
#include "patterns/pipeline.h"

static void up_and_down(struct schedule *s, int radix, bool pipelined)
{
    size_t bytes = s->problem->shape.bytes;
    struct group all = group_all(s);
    struct tree tree;
    tree_kary(&tree, &all, radix);
    size_t segment =
        pipelined ? chosen_segment(s, bytes, 2 * tree_depth(all.size, radix)) : UNSEGMENTED;
    pipeline_allreduce(s, &tree, schedule_input(s, bytes), schedule_output(s, bytes), segment,
                       AT_START);
}

void allreduce_tree(struct schedule *s)
{
    up_and_down(s, chosen_radix(s, 4), false);
}

void allreduce_pipelined_tree(struct schedule *s)
{
    up_and_down(s, chosen_radix(s, 2), true);
}
