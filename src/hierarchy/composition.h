/* What the compositions of each family share. */
#ifndef CHOIR_HIERARCHY_COMPOSITION_H
#define CHOIR_HIERARCHY_COMPOSITION_H

#include "hierarchy/compose.h"
#include "hierarchy/node_stage.h"

struct composition {
    struct schedule *s;
    builder *build;
    unsigned flags;
    bool by_node;     /* else every rank is a node, in rank order */
    bool keeps_order; /* nodes stand in rank order, not in level order */
    int local_rank, local_size;
    struct block range; /* of each block, for this part of the call */
};

struct composition composition_open(struct schedule *s, builder *build, unsigned flags);

/* Sets this part's window of a block of `bytes`, and where the next part begins. The part holds
 * the window so many times. */
void composition_cut_part(struct composition *c, size_t bytes, size_t times);

/* This part of a buffer that is one block. */
struct span composition_part(const struct composition *c, struct span whole);

/* The local rank that acts for this node: the root on its own, else `usual`. */
int composition_leader(const struct composition *c, int usual);

/* The problem of this node's leader, for the caller to give sizes. */
struct problem composition_leader_problem(const struct composition *c, enum collective collective,
                                          size_t bytes);

/* Builds the algorithm among the ranks with this rank's number on their nodes; `lane` counts from
 * the last if it is negative. On the root's node the root stands in. Returns the first step. */
step composition_run_algorithm(const struct composition *c, const struct problem *across, int lane,
                               struct frame frame);

/* Broadcasts on the node what its leader receives of `data`, piece by piece as it arrives, where
 * the algorithm allows that. The node has `held` already. The leader has built the algorithm from
 * `first` on, and the others pass AT_START. */
step composition_forward(const struct composition *c, const struct problem *across, step first,
                         struct span data, struct span held, step after);

void compose_barrier(struct composition *c);
void compose_bcast(struct composition *c);
void compose_allreduce(struct composition *c);
void compose_reduce(struct composition *c);
void compose_scan(struct composition *c);
void compose_allgather(struct composition *c);
void compose_rooted(struct composition *c);
void compose_reduce_scatter(struct composition *c);

/* An allreduce of `from` into `to`, which may be the same. */
void composition_allreduce(const struct composition *c, struct span from, struct span to);

#endif
