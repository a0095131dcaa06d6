/* The description of one collective call, in bytes and without MPI. It is all that an algorithm's
 * builder (see schedule.h) knows about the call.
 *
 * It has two layers. `struct shape` holds the facts that are equal on all ranks, and `struct
 * problem` adds this rank's own view. All ranks must agree on the messages between them, so those
 * may depend on the shape, the parameters and the root, but not on `in_place` or on where a rank's
 * blocks lie.
 *
 * Datatypes do not appear here. Every size and offset counts packed bytes, and the code that runs a
 * schedule maps them to the program's memory. */
#ifndef CHOIR_SCHEDULE_PROBLEM_H
#define CHOIR_SCHEDULE_PROBLEM_H

#include "collective/collective.h"
#include "topology/cache_tree.h"
#include "topology/layout.h"
#include "topology/loggp.h"
#include "topology/neighbourhood.h"

#include <stddef.h>

/* Whether a reduction's result depends on the algorithm that computes it. */
enum arithmetic {
    /* The order of combining may change the result: floating-point sums and products, and a
     * program's own operation. */
    ARITHMETIC_ROUNDING,
    /* All of choir's algorithms give the same result, but the host may treat NaNs or overflow in
     * its own way. */
    ARITHMETIC_EXACT,
    /* All algorithms give the same result, the host's included. */
    ARITHMETIC_INTEGER,
    ARITHMETICS
};

/* The facts about a call that are equal on all ranks. The choice of an algorithm may rest only on
 * these, so that all ranks choose alike without a message. */
struct shape {
    enum collective collective;
    const struct layout *layout; /* the number of ranks, and their nodes and switches */
    /* The size of the call: the whole input of a bcast or a reduction, one block of an allgather,
     * gather, scatter or alltoall, or the mean block (rounded up) of an allgatherv. It is 0 where
     * collective_hides_sizes(). */
    size_t bytes;
    /* The bytes of one element of a reduction, and 1 in other calls. Data may be cut only at
     * multiples of this. */
    size_t element;
    bool commutative; /* false only for a reduction whose operation is not commutative */
    /* The call is a floating-point sum that must be rounded only once: either its communicator is
     * set to give exact sums, or its elements have 16 bits. So all inputs of an element must meet
     * in one fold step, or be widened into exact partial sums, which are fixed-point numbers long
     * enough to hold any sum. */
    bool rounds_once;
    /* The operation is MPI_SUM on integers or floats of 32 or 64 bits, which some switches add. */
    bool adds_words;
    bool swaps; /* the call is an alltoall with MPI_IN_PLACE, which all ranks must pass */
    /* The communicator's ranks on this node, its team, have room in the node's shared memory.
     * Unlike the other fields, this may differ between nodes. */
    bool shared;
    /* A schedule may call the host's allreduce: the call is blocking, threads do not call MPI at
     * once, and the node leaders can have a communicator of their own. */
    bool may_offload;
    /* The user has set a time limit, which choir could not enforce inside a call of the host's. */
    bool has_time_limit;
    /* If `rounds_once`: the bytes of one element's exact partial sum, and of each of the integer
     * words that it is made of. */
    unsigned short partial_bytes, partial_word;
    enum arithmetic arithmetic; /* only for a reduction */
    const struct loggp *loggp;  /* the measured network, or NULL for reference_loggp */
    /* Only for a neighbourhood collective: the largest `degree` and `repeats` of any rank's `struct
     * neighbourhood`. */
    int degree, repeats;
    /* Only for a neighbourhood collective: the call is persistent, so an algorithm can keep what it
     * has learnt in the first run. */
    bool persists;
};

static inline const struct loggp *shape_loggp(const struct shape *shape)
{
    return shape->loggp ? shape->loggp : &reference_loggp;
}

/* The tunable parameters of an algorithm. A value of 0 lets the algorithm choose. */
struct parameters {
    size_t segment; /* the bytes that a pipelined algorithm passes on at a time */
    int radix;      /* the fan-out of a tree, or of a round of exchanges */
};

static inline bool parameters_equal(struct parameters a, struct parameters b)
{
    return a.segment == b.segment && a.radix == b.radix;
}

/* A range of bytes in a buffer, usually the data for or from one peer in a call with a list of
 * counts. Such blocks lie in any order, their offsets may be negative, and the gaps between them
 * must not be touched. */
struct block {
    ptrdiff_t offset;
    size_t bytes;
};

/* One rank's view of a call.
 *
 * A bcast has only an output buffer. A gather's or reduce's output and a scatter's input exist at
 * the root only, and an exscan's output must stay untouched on rank 0.
 *
 * A builder sees MPI_IN_PLACE in one of these forms:
 * - In an allreduce, reduce, scan or exscan, and in an alltoall whose algorithm has the flag
 *   SWAPS_IN_PLACE, `in_place` is set, and the input is the output buffer.
 * - In a gather, allgather or scatter, the rank's own block has the same address in both buffers.
 *   Copy it as usual: the copy is skipped when the schedule runs.
 * - In a reduce-scatter, `overwrites_input` is set.
 * - The other calls get separate buffers. */
struct problem {
    struct shape shape;
    struct parameters parameters;
    int rank;
    int root;
    bool in_place;
    bool overwrites_input; /* a reduce-scatter in place: its output is the start of its input */
    /* The rank passes its output on to the rest of its node as it arrives, so it gains from
     * messages that arrive one after another. */
    bool is_forwarded;
    /* The buffers' blocks, indexed by rank. A list is NULL if the buffer is one block, or blocks of
     * equal size in rank order.
     *
     * There is an input list at the root of a scatterv, in an alltoallv or alltoallw, and in a
     * reduce_scatter, whose blocks are in rank order without gaps. There is an output list at the
     * root of a gatherv, and in an allgatherv, alltoallv or alltoallw. */
    const struct block *input_blocks;
    const struct block *output_blocks;
    size_t own_bytes; /* the size of this rank's block in a gatherv, scatterv or allgatherv */
    /* If not 0, the size of each of the output's equal blocks, which is more than the shape.bytes
     * that this rank sends. It is set only in a gather or alltoall whose algorithm has the flag
     * TAKES_SHORTER, and in a neighbourhood collective. */
    size_t room;
    /* The tree along which this node's ranks reduce. It is NULL on a node of few ranks. */
    const struct cache_tree *tree;
    /* This rank's edges in a neighbourhood collective. The lists above are then indexed by an
     * edge's `block`, and not by rank. Without a list, each input block has `own_bytes` bytes and
     * each output block has `room`. */
    const struct neighbourhood *neighbourhood;
    size_t part_bytes; /* if not 0, replaces PART_BYTES; the verifier uses it for small parts */
};

#endif
