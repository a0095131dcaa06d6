/* Divides a group into nested subgroups, one level for each round. */
#include "patterns/rounds.h"

struct interval round_subgroup(struct round round, int subgroup)
{
    struct interval run = round.whole;
    if (!round.halved) {
        int start = (int)((long)run.count * subgroup / round.subgroups);
        int end = (int)((long)run.count * (subgroup + 1) / round.subgroups);
        return (struct interval){run.first + start, end - start};
    }
    for (int bit = round.subgroups / 2; bit; bit /= 2)
        run = subgroup & bit
                  ? (struct interval){run.first + run.count / 2, run.count - run.count / 2}
                  : (struct interval){run.first, run.count / 2};
    return run;
}

struct round round_of(struct interval whole, int subgroups, bool halved, int member)
{
    struct round round = {whole, subgroups, 0, halved && subgroups < whole.count};
    for (int beyond = subgroups; beyond - round.own > 1;) {
        int middle = (round.own + beyond) / 2;
        *(round_subgroup(round, middle).first <= member ? &round.own : &beyond) = middle;
    }
    return round;
}

int round_subgroup_count(int members, int radix, bool halved)
{
    long longest = 1;
    while (longest * radix < members)
        longest *= radix;
    int subgroups = (int)((members - 1) / longest + 1);
    return halved && longest > 1 ? (int)power_of_two_above((size_t)subgroups) : subgroups;
}

int rounds_list(const struct group *g, int radix, bool halved, struct round *rounds)
{
    int count = 0;
    for (struct interval whole = {0, g->size}; whole.count > 1; count++) {
        rounds[count] =
            round_of(whole, round_subgroup_count(whole.count, radix, halved), halved, g->self);
        whole = round_subgroup(rounds[count], rounds[count].own);
    }
    return count;
}

int round_head(const struct group *g, struct interval subgroup)
{
    return g->root >= subgroup.first && g->root - subgroup.first < subgroup.count ? g->root
                                                                                  : subgroup.first;
}

int halving_radix(int radix, size_t bytes)
{
    int fitting = 2;
    while (2 * fitting <= radix && bytes <= SCRATCH_ALLOWANCE / 4 / (size_t)fitting)
        fitting *= 2;
    return fitting;
}
