/* Made-up calls for the verifier. */
#ifndef CHOIR_SCHEDULE_TRIAL_H
#define CHOIR_SCHEDULE_TRIAL_H

#include "base/scramble.h"
#include "schedule/schedule.h"

#include <stdint.h>

enum placement {
    PLACE_APART, /* one rank a node */
    PLACE_BLOCK,
    PLACE_ROUND_ROBIN,
    PLACE_UNEVEN_BLOCK,
    PLACE_AT_RANDOM,
    PLACE_TOGETHER, /* one node */
    PLACEMENTS
};

/* The sizes of the blocks in a call with a list of counts. */
enum spread {
    SPREAD_EQUAL,
    SPREAD_RANDOM, /* up to twice the trial's size; one in four is empty */
    SPREAD_SPARSE, /* most are empty */
    SPREAD_SKEWED, /* a few have the trial's size, and the rest an element or two */
    SPREAD_EMPTY,
    SPREADS
};

struct trial {
    enum collective collective;
    int ranks;
    int root;
    enum placement placement;
    int nodes;                 /* unless the placement decides it */
    enum network_kind network; /* the seed picks its extents, and the box that the nodes fill */
    size_t count;              /* of elements: in a block where there are blocks, else in all */
    size_t element;
    enum spread spread;
    bool commutative;
    bool rounds_once;
    bool in_place;
    struct parameters parameters;
    uint64_t seed; /* for all that is left open above */
};

/* The trial numbered `number` in an endless series that is the same on every machine. */
struct trial trial_draw(enum collective collective, int ranks, int number);

/* NULL without memory. The caller destroys it. */
struct layout *trial_layout(const struct trial *trial);

struct shape trial_shape(const struct trial *trial, const struct layout *layout);

/* The size of the block that rank `from` has for rank `to`. */
size_t trial_block_bytes(const struct trial *trial, int from, int to);

struct trial_text {
    char text[320];
};

/* "12 ranks on 3 nodes (round-robin), root 5, ...". */
struct trial_text trial_describe(const struct trial *trial);

/* The next number below `limit` in the series that `state` stands for. */
static inline int draw_below(uint64_t *state, int limit)
{
    *state = scramble(*state);
    return (int)(((*state >> 32) * (uint64_t)limit) >> 32);
}

#endif
