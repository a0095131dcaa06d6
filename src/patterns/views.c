#include "patterns/views.h"

#include "patterns/group.h"
#include "schedule/arrangement.h"

struct blocks view_by_rank(const struct schedule *s, enum buffer buffer)
{
    const struct problem *problem = s->problem;
    const struct shape *shape = &problem->shape;
    int ranks = shape->layout->ranks;
    const struct block *list =
        buffer == BUFFER_INPUT ? problem->input_blocks : problem->output_blocks;
    if (list)
        return blocks_listed(buffer, list, ranks);
    size_t each = buffer == BUFFER_OUTPUT && problem->room ? problem->room : shape->bytes;
    size_t total = each * (collective_reduces(shape->collective) ? 1 : (size_t)ranks);
    return blocks_split((struct span){buffer, 0, total}, ranks, shape->element);
}

struct span view_own(const struct schedule *s, enum buffer buffer)
{
    const struct problem *problem = s->problem;
    enum collective collective = problem->shape.collective;
    size_t bytes = problem->shape.bytes;
    if (collective_reduces(collective))
        bytes = block_at(view_by_rank(s, BUFFER_INPUT), problem->rank).bytes;
    else if (collective == ALLGATHERV || collective_hides_sizes(collective))
        bytes = problem->own_bytes;
    return (struct span){buffer, 0, bytes};
}

step place_own_block(struct schedule *s)
{
    struct span place = block_at(view_by_rank(s, BUFFER_OUTPUT), s->problem->rank);
    return copy_data(s, view_own(s, BUFFER_INPUT), place, AT_START);
}

struct blocks view_of_node(struct schedule *s, enum buffer buffer)
{
    struct group node = group_node(s);
    struct block *list = schedule_memory(s, (size_t)node.size * sizeof *list);
    for (int i = 0; list && i < node.size; i++)
        list[i] = problem_block(s->problem, buffer, group_rank(&node, i));
    return blocks_listed(buffer, list, node.size);
}
