/* Offloaded allreduce, after Blue Gene's hardware tree (Almási et al. 2005). Only the host can
 * reach such hardware. So the composition reduces inside each node, this builder runs the host's
 * allreduce among the leaders, and the composition broadcasts inside each node.
 *
 * Costs the host's allreduce with one rank on each node. It needs a blocking call, a communicator
 * of the leaders and a commutative operation. */
#include "algorithms/builders.h"
#include "patterns/blocks.h"

void allreduce_offload(struct schedule *s)
{
    const struct shape *shape = &s->problem->shape;
    struct span sum = schedule_output(s, shape->bytes);
    step here = copy_data(s, schedule_input(s, shape->bytes), sum, AT_START);
    if (shape->layout->nodes > 1)
        schedule_offload(s, sum, here);
}
