/* Scans along a chain of the ranks, segment by segment: each rank takes the prefix from the rank
 * below, combines its own input on the right, and passes the result on. The bits are those of a
 * sequential loop over the ranks.
 *
 * Costs (p + n / m - 2)(alpha + m beta) with segments of m bytes. Works for any p and any
 * operation. */
#include "algorithms/builders.h"
#include "patterns/pipeline.h"

void scan_chain(struct schedule *s)
{
    const struct shape *shape = &s->problem->shape;
    int rank = s->problem->rank;
    int last = shape->layout->ranks - 1;
    struct tree chain = {rank < last ? rank + 1 : NOBODY, rank > 0, {rank - 1}};
    struct span in = schedule_input(s, shape->bytes);
    struct span out = schedule_output(s, shape->bytes);
    size_t segment = chosen_segment(s, shape->bytes, last);
    if (shape->collective == EXSCAN) {
        struct span sums = schedule_scratch(s, rank > 0 && rank < last ? shape->bytes : 0);
        pipeline_prefix(s, &chain, in, out, sums, segment, AT_START);
        return;
    }
    pipeline_reduce(s, &chain, in, out, segment, AT_START);
    if (rank == 0 && last > 0)
        copy_data(s, in, out, AT_START);
}
