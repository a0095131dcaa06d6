/* Broadcast down a binomial tree (k-nomial with a radix), segment by segment. The table calls it
 * `smp_binomial`.
 *
 * Costs about ceil(lg p) (alpha + n beta). Works for any p. */
#include "algorithms/builders.h"
#include "patterns/pipeline.h"

void bcast_pipelined_binomial(struct schedule *s)
{
    struct span data = schedule_output(s, s->problem->shape.bytes);
    struct group all = group_all(s);
    int radix = chosen_radix(s, 2);
    struct tree tree;
    tree_knomial(&tree, &all, radix);
    pipeline_broadcast(s, &tree, data, chosen_segment(s, data.bytes, tree_depth(all.size, radix)),
                       AT_START);
}
