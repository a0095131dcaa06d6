/* Folds all ranks' inputs into the output, around the caches if the call streams. */
#include "shm/reduce.h"

/* The reduction kernels write through the caches. So streamed output is folded into the team's tile
 * first, and copied from there with non-temporal stores. */
static void fold_and_stream(struct shm_call *call, char *to, struct block own, char *tile)
{
    struct team *team = call->team;
    size_t stride = whole_elements(call, TILE_BYTES);
    for (size_t at = 0; at < own.bytes; at += stride) {
        size_t length = smaller(stride, own.bytes - at);
        fold_inputs(call, cursor_flat(tile), (struct block){own.offset + (ptrdiff_t)at, length});
        kernel_stream(to + at, tile, length, call->next_input ? call->next_input + at : NULL);
        for (int rank = 0; rank < team->size; rank++)
            team->inputs[rank] = (const char *)team->inputs[rank] + length;
    }
}

void fold_to_output(struct shm_call *call, ptrdiff_t offset, struct block own)
{
    /* In place, the output's lines have just been read, and streaming would save nothing. */
    bool streams = call->team->streams && call->reduction->kernel && !call->output.map &&
                   !cursor_equal(call->input, call->output);
    if (streams && team_tile(call->team))
        fold_and_stream(call, output_at(call, offset).base, own, call->team->tile);
    else
        fold_inputs(call, output_at(call, offset), own);
}
