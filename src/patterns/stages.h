/* Allreduces that halve the data on the way in and double it on the way out: a reduce-scatter along
 * one line of ranks after another, then allgathers back along the same lines. Each element is
 * completed on one rank, so all get the same bits. They need a commutative operation. */
#ifndef CHOIR_PATTERNS_STAGES_H
#define CHOIR_PATTERNS_STAGES_H

#include "patterns/exchange.h"

enum {
    MOST_STAGES = 32
};

struct stages {
    int count;
    struct group line[MOST_STAGES];
    int direction; /* 1 or -1 for rings, 0 for circulant rounds of `radix` */
    int radix;
};

/* The inbox needs room for the first line's reduce-scatter of `from`. */
step stages_allreduce(struct schedule *s, const struct stages *stages, struct span from,
                      struct span to, struct inbox *inbox, step after);

/* Makes a colour's stages from its lines, which are in the order of its turns. */
typedef void colour_plan(struct stages *stages, const struct group *lines, int count,
                         int direction);

/* The whole call: each colour's share through its own stages, all at once. */
void stages_serve_in_colours(struct schedule *s, colour_plan *plan);

/* The whole call, from its input to its output. */
void stages_serve(struct schedule *s, const struct stages *stages);

#endif
