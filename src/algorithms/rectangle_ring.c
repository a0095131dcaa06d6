/* Rings on all ports of a mesh or torus (the bucket algorithms of Jain and Sabharwal 2010). In an
 * allreduce each colour takes its share through a ring reduce-scatter along one dimension after
 * another, and through ring allgathers back. An allgather is the way back alone.
 *
 * All links work at once: an allgather of n bytes in total costs about n beta / colours, and an
 * allreduce twice that, plus alpha for each hop along each dimension. The nodes must fill a box,
 * and the operation must be commutative. */
#include "algorithms/builders.h"
#include "algorithms/colours.h"
#include "algorithms/pipeline.h"
#include "algorithms/stages.h"
#include "algorithms/views.h"

static void plan_rings(struct stages *stages, const struct group *lines, int count, int direction)
{
    *stages = (struct stages){.count = count, .direction = direction};
    for (int i = 0; i < count; i++)
        stages->line[i] = lines[i];
}

static step allreduce_in_colours(struct schedule *s, const struct group *lane, struct span from,
                                 struct span to, struct inbox *shared, step after)
{
    (void)shared;
    return stages_allreduce_in_colours(s, lane, plan_rings, from, to, after);
}

void allreduce_rectangle_ring(struct schedule *s)
{
    stages_serve_by_lanes(s, allreduce_in_colours);
}

/* A colour's share of every rank's block, in scratch space. The nodes stand in the colour's order,
 * its first dimension fastest, so that what a ring passes on is always one span. */
struct sheet {
    int colour;
    int *node_at;         /* by position */
    struct blocks shares; /* by position: those of the node's ranks */
    int own;              /* this node's position */
};

static struct span output_share(const struct schedule *s, int rank, int colour)
{
    size_t bytes = s->problem->shape.bytes;
    return colour_share(s, span_part(schedule_output(s, 0), (size_t)rank * bytes, bytes), colour);
}

static bool lay_out_sheet(struct schedule *s, struct sheet *sheet, const struct group *places)
{
    const struct layout *layout = places->layout;
    size_t share = output_share(s, 0, sheet->colour).bytes;
    struct block *list = schedule_memory(s, (size_t)layout->nodes * sizeof *list);
    sheet->node_at = schedule_memory(s, (size_t)layout->nodes * sizeof *sheet->node_at);
    if (!list || !sheet->node_at)
        return false;
    /* Turning the dimensions round transposes the box, seen as a matrix. */
    int rows = colour_line(places, sheet->colour, 0).stride;
    int columns = layout->nodes / rows;
    for (int place = 0; place < layout->nodes; place++) {
        int position = place % rows * columns + place / rows;
        int node = layout->box.node_at[place];
        sheet->node_at[position] = node;
        list[position].bytes = share * (size_t)layout_ranks_on(layout, node);
        if (place == places->self)
            sheet->own = position;
    }
    sheet->shares = blocks_in_scratch(s, blocks_listed(BUFFER_SCRATCH, list, layout->nodes),
                                      (struct interval){0, layout->nodes});
    return true;
}

/* Copies one node's shares from the output into the sheet if it is this node, else back. */
static step copy_shares(struct schedule *s, const struct sheet *sheet, int position, step after)
{
    const struct layout *layout = s->problem->shape.layout;
    const int *first = &layout->first[sheet->node_at[position]];
    struct blocks packed = blocks_split(block_at(sheet->shares, position), first[1] - first[0], 1);
    for (int i = 0; i < packed.count; i++) {
        struct span share = output_share(s, layout->members[first[0] + i], sheet->colour);
        after = position == sheet->own ? copy_data(s, share, block_at(packed, i), after)
                                       : copy_data(s, block_at(packed, i), share, after);
    }
    return after;
}

/* Every member of the line holds `width` consecutive nodes' shares, and gets the others'. */
static step allgather_along(struct schedule *s, const struct sheet *sheet, const struct group *line,
                            int width, step after)
{
    struct block *list = schedule_memory(s, (size_t)line->size * sizeof *list);
    if (!list)
        return after;
    for (int i = 0; i < line->size; i++) {
        struct interval nodes = {(sheet->own / width - line->self + i) * width, width};
        struct span held = blocks_run(sheet->shares, nodes);
        list[i] = (struct block){held.offset, held.bytes};
    }
    return ring_allgather(s, line, blocks_listed(BUFFER_SCRATCH, list, line->size),
                          colour_direction(&line->layout->box, sheet->colour), after);
}

static step allgather_in_colour(struct schedule *s, const struct group *places, int colour,
                                step after)
{
    struct sheet sheet = {.colour = colour};
    if (!lay_out_sheet(s, &sheet, places))
        return after;
    s->stream = colour;
    after = copy_shares(s, &sheet, sheet.own, after);
    for (int turn = 0, width = 1; width < places->size; turn++) {
        struct group line = colour_line(places, colour, turn);
        after = allgather_along(s, &sheet, &line, width, after);
        width *= line.size;
    }
    for (int position = 0; position < places->size; position++)
        if (position != sheet.own)
            after = copy_shares(s, &sheet, position, after);
    return after;
}

/* Collects the node's blocks in its leader's output. */
static step gather_at_leader(struct schedule *s, const struct group *node, struct blocks output)
{
    struct span own = schedule_input(s, s->problem->shape.bytes);
    if (node->self != node->root)
        return send_data(s, group_rank(node, node->root), own, AT_START);
    step have = copy_data(s, own, block_at(output, s->problem->rank), AT_START);
    for (int member = 0; member < node->size; member++) {
        int rank = group_rank(node, member);
        if (member != node->root)
            have = schedule_join(s, have, receive_data(s, rank, block_at(output, rank), AT_START));
    }
    return have;
}

void allgather_rectangle_ring(struct schedule *s)
{
    struct blocks output = view_by_rank(s, BUFFER_OUTPUT);
    struct group node = group_node(s);
    struct group places = group_in_box(group_leaders(s));
    step gathered = gather_at_leader(s, &node, output);
    step complete = gathered;
    if (places.self != NOBODY)
        for (int colour = 0; colour < colour_count(&places.layout->box); colour++)
            complete =
                schedule_join(s, complete, allgather_in_colour(s, &places, colour, gathered));
    struct tree tree;
    tree_knomial(&tree, &node, NODE_RADIX);
    s->stream = 0;
    pipeline_broadcast(s, &tree, output.whole, UNSEGMENTED, complete);
}
