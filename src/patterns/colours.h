/* Lets an algorithm use all links of a mesh or torus at once.
 *
 * The data is divided among colours, which are routes through the box that use different links at
 * any one time. A colour has a phase for each dimension. It starts with a dimension of its own,
 * takes the others in cyclic order, and keeps to one direction. A box of D dimensions that all wrap
 * round has 2D colours. Other boxes have D, because on a line with two ends one colour needs the
 * links in both directions. */
#ifndef CHOIR_PATTERNS_COLOURS_H
#define CHOIR_PATTERNS_COLOURS_H

#include "patterns/blocks.h"
#include "patterns/group.h"

/* Returns the number of colours, which is capped at 12 because each takes a stream. */
int colour_count(const struct box *box);

/* Returns the range of `data` that this colour carries. */
struct span colour_range(const struct schedule *s, struct span data, int colour);

/* Returns 1 if the colour travels towards higher coordinates, and -1 if towards lower ones. */
int colour_direction(const struct box *box, int colour);

/* Returns the line of ranks through this rank along which the colour travels in that phase.
 * `places` comes from group_in_box(). */
struct group colour_line(const struct group *places, int colour, int phase);

#endif
