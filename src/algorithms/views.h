/* A call's buffers as lists of blocks, so that one builder serves a collective with and without a
 * list of counts; and those blocks rearranged node by node. */
#ifndef CHOIR_ALGORITHMS_VIEWS_H
#define CHOIR_ALGORITHMS_VIEWS_H

#include "algorithms/blocks.h"

/* The buffer that has a block for each rank. */
struct blocks view_by_rank(const struct schedule *s, enum buffer buffer);

/* The buffer that is only this rank's block in a gather, allgather, scatter or reduce-scatter. */
struct span view_own(const struct schedule *s, enum buffer buffer);

/* Copies an allgather's input to its block of the output. */
step place_own_block(struct schedule *s);

/* Whether the blocks lie without gaps in the order of group_seats(). */
bool view_is_seated(const struct schedule *s, struct blocks by_rank);

/* Blocks of the same sizes without gaps in the order of group_seats(), in fresh scratch space. */
struct blocks view_seated_scratch(struct schedule *s, struct blocks by_rank);

/* Of such blocks, those of this rank's node; and each node's as one block. */
struct blocks view_of_node(struct schedule *s, struct blocks seated);
struct blocks view_by_node(struct schedule *s, struct blocks seated);

/* Copy each rank's block to its seat, and back. Blocks that are empty in `seated` stay out. */
step view_seat(struct schedule *s, struct blocks by_rank, struct blocks seated, step after);
step view_unseat(struct schedule *s, struct blocks seated, struct blocks by_rank, step after);

#endif
