/* The ways of going through a box that use different links at any one time. A colour takes the
 * dimensions in turn from its own first one, and goes one way round each. A torus of D dimensions
 * has 2D colours. Other boxes have D, as a line with two ends needs both ways for one colour. */
#ifndef CHOIR_PATTERNS_COLOURS_H
#define CHOIR_PATTERNS_COLOURS_H

#include "patterns/blocks.h"
#include "patterns/group.h"

int colour_count(const struct box *box);

/* The colour's part of the data. */
struct span colour_share(const struct schedule *s, struct span data, int colour);

/* 1 or -1. */
int colour_direction(const struct box *box, int colour);

/* The line through this rank along the colour's dimension number `turn`. `places` comes from
 * group_in_box(). */
struct group colour_line(const struct group *places, int colour, int turn);

#endif
