/* The builders that table.c names. schedule/schedule.h says what a builder is, and the head of each
 * builder's file gives its algorithm, cost and preconditions.
 *
 * Those costs use the usual model, in which a message of n bytes takes alpha + n beta. p is the
 * number of ranks that the builder sees, which for a COMPOSED algorithm is usually the number of
 * nodes. k is the radix, and lg is the logarithm to base 2. */
#ifndef CHOIR_ALGORITHMS_BUILDERS_H
#define CHOIR_ALGORITHMS_BUILDERS_H

#include "schedule/schedule.h"

/* Broadcast. */
void bcast_binomial(struct schedule *s);
void bcast_pipelined_binomial(struct schedule *s);
void bcast_chain(struct schedule *s);
void bcast_double_tree(struct schedule *s);
void bcast_scatter_ring(struct schedule *s);
void bcast_rectangle(struct schedule *s);
void bcast_arrival_chain(struct schedule *s);

/* Allgather. */
void allgather_bruck(struct schedule *s);
void allgather_recursive_doubling(struct schedule *s);
void allgather_circulant(struct schedule *s);
void allgather_ring(struct schedule *s);
void allgather_by_switch(struct schedule *s);
void allgather_rectangle_ring(struct schedule *s);

/* Allreduce. */
void allreduce_binomial(struct schedule *s);
void allreduce_tree(struct schedule *s);
void allreduce_pipelined_tree(struct schedule *s);
void allreduce_double_tree(struct schedule *s);
void allreduce_recursive_doubling(struct schedule *s);
void allreduce_rabenseifner(struct schedule *s);
void allreduce_circulant(struct schedule *s);
void allreduce_ring(struct schedule *s);
void allreduce_swing(struct schedule *s);
void allreduce_by_switch(struct schedule *s);
void allreduce_rectangle(struct schedule *s);
void allreduce_rectangle_ring(struct schedule *s);
void allreduce_offload(struct schedule *s);

/* The other collectives. A rooted builder serves both a gather and a scatter. */
void barrier_dissemination(struct schedule *s);
void allgatherv_ring(struct schedule *s);
void rooted_binomial(struct schedule *s);
void rooted_linear(struct schedule *s);
void rooted_binomial_with_counts(struct schedule *s);
void alltoall_bruck(struct schedule *s);
void alltoall_pairwise(struct schedule *s);
void alltoall_smp(struct schedule *s);
void alltoall_bruck_with_counts(struct schedule *s);
void reduction_direct(struct schedule *s);
void reduction_partial_sums(struct schedule *s);
void reduce_binomial(struct schedule *s);
void reduce_pipelined_binomial(struct schedule *s);
void reduce_chain(struct schedule *s);
void reduce_double_tree(struct schedule *s);
void reduce_rabenseifner(struct schedule *s);
void reduce_scatter_circulant(struct schedule *s);
void reduce_scatter_ring(struct schedule *s);
void reduce_scatter_pairwise(struct schedule *s);
void scan_chain(struct schedule *s);
void scan_recursive_doubling(struct schedule *s);

/* Sparse exchanges. */
void neighbor_linear(struct schedule *s);
void sparse_smp(struct schedule *s);

#endif
