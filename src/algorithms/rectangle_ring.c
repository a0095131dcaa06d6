/* Rings on all ports of a mesh or torus (the bucket algorithms of Jain and Sabharwal 2010). The
 * data is divided among the colours of patterns/colours.h. In an allreduce, each colour takes its
 * range through a ring reduce-scatter along one dimension after another, and back through ring
 * allgathers. An allgather is the second half alone.
 *
 * All links work at once. An allgather of n bytes in total costs about n beta / colours, and an
 * allreduce twice that, plus alpha for each hop along each dimension. The nodes must fill a box,
 * and the operation must be commutative. */
#include "algorithms/builders.h"
#include "patterns/blocks.h"
#include "patterns/colours.h"
#include "patterns/stages.h"

static void plan_rings(struct stages *stages, const struct group *lines, int count, int direction)
{
    *stages = (struct stages){.count = count, .direction = direction};
    for (int i = 0; i < count; i++)
        stages->line[i] = lines[i];
}

void allreduce_rectangle_ring(struct schedule *s)
{
    stages_build_call_in_colours(s, plan_rings);
}

/* One colour's range of every node's block, packed in scratch space. The nodes are in the colour's
 * order, in which its first dimension varies fastest, so that what a ring passes on is always one
 * span. A position is an index in that order. */
struct colour_buffer {
    int colour;
    int *node_at;         /* by position */
    struct blocks ranges; /* by position */
    int own;              /* this node's position */
};

static struct span output_range(const struct schedule *s, int rank, int colour)
{
    return colour_range(s, block_at(view_by_rank(s, BUFFER_OUTPUT), rank), colour);
}

/* Fills in `buffer` for its colour, and reserves its scratch space. Returns false if memory runs
 * out. */
static bool lay_out_buffer(struct schedule *s, struct colour_buffer *buffer,
                           const struct group *places)
{
    const struct layout *layout = s->problem->shape.layout;
    struct block *list = schedule_memory(s, (size_t)layout->nodes * sizeof *list);
    buffer->node_at = schedule_memory(s, (size_t)layout->nodes * sizeof *buffer->node_at);
    if (!list || !buffer->node_at)
        return false;
    /* Rotating the order of the dimensions transposes the box, seen as a matrix. */
    int rows = colour_line(places, buffer->colour, 0).stride;
    int columns = layout->nodes / rows;
    for (int place = 0; place < layout->nodes; place++) {
        int position = place % rows * columns + place / rows;
        int node = layout->box.node_at[place];
        buffer->node_at[position] = node;
        list[position].bytes = output_range(s, node, buffer->colour).bytes;
        if (place == places->self)
            buffer->own = position;
    }
    buffer->ranges = blocks_in_scratch(s, blocks_listed(BUFFER_SCRATCH, list, layout->nodes),
                                       (struct interval){0, layout->nodes});
    return true;
}

/* Copies this node's range from the output into the buffer, or another node's from the buffer into
 * the output. */
static step copy_range(struct schedule *s, const struct colour_buffer *buffer, int position,
                       step after)
{
    struct span range = output_range(s, buffer->node_at[position], buffer->colour);
    struct span packed = block_at(buffer->ranges, position);
    return position == buffer->own ? copy_data(s, range, packed, after)
                                   : copy_data(s, packed, range, after);
}

/* Adds a ring allgather along a line, each of whose members starts with the ranges of `width`
 * consecutive positions. */
static step allgather_along(struct schedule *s, const struct colour_buffer *buffer,
                            const struct group *line, int width, step after)
{
    struct block *list = schedule_memory(s, (size_t)line->size * sizeof *list);
    if (!list)
        return after;
    for (int i = 0; i < line->size; i++) {
        struct interval nodes = {(buffer->own / width - line->self + i) * width, width};
        struct span held = blocks_run(buffer->ranges, nodes);
        list[i] = (struct block){held.offset, held.bytes};
    }
    return ring_allgather(s, line, blocks_listed(BUFFER_SCRATCH, list, line->size),
                          colour_direction(line->box, buffer->colour), after);
}

static step allgather_in_colour(struct schedule *s, const struct group *places, int colour,
                                step after)
{
    struct colour_buffer buffer = {.colour = colour};
    if (!lay_out_buffer(s, &buffer, places))
        return after;
    s->stream = colour;
    after = copy_range(s, &buffer, buffer.own, after);
    for (int turn = 0, width = 1; width < places->size; turn++) {
        struct group line = colour_line(places, colour, turn);
        after = allgather_along(s, &buffer, &line, width, after);
        width *= line.size;
    }
    for (int position = 0; position < places->size; position++)
        if (position != buffer.own)
            after = copy_range(s, &buffer, position, after);
    return after;
}

void allgather_rectangle_ring(struct schedule *s)
{
    struct group places = group_in_box(s);
    step placed = place_own_block(s);
    for (int colour = 0; colour < colour_count(places.box); colour++)
        allgather_in_colour(s, &places, colour, placed);
}
