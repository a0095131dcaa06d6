/* The table of all algorithms: a row for each algorithm of each collective, with its builder, its
 * cost formula and its flags. Selection, races (which time candidates on the program's own calls:
 * see race/race.h), the verifier, the tuner and the tests all work from this table, so a new
 * algorithm needs only a row in table.c. */
#ifndef CHOIR_ALGORITHMS_TABLE_H
#define CHOIR_ALGORITHMS_TABLE_H

#include "algorithms/costs.h"
#include "schedule/schedule.h"

/* What runs a call. */
enum runner {
    RUN_SCHEDULE, /* the engine, with the schedule that the row's builder makes */
    RUN_SHM,      /* the shared-memory path, on one node */
    RUN_HOST,     /* the host's own collective */
    /* Posts all messages of `linear` when the call starts, so that the host moves them without any
     * progress by choir: see call/preposted.h. No row has this runner. */
    RUN_PREPOSTED,
    /* The call has one rank or no bytes, so there is nothing to choose. No row has this runner. */
    RUN_LOCAL
};

/* The flags of a row. A builder may rely on the preconditions that they state, since
 * algorithm_obstacle() keeps other calls from it. */
enum {
    /* It may combine inputs out of rank order, so it needs a commutative operation. Without this
     * flag, the verifier holds an algorithm to rank order. */
    NEEDS_COMMUTATIVE = 1 << 0,
    /* It uses the layout's `box`, so the nodes must fill a box of a mesh or torus. */
    NEEDS_BOX = 1 << 1,
    /* All ranks must be on one node and have a team in its shared memory. Only `shm` has this. */
    NEEDS_SHARED = 1 << 2,
    /* It uses schedule_offload(), so the shape must have `may_offload`. */
    NEEDS_OFFLOAD = 1 << 3,
    /* It rounds each element only once, so it may serve exact and 16-bit sums. Either all inputs of
     * an element meet in one schedule_fold(), or it also has the flag WIDENS. */
    ROUNDS_ONCE = 1 << 4,
    /* It reads parameters.segment, so predictions and the tuner may vary that. Without this flag
     * the parameter is 0. */
    TAKES_SEGMENT = 1 << 5,
    /* It reads parameters.radix, so predictions and the tuner may vary that. Without this flag the
     * parameter is 0. */
    TAKES_RADIX = 1 << 6,
    /* It gains only where ranks arrive at different times. No prediction chooses it, but a race
     * may. */
    FOR_LATE_RANKS = 1 << 7,
    /* It sends each block as one message, straight to its receiver. So ranks need not know each
     * other's sizes, and a receiver accepts a block that is shorter than its room. */
    TAKES_SHORTER = 1 << 8,
    /* It is an alltoall that works with `in_place` set. With MPI_IN_PLACE any other alltoall gets a
     * copy of the buffer as its input, and so serves only short calls with equal blocks. */
    SWAPS_IN_PLACE = 1 << 9,
    /* The builder sees only one leader on each node, and one part of the call at a time.
     * hierarchy/compose.h adds the stages on the nodes and the loop over parts. ROW() sets this. */
    COMPOSED = 1 << 10,
    /* The builder sees all ranks, but hierarchy/compose.h cuts the call into parts for it. */
    IN_PARTS = 1 << 11,
    /* It is a COMPOSED allgather whose blocks may lie in any order and with gaps. So with one rank
     * on each node it works on the call's own buffer, without a packed copy. */
    TAKES_ANY_BLOCKS = 1 << 12,
    /* Its schedule has steps for every rank that the builder sees, and so grows with the job. No
     * prediction chooses it where the builder would see more than 256 ranks. */
    LINEAR_STEPS = 1 << 13,
    /* It converts the elements to exact partial sums and adds those. It serves only sums that must
     * round once. */
    WIDENS = 1 << 14,
    /* The last two flags describe a reduction's order of combining. Where rounding makes the order
     * matter, a race may only compare candidates that share one. By default each row has an order
     * of its own, which depends on the radix but not on the segment size.
     *
     * This one says that it combines by repeated halving, as in patterns/rounds.h. All rows with
     * the flag share one order, whatever their radix. */
    IN_HALVES = 1 << 15,
    /* Its order of combining depends on the segment size as well. */
    SEGMENT_SETS_ORDER = 1 << 16
};

/* One row of the table. */
struct algorithm {
    enum collective collective;
    enum runner runner;
    const char *name;   /* as users write it in settings and tuning files */
    builder *build;     /* NULL unless the runner is RUN_SCHEDULE */
    cost_formula *cost; /* NULL if no prediction is to choose it */
    unsigned flags;
    const char *summary; /* a few words for `choir algorithms` */
};

/* The rows are sorted by collective. */
extern const struct algorithm algorithms[];
extern const size_t algorithm_count;

/* Returns the collective's algorithm of that name, in upper or lower case, or NULL if there is
 * none. */
const struct algorithm *algorithm_find(enum collective collective, const char *name);

/* Whether that many ranks can reduce elements of `element` bytes in shared memory. */
bool element_fits_shared_memory(size_t element, int ranks);

/* Returns NULL if the algorithm can serve a call of this shape. Otherwise returns a few words for
 * the user that say why it cannot. */
const char *algorithm_obstacle(const struct algorithm *algorithm, const struct shape *shape);

#endif
