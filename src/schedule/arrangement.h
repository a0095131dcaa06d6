/* Finds the bytes that one part of a call covers in a buffer with a block for each rank. A part
 * takes the same range of every block, and a STEP_ARRANGE packs or unpacks those ranges. */
#ifndef CHOIR_SCHEDULE_ARRANGEMENT_H
#define CHOIR_SCHEDULE_ARRANGEMENT_H

#include "schedule/schedule.h"

/* Returns the bytes of `block` that lie in `range`, which counts from the block's start. The result
 * is shorter, or empty, if the block ends early. */
static inline struct block block_range(struct block block, struct block range)
{
    size_t start = smaller((size_t)range.offset, block.bytes);
    return (struct block){block.offset + (ptrdiff_t)start,
                          smaller(range.bytes, block.bytes - start)};
}

/* Returns the block of `rank` in a buffer that has one for each rank. Equal blocks follow from the
 * shape, so any rank may ask for them, even one that does not have the buffer. In a reduce-scatter,
 * shape.bytes is the size of all blocks together. */
static inline struct block problem_block(const struct problem *problem, enum buffer buffer,
                                         int rank)
{
    const struct block *list =
        buffer == BUFFER_INPUT ? problem->input_blocks : problem->output_blocks;
    if (list)
        return list[rank];
    size_t bytes = buffer == BUFFER_OUTPUT && problem->room ? problem->room : problem->shape.bytes;
    if (collective_reduces(problem->shape.collective))
        bytes /= (size_t)problem->shape.layout->ranks;
    return (struct block){(ptrdiff_t)((size_t)rank * bytes), bytes};
}

/* Gets one contiguous range of the call's buffer, `blocks`, and its offset in the packed copy.
 * Returns false to stop the visit. */
typedef bool arrangement_visitor(void *context, struct block blocks, size_t packed_at);

/* Calls `visit` for each contiguous range that the STEP_ARRANGE `record` copies. Returns false as
 * soon as `visit` does. */
bool arrangement_visit(const struct problem *problem, const struct step_record *record,
                       arrangement_visitor *visit, void *context);

#endif
