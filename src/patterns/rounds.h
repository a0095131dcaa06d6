/* Divides a group into subgroups, and each subgroup again, for algorithms that merge up to `radix`
 * subgroups in each round. The division of the whole group belongs to the last round.
 *
 * A reduction divides by repeated halving, and combines in that same order: the lower half, then
 * the upper half, then the two. Its radix only says how many halvings one round undoes. So all such
 * algorithms give the same bits with any radix, and a measurement may choose among them. */
#ifndef CHOIR_PATTERNS_ROUNDS_H
#define CHOIR_PATTERNS_ROUNDS_H

#include "base/arithmetic.h"
#include "patterns/group.h"

enum {
    MOST_ROUNDS = 32
};

struct round {
    struct interval whole; /* the members that are merged in this round */
    int subgroups;         /* how many subgroups they are divided into */
    int own;               /* the subgroup that this rank is in */
    bool halved; /* the subgroups come from repeated halving, and not from an even split */
};

/* Returns the members of one of the round's subgroups. */
struct interval round_subgroup(struct round round, int subgroup);

/* Returns the round that divides `whole` into that many subgroups, with `own` set to the one that
 * holds `member`. */
struct round round_of(struct interval whole, int subgroups, bool halved, int member);

/* Returns how many subgroups the last round merges, in a group of that many members. */
int round_subgroup_count(int members, int radix, bool halved);

/* Fills `rounds`, which needs room for MOST_ROUNDS, with this rank's rounds from the last to the
 * first. Returns their number. With `halved`, the radix must be a power of two. */
int rounds_list(const struct group *g, int radix, bool halved, struct round *rounds);

/* Returns the member that acts for a subgroup: the group's root if the subgroup holds it, and
 * otherwise its first member. */
int round_head(const struct group *g, struct interval subgroup);

/* Returns the radix for a reduction by halving: the largest power of two up to `radix` for which
 * that many operands of `bytes` fit in half of SCRATCH_ALLOWANCE, but at least 2. */
int halving_radix(int radix, size_t bytes);

#endif
