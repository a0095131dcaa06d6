#include "node/fold.h"

#include <stdlib.h>

enum {
    /* Each costs a fence. It is too much for the stack, which may be a user-level thread's. */
    STREAMED_TILE = 16384
};

/* The kernels write through the caches, so streamed output goes by way of a tile. */
static void fold_and_stream(struct direct *call, char *to, const char *own, size_t bytes,
                            char *tile)
{
    struct lane *lane = call->lane;
    size_t stride = whole_elements(call, STREAMED_TILE);
    for (size_t at = 0; at < bytes; at += stride) {
        size_t length = smaller(stride, bytes - at);
        fold_inputs(call, tile, own + at, length);
        kernel_stream(to + at, tile, length, call->ahead ? call->ahead + at : NULL);
        for (int rank = 0; rank < lane->size; rank++)
            lane->inputs[rank] = (const char *)lane->inputs[rank] + length;
    }
}

void fold_to_output(struct direct *call, char *to, const char *own, size_t bytes)
{
    /* In place, the output's lines have just been read, and streaming would save nothing. */
    bool streams = call->lane->streams && call->input != call->output &&
                   call->reduction->element <= STREAMED_TILE;
    char *tile = streams ? aligned_alloc(64, STREAMED_TILE) : NULL;
    if (!tile) {
        fold_inputs(call, to, own, bytes);
        return;
    }
    fold_and_stream(call, to, own, bytes, tile);
    free(tile);
}
