/* Windows of a call's blocks: how a call with a block for each rank is cut into parts. */
#ifndef CHOIR_SCHEDULE_ARRANGEMENT_H
#define CHOIR_SCHEDULE_ARRANGEMENT_H

#include "schedule/schedule.h"

/* What a block has of a window. */
static inline struct block block_range(struct block block, struct block range)
{
    size_t start = smaller((size_t)range.offset, block.bytes);
    return (struct block){block.offset + (ptrdiff_t)start,
                          smaller(range.bytes, block.bytes - start)};
}

/* A rank's block in a buffer that has one for each. Equal ones need not be this rank's to have. */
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

/* `blocks` are adjacent in the call's buffer, and lie so far into the packed span. */
typedef bool arrangement_visitor(void *context, struct block blocks, size_t packed_at);

/* Visits what a STEP_ARRANGE copies. False as soon as the visitor is. */
bool arrangement_visit(const struct problem *problem, const struct step_record *record,
                       arrangement_visitor *visit, void *context);

#endif
