/* The one table of algorithms. It drives selection, the verifier, the tuner and the tests. */
#ifndef CHOIR_ALGORITHMS_TABLE_H
#define CHOIR_ALGORITHMS_TABLE_H

#include "algorithms/costs.h"
#include "schedule/schedule.h"

enum runner {
    RUN_SCHEDULE,
    RUN_SHM,
    RUN_HOST,
    RUN_AT_ONCE, /* `linear` where nothing could drive its schedule: see call/at_once.h */
    RUN_LOCAL    /* one rank or no bytes: not in the table, and never a matter of choice */
};

/* Preconditions and claims. */
enum {
    NEEDS_COMMUTATIVE = 1 << 0,
    NEEDS_BOX = 1 << 1,
    NEEDS_SHARED = 1 << 2,
    NEEDS_OFFLOAD = 1 << 3,
    ROUNDS_ONCE = 1 << 4, /* it can serve a sum that must */
    TAKES_SEGMENT = 1 << 5,
    TAKES_RADIX = 1 << 6,
    FOR_LATE_RANKS = 1 << 7, /* it gains only where ranks arrive at different times */
    /* Each block is one message, so ranks need not know each other's sizes. */
    TAKES_SHORTER = 1 << 8,
    SWAPS_IN_PLACE = 1 << 9,    /* an alltoall whose input may be its output */
    COMPOSED = 1 << 10,         /* it runs between the nodes' leaders: see compose.h */
    IN_PARTS = 1 << 11,         /* it runs among all ranks, but is cut into parts in the same way */
    TAKES_ANY_BLOCKS = 1 << 12, /* an allgather whose blocks may lie anywhere */
    LINEAR_STEPS = 1 << 13,     /* a part has steps for every rank */
    WIDENS = 1 << 14, /* it adds exact partial sums, and serves only sums that round once */
    /* A reduction's order of combining rests on its row and radix, and not on its segment, but: */
    IN_HALVES = 1 << 15, /* all these rows have one order with any radix: see rounds.h */
    SEGMENT_SETS_ORDER = 1 << 16
};

struct algorithm {
    enum collective collective;
    enum runner runner;
    const char *name;
    builder *build;
    cost_formula *cost; /* NULL for one that is only forced or tuned */
    unsigned flags;
    const char *summary; /* a few words for `choir algorithms` */
};

/* In the order of the collectives. */
extern const struct algorithm algorithms[];
extern const size_t algorithm_count;

/* By name in any case, or NULL. */
const struct algorithm *algorithm_find(enum collective collective, const char *name);

/* Whether so many ranks can reduce such elements in shared memory. */
bool element_fits_shared_memory(size_t element, int ranks);

/* NULL if the algorithm applies to the call; else why not, in a few words. */
const char *algorithm_obstacle(const struct algorithm *algorithm, const struct shape *shape);

#endif
