/* Chain broadcast: segments flow from the root through one node after another. No link carries the
 * data twice, which suits a network with little bisection bandwidth.
 *
 * With m segments it costs (p + m - 2)(alpha + n beta / m). Works for any p. */
#include "algorithms/builders.h"
#include "patterns/pipeline.h"

void bcast_chain(struct schedule *s)
{
    struct span data = schedule_output(s, s->problem->shape.bytes);
    struct group all = group_all(s);
    struct tree tree;
    tree_kary(&tree, &all, 1);
    pipeline_broadcast(s, &tree, data, chosen_segment(s, data.bytes, all.size), AT_START);
}
