/* Cost formulas: each algorithm's predicted time in closed form. select/predict.c evaluates them to
 * choose an algorithm and its parameters.
 *
 * A formula returns the seconds from a start common to all ranks until the last rank has finished.
 * It models only what the builder does: the caller adds the stages on the nodes, multiplies by the
 * number of parts, and tries the radices and segment sizes. Every rank evaluates the formulas for
 * itself and all must choose alike, so a formula must give the same bits on every machine. It may
 * not call log() or pow(), for example.
 *
 * The head of costs.c says how to write one. tests/sim/check-formulas compares each formula with
 * the time that its schedule takes in SimGrid. */
#ifndef CHOIR_ALGORITHMS_COSTS_H
#define CHOIR_ALGORITHMS_COSTS_H

#include "schedule/problem.h"

/* The inputs of a formula: the call as its builder sees it, and the network between its ranks.
 * Times are in seconds. */
struct cost_terms {
    enum family family;
    int ranks; /* for a COMPOSED algorithm, the leaders */
    /* As `bytes` in `struct shape`, but for one part of the call, and with a node's blocks counted
     * as one where leaders act for it. Where the sizes are hidden, it is the block size that
     * select/predict.c assumes. */
    double bytes;
    int radix;
    double segment; /* in bytes */
    /* As in `struct loggp`: the latency between distant nodes and between neighbouring ones, and
     * the CPU time that a message takes at each end. */
    double latency, near_latency, overhead;
    double eager_limit; /* the most bytes that the host sends without a handshake */
    /* The time for a byte on a node's link, while all `ranks_per_link` ranks send as much. */
    double byte_time;
    /* The time for a byte on a leaf switch's uplink, while all `ranks_per_leaf` ranks send as much
     * through it. It is 0 if all ranks are under one leaf switch. */
    double uplink_byte_time;
    double reduce_byte_time; /* the time to reduce a byte; 0 unless the call reduces */
    int ranks_per_link;      /* the ranks that share a node's link */
    int ranks_per_leaf;      /* the ranks under one leaf switch */
    bool knows_switches;     /* the layout says which nodes share a leaf switch */
    const struct box *box;   /* the nodes' box in a mesh or torus, or NULL */
    int degree;              /* the most peers or edges that a rank has */
    bool persists;           /* as in `struct shape` */
    double widening;         /* the size of an exact partial sum over that of an element */
};

/* Returns the predicted time. A formula returns INFINITY to rule its algorithm out, for example
 * where the schedule would need too much memory. */
typedef double cost_formula(const struct cost_terms *t);

cost_formula cost_dissemination, cost_binomial, cost_pipelined_binomial, cost_chain,
    cost_double_tree, cost_scatter_ring, cost_rectangle, cost_arrival_chain, cost_bruck,
    cost_circulant, cost_doubling, cost_ring, cost_by_switch, cost_rectangle_ring, cost_tree,
    cost_pipelined_tree, cost_rabenseifner, cost_swing, cost_direct, cost_partial_sums,
    cost_rooted_binomial, cost_binomial_with_counts, cost_straight, cost_alltoall_bruck,
    cost_bruck_with_counts, cost_alltoall_smp, cost_each_edge, cost_sparse_smp;

#endif
