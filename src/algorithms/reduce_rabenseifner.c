/* Rabenseifner's reduce (Rabenseifner 2004): the reduce-scatter of his allreduce, which halves the
 * vector as it doubles the distance, then a binomial gather back along the same lines.
 * Cost 2 ceil(log_k p) alpha + 2 n beta (p - 1) / p. Any p; commutative operations. */
#include "algorithms/builders.h"
#include "algorithms/stages.h"
#include "algorithms/tree.h"

void reduce_rabenseifner(struct schedule *s)
{
    const struct shape *shape = &s->problem->shape;
    struct group g = group_all(s);
    struct stages stages;
    stages_of_factors(&stages, &g, chosen_radix(s, 2));
    struct span to =
        g.self == g.root ? schedule_output(s, shape->bytes) : schedule_scratch(s, shape->bytes);
    struct inbox inbox;
    inbox_open(s, &inbox, shape->bytes, shape->bytes);
    struct blocks sums[MOST_STAGES] = {0};
    step done = stages_reduce_scatter(s, &stages, schedule_input(s, shape->bytes), to, sums, &inbox,
                                      AT_START);
    for (int i = stages.count - 1; i >= 0; i--) {
        const struct group *line = &stages.line[i];
        done = knomial_gather(s, line, stages.radix, sums[i], done);
        if (line->self != line->root)
            break;
    }
}
