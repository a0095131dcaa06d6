/* Binomial trees, or k-nomial ones with a radix (Thakur, Rabenseifner and Gropp 2005). A broadcast
 * doubles the ranks that hold the data in each round; an allreduce first reduces up the same tree.
 *
 * A broadcast costs ceil(lg p) (alpha + n beta), and an allreduce twice that. Any p and operation:
 * contributions are combined in rank order. */
#include "algorithms/builders.h"
#include "algorithms/pipeline.h"

void bcast_binomial(struct schedule *s)
{
    struct group all = group_all(s);
    struct tree tree;
    tree_knomial(&tree, &all, chosen_radix(s, 2));
    pipeline_broadcast(s, &tree, schedule_output(s, s->problem->shape.bytes), UNSEGMENTED,
                       AT_START);
}

void allreduce_binomial(struct schedule *s)
{
    size_t bytes = s->problem->shape.bytes;
    struct group all = group_all(s);
    struct tree tree;
    tree_knomial(&tree, &all, chosen_radix(s, 2));
    pipeline_allreduce(s, &tree, schedule_input(s, bytes), schedule_output(s, bytes), UNSEGMENTED,
                       AT_START);
}
