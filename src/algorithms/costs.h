/* Each algorithm's time in closed form, from a common start to the last rank's end. A test holds
 * these against SimGrid (tests/sim/check-formulas). */
#ifndef CHOIR_ALGORITHMS_COSTS_H
#define CHOIR_ALGORITHMS_COSTS_H

#include "schedule/problem.h"

/* The call as a builder sees it, and the network between its ranks. Times are seconds. */
struct terms {
    enum family family;
    int ranks;
    double bytes; /* as in a shape */
    int radix;
    double segment;
    double latency, near_latency, overhead;
    double eager_limit;  /* the most bytes that go without a handshake */
    double byte;         /* on a node's link, times the ranks that share it */
    double uplink_byte;  /* likewise on a leaf's uplink, if all its nodes send; or 0 */
    double reduced_byte; /* 0 unless the call reduces */
    int sharing;         /* ranks on a link */
    int leaf;            /* ranks under a switch */
    bool knows_switches;
    const struct box *box; /* NULL if there is none */
    int degree;            /* the most edges of a rank */
    bool persists;
    double widening; /* of an element into a partial sum */
};

/* Infinite where the schedule would outgrow its bounds. */
typedef double cost_formula(const struct terms *t);

cost_formula cost_dissemination, cost_binomial, cost_pipelined_binomial, cost_chain,
    cost_double_tree, cost_scatter_ring, cost_rectangle, cost_arrival_chain, cost_bruck,
    cost_circulant, cost_doubling, cost_ring, cost_by_switch, cost_rectangle_ring, cost_tree,
    cost_pipelined_tree, cost_rabenseifner, cost_swing, cost_direct, cost_partial_sums,
    cost_rooted_binomial, cost_binomial_with_counts, cost_straight, cost_alltoall_bruck,
    cost_bruck_with_counts, cost_alltoall_smp, cost_each_edge, cost_sparse_smp;

#endif
