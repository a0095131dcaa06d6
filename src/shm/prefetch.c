#include "shm/prefetch.h"

#include "base/compiler.h"

enum {
    FIRST_LEVEL_CACHE = 48 * KIB,
    /* A shorter post has been read before a sweep gets to it. */
    SHORTEST_SWEPT = 8192,
    SWEPT_IN_A_TURN = 64 * CACHE_LINE,
    CLAIMED_IN_A_TURN = 16 * CACHE_LINE
};

/* Not all zero, or its pages might be one and the same. */
static const char broom[FIRST_LEVEL_CACHE] = {1};

void prefetch_after_post(struct idle_prefetch *prefetch, size_t bytes, struct stretch next)
{
    prefetch->unswept = bytes >= SHORTEST_SWEPT ? sizeof broom : 0;
    prefetch->cell = next;
}

static void sweep(struct idle_prefetch *prefetch)
{
    prefetch->unswept -= SWEPT_IN_A_TURN;
#pragma GCC unroll 16
    for (size_t at = 0; at < SWEPT_IN_A_TURN; at += CACHE_LINE)
        (void)*(const volatile char *)&broom[prefetch->unswept + at];
}

static void claim(struct stretch *stretch)
{
    size_t bytes = smaller(stretch->bytes, CLAIMED_IN_A_TURN);
    for (size_t at = 0; at < bytes; at += CACHE_LINE)
        prefetch_to_write(stretch->start + at);
    *stretch = (struct stretch){stretch->start + bytes, stretch->bytes - bytes};
}

void idle_prefetch_some(struct idle_prefetch *prefetch)
{
    if (prefetch->unswept)
        sweep(prefetch);
    else
        claim(prefetch->output.bytes ? &prefetch->output : &prefetch->cell);
}
