/* The direct calls that take one post from each rank, written out for a caller who can wait. At 100
 * ns a call, keeping a step function's state shows. These post and read exactly what the step
 * functions do, so ranks may differ in which of the two they run. */
#ifndef CHOIR_NODE_BRIEF_H
#define CHOIR_NODE_BRIEF_H

#include "node/pieces.h"

/* One turn of a wait loop. `turns` starts at 0. */
typedef void idler(unsigned *turns);

ALWAYS_INLINE bool brief_applies(const struct lane *lane, enum collective collective, size_t bytes)
{
    if (collective == BCAST || collective == ALLGATHER)
        return bytes <= SHORTEST_PIECE;
    return (collective == BARRIER || collective == ALLREDUCE || collective == REDUCE) &&
           !lane->tree && (size_t)(lane->size - 1) * bytes <= WHOLE_INPUTS_MOST;
}

ALWAYS_INLINE void brief_post(struct lane *lane, const char *from, size_t bytes, int readers,
                              idler *idle)
{
    for (unsigned turns = 0; !post_copy(lane, lane->next, from, bytes, readers);)
        idle(&turns);
}

/* NULL after a failure. */
ALWAYS_INLINE const char *brief_read(struct lane *lane, int writer, size_t bytes, idler *idle)
{
    const char *data;
    for (unsigned turns = 0;
         !(data = lane_peek(lane, writer, lane->next, bytes, false)) && !lane->error;) {
        chores_do(&lane->chores);
        idle(&turns);
    }
    return data;
}

ALWAYS_INLINE void brief_finish(struct lane *lane, idler *idle)
{
    lane_pass(lane, ++lane->next);
    chores_after_output(&lane->chores);
    for (unsigned turns = 0; lane->letters && !lane_settle_letters(lane) && !lane->error;)
        idle(&turns);
}

ALWAYS_INLINE void brief_broadcast(struct lane *lane, char *buffer, size_t bytes, int root,
                                   idler *idle)
{
    const char *data;
    if (lane->rank == root) {
        brief_post(lane, buffer, bytes, READERS_ALL, idle);
    } else {
        expect_output_at(lane, buffer, bytes);
        if ((data = brief_read(lane, root, bytes, idle)))
            copy_bytes(buffer, data, bytes);
    }
    brief_finish(lane, idle);
}

ALWAYS_INLINE void brief_share(struct lane *lane, const char *input, char *output, size_t bytes,
                               idler *idle)
{
    brief_post(lane, input, bytes, READERS_ALL, idle);
    char *own = output + (size_t)lane->rank * bytes;
    if (own != input)
        copy_bytes(own, input, bytes);
    for (int shift = 1; shift < lane->size; shift++) {
        int writer = rank_after(lane, shift);
        expect_output_at(lane, output + (size_t)writer * bytes, bytes);
        const char *data = brief_read(lane, writer, bytes, idle);
        if (!data)
            return;
        copy_bytes(output + (size_t)writer * bytes, data, bytes);
    }
    brief_finish(lane, idle);
}

/* `readers` is the root of a reduce, or READERS_ALL. A barrier has no reduction. */
ALWAYS_INLINE void brief_fold(struct lane *lane, struct reduction *reduction, const char *input,
                              char *output, size_t bytes, int readers, idler *idle)
{
    if (readers != lane->rank)
        brief_post(lane, input, bytes, readers, idle);
    if (readers == lane->rank || readers == READERS_ALL) {
        expect_output_at(lane, output, bytes);
        for (int rank = 0; rank < lane->size; rank++) {
            lane->inputs[rank] = rank == lane->rank ? input : brief_read(lane, rank, bytes, idle);
            if (UNLIKELY(lane->error))
                return;
        }
        if (reduction)
            reduction_fold(reduction, output, lane->inputs, (size_t)lane->size, bytes);
    }
    brief_finish(lane, idle);
}

#endif
