/* A call's buffers as lists of blocks, so that one builder serves a collective with and without a
 * list of counts. */
#ifndef CHOIR_PATTERNS_VIEWS_H
#define CHOIR_PATTERNS_VIEWS_H

#include "patterns/blocks.h"

/* The buffer that has a block for each rank. */
struct blocks view_by_rank(const struct schedule *s, enum buffer buffer);

/* The buffer that is only this rank's block in a gather, allgather, scatter or reduce-scatter. */
struct span view_own(const struct schedule *s, enum buffer buffer);

/* Copies an allgather's input to its block of the output. */
step place_own_block(struct schedule *s);

/* The blocks of this rank's node, where they lie in the buffer. */
struct blocks view_of_node(struct schedule *s, enum buffer buffer);

#endif
