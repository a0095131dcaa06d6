/* Works out the colours of a box, and the data, direction and lines of each. */
#include "patterns/colours.h"

int colour_count(const struct box *box)
{
    enum {
        MOST_COLOURS = 12 /* each takes a stream */
    };
    int count = 2 * box->dimensions;
    for (int dimension = 0; dimension < box->dimensions; dimension++)
        count = box->wraps[dimension] ? count : box->dimensions;
    return count < MOST_COLOURS ? count : MOST_COLOURS;
}

struct span colour_range(const struct schedule *s, struct span data, int colour)
{
    const struct shape *shape = &s->problem->shape;
    return block_at(blocks_split(data, colour_count(&shape->layout->box), shape->element), colour);
}

int colour_direction(const struct box *box, int colour)
{
    return colour < box->dimensions ? 1 : -1;
}

struct group colour_line(const struct group *places, int colour, int phase)
{
    const struct box *box = places->box;
    int dimension = (colour + phase) % box->dimensions;
    int stride = 1;
    for (int faster = 0; faster < dimension; faster++)
        stride *= box->extent[faster];
    return group_line(places, stride, box->extent[dimension]);
}
