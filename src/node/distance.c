#include "node/distance.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "reduce/kernels.h"

#include <stdatomic.h>
#include <string.h>

enum {
    SAMPLE = SHORTEST_STREAM,
    BYTES_BETWEEN_TRIALS = 512 * SAMPLE,
    TRIALS_TO_CHANGE = 3
};

/* Streaming makes the readers fetch from memory, so it must win clearly here. */
static const double clear_win = 2.0;

static void run_trial(struct distance *distance, char *to, const char *from)
{
    /* Both copies should find their source in cache, and no earlier stores waiting. */
    for (size_t at = 0; at < 2 * (size_t)SAMPLE; at += 64)
        (void)*(const volatile char *)(from + at);
    atomic_thread_fence(memory_order_seq_cst);
    double start = clock_seconds();
    memcpy(to, from, SAMPLE);
    atomic_thread_fence(memory_order_seq_cst);
    double middle = clock_seconds();
    kernel_stream(to + SAMPLE, from + SAMPLE, SAMPLE, NULL);
    atomic_thread_fence(memory_order_seq_cst);
    bool far = middle - start > clear_win * (clock_seconds() - middle);

    distance->contrary = far == distance->far ? 0 : distance->contrary + 1;
    if (distance->contrary == TRIALS_TO_CHANGE)
        *distance = (struct distance){.far = far};
    distance->bytes_until_trial = distance->contrary ? 0 : BYTES_BETWEEN_TRIALS;
}

void distance_copy(struct distance *distance, char *to, const char *from, size_t bytes)
{
    size_t done = 0;
    distance->bytes_until_trial -= smaller(bytes, distance->bytes_until_trial);
    if (!distance->bytes_until_trial && bytes >= 2 * (size_t)SAMPLE) {
        run_trial(distance, to, from);
        done = 2 * (size_t)SAMPLE;
    }
    if (distance->far)
        kernel_stream(to + done, from + done, bytes - done, NULL);
    else
        memcpy(to + done, from + done, bytes - done);
}
