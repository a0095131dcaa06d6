/* The inside of compose.h: a composition for each family of collectives, and the helpers that they
 * share. A composition builds one part of a call from the node's stages and the algorithm.
 *
 * In these files `across` is the problem that the algorithm solves across the network, among the
 * leaders. A lane is a set of leaders: the ranks that have the same local rank on their nodes. A
 * long allreduce uses several lanes, a scan uses the last rank of each node, and the other calls
 * use lane 0. */
#ifndef CHOIR_HIERARCHY_COMPOSITION_H
#define CHOIR_HIERARCHY_COMPOSITION_H

#include "hierarchy/compose.h"
#include "hierarchy/node_stage.h"

struct composition {
    struct schedule *s;
    builder *build;             /* the algorithm */
    unsigned flags;             /* its flags in the table */
    bool by_node;               /* if false, every rank counts as a node, in rank order */
    bool keeps_order;           /* the leaders are in rank order, and not in level order */
    int local_rank, local_size; /* on this node; 0 and 1 unless `by_node` */
    struct block range;         /* the bytes of each block that this part covers */
};

struct composition composition_open(struct schedule *s, builder *build, unsigned flags);

/* Sets c->range to this part's range of a block of `bytes`, and tells the schedule where the next
 * part begins. The part holds `times` times as many bytes as that range, for example one range for
 * each rank, and that total is about PART_BYTES at most. */
void composition_cut_part(struct composition *c, size_t bytes, size_t times);

/* Returns this part's range of `whole`, which is a single block. */
struct span composition_part(const struct composition *c, struct span whole);

/* Returns the local rank of this node's leader: the call's root on the root's node, and `usual`
 * elsewhere. */
int composition_leader(const struct composition *c, int usual);

/* Returns the problem that this node's leader solves among the leaders. The caller adds lists of
 * blocks where the collective needs them. */
struct problem composition_leader_problem(const struct composition *c, enum collective collective,
                                          size_t bytes);

/* Adds the algorithm's steps for `across`, on the buffers of `frame`. The leaders are the ranks
 * with the local rank `lane`, which counts back from the end of each node if it is negative. On the
 * root's node the leader is the root. Returns the first step added, for schedule_join_since(). */
step composition_run_algorithm(const struct composition *c, const struct problem *across, int lane,
                               struct frame frame);

/* Broadcasts on the node what its leader, local rank 0, receives of `data`. Where the algorithm
 * allows it, each segment is broadcast as it arrives; otherwise all of `data` is broadcast at the
 * end. `held` is the range of `data` that the node has already. The leader passes the algorithm's
 * first step as `first`, and the other ranks pass AT_START. Returns the last step. */
step composition_forward(const struct composition *c, const struct problem *across, step first,
                         struct span data, struct span held, step after);

/* Each of these builds one part of a call of its family. */
void compose_barrier(struct composition *c);
void compose_bcast(struct composition *c);
void compose_allreduce(struct composition *c);
void compose_reduce(struct composition *c);
void compose_scan(struct composition *c);
void compose_allgather(struct composition *c);
void compose_rooted(struct composition *c);
void compose_reduce_scatter(struct composition *c);

/* Adds a hierarchical allreduce of `from` into `to`, which may be the same span. */
void composition_allreduce(const struct composition *c, struct span from, struct span to);

#endif
