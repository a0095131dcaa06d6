/* Evicts and claims cache lines, a few in each idle turn. See prefetch.h. */
#include "shm/prefetch.h"

#include "base/compiler.h"

enum {
    FIRST_LEVEL_CACHE = 48 * KIB,
    /* A shorter post has been read before the eviction gets to it. */
    SHORTEST_EVICTED = 8192,
    EVICTED_IN_A_TURN = 64 * CACHE_LINE,
    CLAIMED_IN_A_TURN = 16 * CACHE_LINE
};

/* Reading this pushes everything else out of the first-level cache. It is not all zero, or its
 * pages might all map to the kernel's one zero page. */
static const char eviction_buffer[FIRST_LEVEL_CACHE] = {1};

void prefetch_after_post(struct idle_prefetch *prefetch, size_t bytes, struct line_range next)
{
    prefetch->eviction_left = bytes >= SHORTEST_EVICTED ? sizeof eviction_buffer : 0;
    prefetch->cell = next;
}

static void evict(struct idle_prefetch *prefetch)
{
    prefetch->eviction_left -= EVICTED_IN_A_TURN;
#pragma GCC unroll 16
    for (size_t at = 0; at < EVICTED_IN_A_TURN; at += CACHE_LINE)
        (void)*(const volatile char *)&eviction_buffer[prefetch->eviction_left + at];
}

static void claim(struct line_range *range)
{
    size_t bytes = smaller(range->bytes, CLAIMED_IN_A_TURN);
    for (size_t at = 0; at < bytes; at += CACHE_LINE)
        prefetch_to_write(range->start + at);
    *range = (struct line_range){range->start + bytes, range->bytes - bytes};
}

void idle_prefetch_some(struct idle_prefetch *prefetch)
{
    if (prefetch->eviction_left)
        evict(prefetch);
    else
        claim(prefetch->output.bytes ? &prefetch->output : &prefetch->cell);
}
