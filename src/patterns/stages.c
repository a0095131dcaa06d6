/* Builds an allreduce from reduce-scatters and allgathers along a series of lines. */
#include "patterns/stages.h"

#include "base/arithmetic.h"
#include "patterns/colours.h"

/* Adds the reduce-scatter of each stage, on the block that the stage before left to this rank.
 * sums[i] is set to the blocks into which stage i split its range of `to`, for the allgathers. */
static step stages_reduce_scatter(struct schedule *s, const struct stages *stages, struct span from,
                                  struct span to, struct blocks *sums, struct inbox *inbox,
                                  step after)
{
    size_t element = s->problem->shape.element;
    for (int i = 0; i < stages->count; i++) {
        const struct group *line = &stages->line[i];
        struct blocks terms = blocks_split(from, line->size, element);
        sums[i] = blocks_split(to, line->size, element);
        after =
            stages->direction
                ? ring_reduce_scatter(s, line, terms, sums[i], inbox, stages->direction, after)
                : circulant_reduce_scatter(s, line, terms, sums[i], inbox, stages->radix, after);
        from = to = block_at(sums[i], line->self);
    }
    return copy_data(s, from, to, after);
}

step stages_allreduce(struct schedule *s, const struct stages *stages, struct span from,
                      struct span to, struct inbox *inbox, step after)
{
    struct blocks sums[MOST_STAGES] = {0};
    after = stages_reduce_scatter(s, stages, from, to, sums, inbox, after);
    for (int i = stages->count - 1; i >= 0; i--)
        after = stages->direction
                    ? ring_allgather(s, &stages->line[i], sums[i], stages->direction, after)
                    : circulant_allgather(s, &stages->line[i], sums[i], stages->radix, after);
    return after;
}

void stages_build_call_in_colours(struct schedule *s, stages_of_colour *make_stages)
{
    struct span from = schedule_input(s, s->problem->shape.bytes);
    struct span to = schedule_output(s, from.bytes);
    struct group places = group_in_box(s);
    const struct box *box = places.box;
    for (int colour = 0; colour < colour_count(box); colour++) {
        struct group lines[MOST_DIMENSIONS];
        for (int phase = 0; phase < box->dimensions; phase++)
            lines[phase] = colour_line(&places, colour, phase);
        struct stages stages;
        make_stages(&stages, lines, box->dimensions, colour_direction(box, colour));
        struct span range = colour_range(s, from, colour);
        struct inbox inbox;
        inbox_open(s, &inbox, range.bytes, 0);
        s->stream = colour;
        stages_allreduce(s, &stages, range, colour_range(s, to, colour), &inbox, AT_START);
    }
}

void stages_build_call(struct schedule *s, const struct stages *stages)
{
    const struct shape *shape = &s->problem->shape;
    struct inbox inbox;
    inbox_open(s, &inbox, shape->bytes, shape->bytes + INBOX_MESSAGES * shape->element);
    stages_allreduce(s, stages, schedule_input(s, shape->bytes), schedule_output(s, shape->bytes),
                     &inbox, AT_START);
}
