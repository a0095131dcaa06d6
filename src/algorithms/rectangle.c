/* Rectangle broadcast and allreduce for a mesh or torus (Faraj, Kumar, Smith, Mamidala and Gunnels
 * 2009, for Blue Gene/P). The data is divided among the colours of patterns/colours.h. Each colour
 * pipelines its range along a spanning tree of the box that has no link in common with the other
 * colours' trees.
 *
 * A colour's tree goes from the root along the colour's first dimension, from that line along its
 * second dimension, and so on. It leaves out the face of the box that holds the root, because the
 * other colours use those links. That face is fed last, from the face beside it. An allreduce first
 * goes up the same trees to a corner.
 *
 * A broadcast costs about n beta / colours, and an allreduce twice that, plus the time of a segment
 * for each hop across the box. The nodes must fill a box, and the operation must be commutative. */
#include "algorithms/builders.h"
#include "patterns/colours.h"
#include "patterns/pipeline.h"

/* The next three functions describe how data spreads along a line from the line's root. It goes
 * round a torus in `direction`, which is 1 or -1, or towards both ends if `direction` is 0. */

static int upstream(const struct group *line, int direction)
{
    return group_shift(line, direction ? -direction : line->self > line->root ? -1 : 1);
}

static void add_downstream(struct tree *tree, const struct group *line, int direction)
{
    if (direction && group_shift(line, direction) != line->root)
        tree->child[tree->children++] = group_peer(line, direction);
    if (!direction && line->self >= line->root && line->self + 1 < line->size)
        tree->child[tree->children++] = group_rank(line, line->self + 1);
    if (!direction && line->self <= line->root && line->self > 0)
        tree->child[tree->children++] = group_rank(line, line->self - 1);
}

/* Returns the member that feeds the line's root: a neighbour whose link towards the root is
 * otherwise idle. */
static int feeder(const struct group *line, int direction)
{
    if (direction)
        return (line->root - direction + line->size) % line->size;
    return line->root > 0 ? line->root - 1 : 1;
}

static void tree_in_box(struct tree *tree, const struct group *places, int colour)
{
    const struct box *box = places->box;
    int direction = colour_count(box) > box->dimensions ? colour_direction(box, colour) : 0;
    struct group first = colour_line(places, colour, 0);
    if (places->self == places->root) {
        add_downstream(tree, &first, direction);
        return;
    }
    if (first.self == first.root) {
        tree->parent = group_rank(&first, feeder(&first, direction));
        return;
    }
    int turn = box->dimensions;
    while (tree->parent == NOBODY) {
        struct group line = colour_line(places, colour, --turn);
        add_downstream(tree, &line, direction);
        if (line.self != line.root)
            tree->parent = group_rank(&line, upstream(&line, direction));
    }
    if (turn > 0 && first.self == feeder(&first, direction))
        tree->child[tree->children++] = group_rank(&first, first.root);
}

/* Builds the colour's tree of all ranks, and switches the schedule to the colour's stream. */
static void begin_colour(struct schedule *s, struct tree *tree, int colour)
{
    struct group places = group_in_box(s);
    tree_clear(tree);
    tree_in_box(tree, &places, colour);
    s->stream = colour;
}

static int hops_across(const struct box *box)
{
    int hops = 1;
    for (int dimension = 0; dimension < box->dimensions; dimension++)
        hops += box->extent[dimension] - 1;
    return hops;
}

void bcast_rectangle(struct schedule *s)
{
    const struct box *box = &s->problem->shape.layout->box;
    struct span data = schedule_output(s, s->problem->shape.bytes);
    size_t segment = chosen_segment(s, colour_range(s, data, 0).bytes, hops_across(box));
    for (int colour = 0; colour < colour_count(box); colour++) {
        struct tree tree;
        begin_colour(s, &tree, colour);
        pipeline_broadcast(s, &tree, colour_range(s, data, colour), segment, AT_START);
    }
}

void allreduce_rectangle(struct schedule *s)
{
    const struct box *box = &s->problem->shape.layout->box;
    struct span from = schedule_input(s, s->problem->shape.bytes);
    struct span to = schedule_output(s, from.bytes);
    size_t segment = chosen_segment(s, colour_range(s, from, 0).bytes, hops_across(box));
    for (int colour = 0; colour < colour_count(box); colour++) {
        struct tree tree;
        begin_colour(s, &tree, colour);
        pipeline_allreduce(s, &tree, colour_range(s, from, colour), colour_range(s, to, colour),
                           segment, AT_START);
    }
}
