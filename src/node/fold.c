#include "node/fold.h"

enum {
    STREAMED_TILE = 16384 /* each costs a fence */
};

/* The kernels write through the caches, so streamed output goes by way of a tile. */
__attribute__((noinline)) static void fold_and_stream(struct direct *call, char *to,
                                                      const char *own, size_t bytes)
{
    struct lane *lane = call->lane;
    _Alignas(64) char tile[STREAMED_TILE];
    size_t stride = whole_elements(call, sizeof tile);
    for (size_t at = 0; at < bytes; at += stride) {
        size_t length = smaller(stride, bytes - at);
        fold_inputs(call, tile, own + at, length);
        kernel_stream(to + at, tile, length, call->ahead ? call->ahead + at : NULL);
        for (int rank = 0; rank < lane->size; rank++)
            lane->inputs[rank] = (const char *)lane->inputs[rank] + length;
    }
}

/* In place, the output's lines have just been read, and streaming would save nothing. */
void fold_to_output(struct direct *call, char *to, const char *own, size_t bytes)
{
    if (call->streams && call->input != call->output && call->reduction->element <= STREAMED_TILE)
        fold_and_stream(call, to, own, bytes);
    else
        fold_inputs(call, to, own, bytes);
}
