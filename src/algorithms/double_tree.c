/* Broadcast and allreduce along two binary trees, each of which pipelines half of the data
 * (Sanders, Speck and Träff 2009). A rank that has children in one tree is a leaf in the other, so
 * every rank sends and receives at the full rate.
 *
 * A broadcast costs about n beta, and an allreduce 2 n beta, plus the time of a segment for each of
 * the lg p levels. Works for any p and any operation. */
#include "algorithms/builders.h"
#include "patterns/pipeline.h"

void bcast_double_tree(struct schedule *s)
{
    struct group all = group_all(s);
    pipeline_broadcast_double(s, &all, schedule_output(s, s->problem->shape.bytes), AT_START);
}

void allreduce_double_tree(struct schedule *s)
{
    const struct shape *shape = &s->problem->shape;
    struct group all = group_all(s);
    struct blocks from = blocks_split(schedule_input(s, shape->bytes), 2, shape->element);
    struct blocks to = blocks_split(schedule_output(s, shape->bytes), 2, shape->element);
    size_t segment = chosen_segment(s, shape->bytes / 2, 2 * tree_depth(all.size, 2));
    for (int which = 0; which < 2; which++) {
        struct tree tree;
        tree_double(&tree, &all, which);
        s->stream = which;
        pipeline_allreduce(s, &tree, block_at(from, which), block_at(to, which), segment, AT_START);
    }
}
