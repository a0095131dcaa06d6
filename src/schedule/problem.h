/* What a collective call asks for, in bytes and without MPI. */
#ifndef CHOIR_SCHEDULE_PROBLEM_H
#define CHOIR_SCHEDULE_PROBLEM_H

#include "collective/collective.h"
#include "topology/cache_tree.h"
#include "topology/layout.h"
#include "topology/loggp.h"
#include "topology/neighbourhood.h"

#include <stddef.h>

/* What another way of reducing would do to the result. */
enum arithmetic {
    ARITHMETIC_ROUNDING, /* change it: floating-point sums and products, and a program's function */
    ARITHMETIC_EXACT,    /* nothing, but a host may treat NaNs or overflow in its own way */
    ARITHMETIC_INTEGER,  /* nothing, even on the host */
    ARITHMETICS
};

/* The facts that are equal on all ranks: the only ones that a choice may rest on. */
struct shape {
    enum collective collective;
    const struct layout *layout;
    /* One rank's contribution: the whole input of a reduction, one block of a gather, scatter or
     * alltoall, the mean block (rounded up) of an allgatherv, 0 where collective_hides_sizes(). */
    size_t bytes;
    size_t element;   /* data may be cut only at multiples of this; 1 unless it reduces */
    bool commutative; /* true unless it reduces with an operation that is not */
    bool rounds_once; /* an exact or 16-bit sum: inputs meet in one fold step, or are widened */
    bool adds_words;  /* MPI_SUM, on integers or floats of 32 or 64 bits */
    bool swaps;       /* an alltoall with MPI_IN_PLACE, which all ranks must pass */
    bool shared;      /* this node's ranks have a team in its shared memory; other nodes' may not */
    bool may_offload; /* a blocking call, one thread, and the leaders can have a communicator */
    bool watched;     /* there is a time limit, which nothing could enforce inside the host */
    /* Where it rounds once: the bytes of one element's exact partial sum, and of the words in
     * it. */
    unsigned short partial_bytes, partial_word;
    enum arithmetic arithmetic; /* if it reduces */
    const struct loggp *loggp;  /* as measured; NULL for the reference */
    /* Of a neighbourhood collective: the most that any rank's neighbourhood has of each. */
    int degree, repeats;
    bool persists; /* such a call is persistent, and so can keep what it has worked out */
};

static inline const struct loggp *shape_loggp(const struct shape *shape)
{
    return shape->loggp ? shape->loggp : &reference_loggp;
}

/* 0 leaves a parameter to the algorithm. */
struct parameters {
    size_t segment;
    int radix;
};

static inline bool parameters_equal(struct parameters a, struct parameters b)
{
    return a.segment == b.segment && a.radix == b.radix;
}

/* One peer's part of a buffer in the calls with a list of counts. Blocks lie in any order, with
 * gaps that are not ours to touch, and offsets may be negative. */
struct block {
    ptrdiff_t offset;
    size_t bytes;
};

/* One rank's view of a call.
 *
 * A bcast has only an output buffer. A gather's or reduce's output and a scatter's input exist at
 * the root only, and an exscan's output must stay untouched on rank 0.
 *
 * `in_place` is set only for allreduce, reduce, scan, exscan and an alltoall that SWAPS_IN_PLACE,
 * whose input is then the output buffer. In a gather, allgather or scatter in place the rank's own
 * block has the same address in both buffers: copy it as usual, and the copy is skipped. The other
 * calls get separate buffers. */
struct problem {
    struct shape shape;
    struct parameters parameters;
    int rank;
    int root;
    bool in_place;
    bool overwrites_input; /* a reduce-scatter in place: its output is the start of its input */
    bool is_forwarded;     /* the output goes on to the rank's node as it arrives */
    /* By rank, or NULL where the buffer is one block or blocks of equal size in rank order.
     * Input: scatterv's root, alltoallv, alltoallw, reduce_scatter (gapless, in rank order).
     * Output: gatherv's root, allgatherv, alltoallv, alltoallw. */
    const struct block *input_blocks;
    const struct block *output_blocks;
    size_t own_bytes; /* this rank's block in a gatherv, scatterv or allgatherv */
    /* If not 0, the length of the output's equal blocks, which shape.bytes does not fill. Only for
     * a gather or alltoall by an algorithm that TAKES_SHORTER. */
    size_t room;
    const struct cache_tree *tree; /* of this node's ranks; NULL for few */
    /* A neighbourhood collective's lists are by block of this. Without a list, an input block has
     * `own_bytes` and an output block `room`. */
    const struct neighbourhood *neighbourhood;
    size_t part_bytes; /* if not 0, in place of PART_BYTES */
};

#endif
