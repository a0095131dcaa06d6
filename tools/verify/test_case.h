/* Generates calls for the verifier to check. A test case describes a call and the job that makes
 * it. Everything is drawn from seeds, so a test is the same on every run and machine. */
#ifndef CHOIR_VERIFY_TEST_CASE_H
#define CHOIR_VERIFY_TEST_CASE_H

#include "base/arithmetic.h"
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
enum count_spread {
    SPREAD_EQUAL,
    SPREAD_RANDOM, /* up to twice the test's size; one in four is empty */
    SPREAD_SPARSE, /* most are empty */
    SPREAD_SKEWED, /* a few have the test's size, and the rest an element or two */
    SPREAD_EMPTY,
    SPREADS
};

struct test_case {
    enum collective collective;
    int ranks;
    int root;
    enum placement placement;
    int nodes;                 /* unless the placement decides it */
    enum network_kind network; /* the seed picks its extents, and the box that the nodes fill */
    size_t count;              /* of elements: in a block where there are blocks, else in all */
    size_t element;
    enum count_spread spread;
    bool commutative;
    bool rounds_once;
    bool in_place;
    bool swaps; /* an alltoall that has only one buffer, on all ranks */
    struct parameters parameters;
    unsigned flags;    /* the algorithm's; they decide its parts and its scratch space's bound */
    size_t part_bytes; /* the most data in one part; 0 for PART_BYTES */
    uint64_t seed;     /* decides all that the fields above leave open */
};

/* The test numbered `number` in an endless series that is the same on every machine. */
struct test_case test_case_draw(enum collective collective, int ranks, int number);

/* Returns the test's layout, which the caller destroys, or NULL if memory runs out. */
struct layout *test_case_layout(const struct test_case *test);

struct shape test_case_shape(const struct test_case *test, const struct layout *layout);

/* The size of the block that rank `from` has for rank `to`. */
size_t test_case_block_bytes(const struct test_case *test, int from, int to);

struct test_case_text {
    char text[320];
};

/* "12 ranks on 3 nodes (round-robin), root 5, ...". */
struct test_case_text test_case_describe(const struct test_case *test);

/* Advances the pseudo-random `state`, and returns a number from 0 to limit - 1. */
static inline int draw_below(uint64_t *state, int limit)
{
    *state = scramble(*state);
    return (int)(((*state >> 32) * (uint64_t)limit) >> 32);
}

#endif
