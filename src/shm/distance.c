#include "shm/distance.h"

#include "base/arithmetic.h"
#include "base/clock.h"

#include <stdatomic.h>

enum {
    SAMPLE = SHORTEST_STREAM,
    TILE = 2 * SAMPLE,
    BYTES_BETWEEN_TRIALS = 512 * SAMPLE,
    TRIALS_TO_CHANGE = 3
};

/* Streaming makes the readers fetch from memory, so it must win clearly to begin. It goes on while
 * it wins at all: between far cores the trials scatter on both sides of the first ratio. */
static const double win_to_begin = 2.0, win_to_go_on = 1.2;

static void run_trial(struct distance *distance, char *to, const char *from)
{
    /* Neither copy should find earlier stores waiting. */
    atomic_thread_fence(memory_order_seq_cst);
    double start = clock_seconds();
    copy_bytes(to, from, SAMPLE);
    atomic_thread_fence(memory_order_seq_cst);
    double middle = clock_seconds();
    kernel_stream(to + SAMPLE, from + SAMPLE, SAMPLE, NULL);
    atomic_thread_fence(memory_order_seq_cst);
    double needed = distance->far ? win_to_go_on : win_to_begin;
    bool far = middle - start > needed * (clock_seconds() - middle);

    distance->contrary = far == distance->far ? 0 : distance->contrary + 1;
    if (distance->contrary == TRIALS_TO_CHANGE)
        *distance = (struct distance){.far = far};
    distance->bytes_until_trial = distance->contrary ? 0 : BYTES_BETWEEN_TRIALS;
}

static void stream_scattered(char *to, struct cursor from, size_t bytes, char *tile)
{
    for (size_t done = 0; done < bytes; done += TILE) {
        struct rows row = {to + done, tile, 0, 0, smaller(TILE, bytes - done), 1, 0, 0, 0};
        cursor_pack(tile, cursor_at(from, (ptrdiff_t)done), row.bytes);
        kernel_copy_rows(&row, true);
    }
    kernel_fence();
}

void distance_copy(struct distance *distance, char *to, struct cursor from, size_t bytes)
{
    _Alignas(64) char tile[TILE];
    distance->bytes_until_trial -= smaller(bytes, distance->bytes_until_trial);
    if (!distance->bytes_until_trial && bytes >= TILE) {
        cursor_pack(tile, from, TILE);
        run_trial(distance, to, tile);
        to += TILE;
        from = cursor_at(from, TILE);
        bytes -= TILE;
    }
    if (!distance->far)
        cursor_pack(to, from, bytes);
    else if (from.map)
        stream_scattered(to, from, bytes, tile);
    else
        kernel_stream(to, from.base, bytes, NULL);
}
