/* Greedily: around the first cell that has no rule yet, grow a region for each of its leaders, and
 * keep the one that settles most cells. A region may spread over cells that earlier rules
 * settle. */
#include "rules/cover.h"

#include "base/arithmetic.h"

#include <stdlib.h>

struct work {
    const struct grid *grid;
    struct survey *survey;
    int *owner; /* by cell: the claim that settles it, or one of the below */
    struct claim *claims;
    int count;
};

enum {
    OPEN = -1,
    NO_CALLS = -2
};

struct claim {
    struct candidate candidate;
    struct region region;
    size_t cells; /* that it settles */
};

static int *owner_of(const struct work *work, struct point point)
{
    return &work->owner[grid_index(work->grid, point)];
}

static bool settles(const struct work *work, struct point point, struct candidate candidate)
{
    return *owner_of(work, point) == OPEN &&
           survey_applies(work->survey, point, candidate.algorithm);
}

/* Adds a slab of cells if the candidate is acceptable in all that it would settle. */
static bool annex(const struct work *work, struct claim *claim, struct region slab)
{
    size_t cells = 0;
    struct point point = slab.low;
    do {
        if (!settles(work, point, claim->candidate))
            continue;
        if (!survey_accepts(work->survey, point, claim->candidate))
            return false;
        cells++;
    } while (region_next(&slab, &point));
    claim->cells += cells;
    return true;
}

/* A rule names one network or none. */
static bool spread_over_networks(const struct work *work, struct claim *claim)
{
    struct claim wide = {claim->candidate, claim->region, 0};
    wide.region.low.at[AXIS_NETWORK] = 0;
    wide.region.high.at[AXIS_NETWORK] = work->grid->extent[AXIS_NETWORK] - 1;
    if (annex(work, &wide, wide.region))
        *claim = wide;
    return false;
}

/* One cell further, if `by` is 1 or -1; true if there may be more to gain that way. */
static bool spread(const struct work *work, struct claim *claim, enum axis axis, int by)
{
    if (axis == AXIS_NETWORK)
        return by > 0 && spread_over_networks(work, claim);
    int *edge = by > 0 ? &claim->region.high.at[axis] : &claim->region.low.at[axis];
    struct region slab = claim->region;
    slab.low.at[axis] = slab.high.at[axis] = *edge + by;
    if (*edge + by < 0 || *edge + by == work->grid->extent[axis] || !annex(work, claim, slab))
        return false;
    *edge += by;
    return true;
}

/* Takes the axes in turn from `first` on, each as far as it goes. */
static struct claim grow(const struct work *work, struct point seed, struct candidate candidate,
                         enum axis first)
{
    struct claim claim = {candidate, {seed, seed}, 1};
    for (unsigned turn = 0; turn < AXES; turn++)
        for (int by = -1; by <= 1; by += 2)
            while (spread(work, &claim, (first + turn) % AXES, by))
                ;
    return claim;
}

static struct claim best_claim(const struct work *work, struct point seed)
{
    static const enum axis firsts[] = {AXIS_BYTES, AXIS_SCATTERED, AXIS_NODES, AXIS_PER_NODE};
    struct candidate leaders[MOST_LEADERS];
    size_t count = survey_leaders(work->survey, seed, leaders);
    struct claim best = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t order = 0; order < LENGTH(firsts); order++) {
            struct claim claim = grow(work, seed, leaders[i], firsts[order]);
            if (claim.cells > best.cells)
                best = claim;
        }
    return best;
}

static void settle(struct work *work, struct claim claim)
{
    struct point point = claim.region.low;
    do {
        if (settles(work, point, claim.candidate))
            *owner_of(work, point) = work->count;
    } while (region_next(&claim.region, &point));
    work->claims[work->count++] = claim;
}

static void claim_all(struct work *work)
{
    struct region whole = grid_whole(work->grid);
    struct point point = whole.low;
    do {
        *owner_of(work, point) = grid_has_calls(work->grid, point) ? OPEN : NO_CALLS;
    } while (region_next(&whole, &point));
    do {
        if (*owner_of(work, point) != OPEN)
            continue;
        struct claim claim = best_claim(work, point);
        if (claim.cells)
            settle(work, claim);
    } while (region_next(&whole, &point));
}

/* The claim that the cell would fall to, or OPEN. */
static int heir_of(const struct work *work, struct point point)
{
    for (int heir = *owner_of(work, point) + 1; heir < work->count; heir++) {
        const struct claim *claim = &work->claims[heir];
        if (claim->cells && region_holds(&claim->region, point) &&
            survey_applies(work->survey, point, claim->candidate.algorithm))
            return heir;
    }
    return OPEN;
}

static bool is_needed(const struct work *work, int index)
{
    const struct region *region = &work->claims[index].region;
    struct point point = region->low;
    do {
        if (*owner_of(work, point) != index)
            continue;
        int heir = heir_of(work, point);
        if (heir == OPEN || !survey_accepts(work->survey, point, work->claims[heir].candidate))
            return true;
    } while (region_next(region, &point));
    return false;
}

static void drop(const struct work *work, int index)
{
    struct claim *claim = &work->claims[index];
    struct point point = claim->region.low;
    do {
        if (*owner_of(work, point) == index)
            *owner_of(work, point) = heir_of(work, point);
    } while (region_next(&claim->region, &point));
    claim->cells = 0;
}

static size_t write_rules(const struct work *work, struct rule *rules)
{
    size_t count = 0;
    for (const struct claim *claim = work->claims; claim < work->claims + work->count; claim++) {
        if (!claim->cells)
            continue;
        rules[count] = rule_always(claim->candidate.algorithm);
        rules[count].parameters = claim->candidate.parameters;
        grid_bound_rule(work->grid, &claim->region, &rules[count++]);
    }
    return count;
}

struct rule *cover(const struct grid *grid, struct survey *survey, size_t *count)
{
    struct work work = {grid, survey, calloc(grid->cells, sizeof(int)),
                        calloc(grid->cells, sizeof(struct claim)), 0};
    struct rule *rules = work.owner && work.claims ? calloc(grid->cells, sizeof *rules) : NULL;
    if (rules) {
        claim_all(&work);
        for (int index = work.count - 1; index >= 0; index--)
            if (!is_needed(&work, index))
                drop(&work, index);
        *count = write_rules(&work, rules);
    }
    free(work.owner);
    free(work.claims);
    return rules;
}
