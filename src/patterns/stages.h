/* Allreduces in stages, each of which runs along one line (a group) of ranks. A reduce-scatter
 * along each line in turn leaves a rank with an ever smaller block, and allgathers along the same
 * lines in reverse order rebuild the whole. Each element is completed on one rank, so all ranks get
 * the same bits. The operation must be commutative. */
#ifndef CHOIR_PATTERNS_STAGES_H
#define CHOIR_PATTERNS_STAGES_H

#include "patterns/exchange.h"

enum {
    MOST_STAGES = 32
};

struct stages {
    int count;
    struct group line[MOST_STAGES]; /* for each stage, the line that this rank is in */
    int direction;                  /* 1 or -1 for rings, 0 for circulant rounds of `radix` */
    int radix;
};

/* Reduces `from` into everybody's `to`, and returns a step that finishes when all is done. The
 * inbox needs room for the first line's reduce-scatter of `from` (see exchange.h). */
step stages_allreduce(struct schedule *s, const struct stages *stages, struct span from,
                      struct span to, struct inbox *inbox, step after);

/* A function that fills in the stages of one colour (see colours.h). It gets the colour's
 * direction, and its `count` lines in the order of its phases. */
typedef void stages_of_colour(struct stages *stages, const struct group *lines, int count,
                              int direction);

/* Builds a whole allreduce call on a mesh or torus. Each colour takes its range of the data through
 * its own stages, on its own stream, and all colours run at once. */
void stages_build_call_in_colours(struct schedule *s, stages_of_colour *make_stages);

/* Builds a whole allreduce call, from its input to its output, out of these stages. */
void stages_build_call(struct schedule *s, const struct stages *stages);

#endif
