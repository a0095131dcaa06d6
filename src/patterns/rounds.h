/* How a group is cut into parts, and each part likewise, for algorithms that merge a radix of parts
 * in each round.
 *
 * A reduction cuts by halving again and again, and combines in that same order: the lower half,
 * then the upper, then the two. Its radix only says how many halvings one round undoes. So all such
 * algorithms give the same bits with any radix, and a measurement may choose among them. */
#ifndef CHOIR_PATTERNS_ROUNDS_H
#define CHOIR_PATTERNS_ROUNDS_H

#include "base/arithmetic.h"
#include "patterns/group.h"

enum {
    MOST_ROUNDS = 32
};

struct round {
    struct interval whole;
    int parts;
    int own;     /* the part that this rank is in */
    bool halved; /* else the parts are cut evenly */
};

struct interval round_part(struct round round, int part);

/* The round that cuts `whole` into so many parts, as `member` sees it. */
struct round round_of(struct interval whole, int parts, bool halved, int member);

/* Into how many parts the last round of so many members is cut. */
int round_parts(int members, int radix, bool halved);

/* Lists this rank's rounds, the last first, and returns their number. */
int rounds_plan(const struct group *g, int radix, bool halved, struct round *rounds);

/* The member that acts for a part: the group's root if it is there, else the first. */
int round_head(const struct group *g, struct interval part);

/* The largest power of two up to `radix` for which one operand of `bytes` from each other part fits
 * in scratch space. */
int halving_radix(int radix, size_t bytes);

#endif
