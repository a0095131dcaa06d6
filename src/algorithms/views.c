#include "algorithms/views.h"

#include "algorithms/copier.h"

struct blocks view_by_rank(const struct schedule *s, enum buffer buffer)
{
    const struct problem *problem = s->problem;
    const struct shape *shape = &problem->shape;
    int ranks = shape->layout->ranks;
    const struct block *list =
        buffer == BUFFER_INPUT ? problem->input_blocks : problem->output_blocks;
    if (list)
        return blocks_listed(buffer, list, ranks);
    size_t total = shape->bytes * (collective_reduces(shape->collective) ? 1 : (size_t)ranks);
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

bool view_is_seated(const struct schedule *s, struct blocks by_rank)
{
    for (int i = 1; by_rank.list && i < by_rank.count; i++)
        if (by_rank.list[i].offset !=
            by_rank.list[i - 1].offset + (ptrdiff_t)by_rank.list[i - 1].bytes)
            return false;
    return s->problem->shape.layout->in_rank_order;
}

struct blocks view_seated_scratch(struct schedule *s, struct blocks by_rank)
{
    struct blocks like = by_rank;
    if (by_rank.list) {
        const int *members = s->problem->shape.layout->members;
        struct block *list = schedule_memory(s, (size_t)like.count * sizeof *list);
        for (int seat = 0; list && seat < like.count; seat++)
            list[seat] = by_rank.list[members[seat]];
        like = blocks_listed(BUFFER_SCRATCH, list, like.count);
    }
    return blocks_in_scratch(s, like, (struct interval){0, like.count});
}

static struct interval seats_of(const struct layout *layout, int node)
{
    return (struct interval){layout->first[node], layout_ranks_on(layout, node)};
}

struct blocks view_of_node(struct schedule *s, struct blocks seated)
{
    const struct layout *layout = s->problem->shape.layout;
    struct interval seats = seats_of(layout, layout->node_of[s->problem->rank]);
    if (!seated.list)
        return blocks_split(blocks_run(seated, seats), seats.count, seated.element);
    seated.list += seats.first;
    seated.count = seats.count;
    return seated;
}

struct blocks view_by_node(struct schedule *s, struct blocks seated)
{
    const struct layout *layout = s->problem->shape.layout;
    struct block *list = schedule_memory(s, (size_t)layout->nodes * sizeof *list);
    for (int node = 0; list && node < layout->nodes; node++) {
        struct span span = blocks_run(seated, seats_of(layout, node));
        list[node] = (struct block){span.offset, span.bytes};
    }
    return blocks_listed(seated.whole.buffer, list, layout->nodes);
}

static step rearrange(struct schedule *s, struct blocks by_rank, struct blocks seated, bool seats,
                      step after)
{
    struct copier copier = copier_open(after);
    for (int seat = 0; seat < seated.count; seat++) {
        struct span here = block_at(seated, seat);
        struct span there = block_at(by_rank, s->problem->shape.layout->members[seat]);
        if (here.bytes)
            copier_add(s, &copier, seats ? there : here, seats ? here : there);
    }
    return copier_close(s, &copier);
}

step view_seat(struct schedule *s, struct blocks by_rank, struct blocks seated, step after)
{
    return rearrange(s, by_rank, seated, true, after);
}

step view_unseat(struct schedule *s, struct blocks seated, struct blocks by_rank, step after)
{
    return rearrange(s, by_rank, seated, false, after);
}
