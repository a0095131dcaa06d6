/* Prefetching that a rank does while it waits. A copy between cores spends most of its time moving
 * cache lines, and three of those moves can be made before anybody needs them:
 *
 * - A reader takes lines from another core's first-level cache at half the rate of that core's
 *   second-level cache (on Ice Lake). So a writer evicts its last post from the first level, by
 *   reading something else.
 * - The output's lines must be in this core's cache before it can write them, so it claims them.
 * - It also claims the lines of the cell for its next post, which that cell's last readers still
 *   hold.
 *
 * All of this is only a hint. It is done a few lines at a time, and only in idle turns
 * (shm_idle()). A reader does not prefetch a writer's cell before copying it, which gains
 * nothing. */
#ifndef CHOIR_SHM_PREFETCH_H
#define CHOIR_SHM_PREFETCH_H

#include "base/arithmetic.h"

/* Cache lines to claim for writing. They are only prefetched, so the memory may have been freed. */
struct line_range {
    const char *start;
    size_t bytes;
};

/* The prefetching that remains to be done. A zeroed struct has none. */
struct idle_prefetch {
    /* How many bytes of the eviction buffer are still to be read. */
    size_t eviction_left;
    struct line_range output, cell;
};

/* Notes that this rank has written a post of `bytes` through the caches, and that its next post
 * will probably go to `next`. */
void prefetch_after_post(struct idle_prefetch *prefetch, size_t bytes, struct line_range next);

void idle_prefetch_some(struct idle_prefetch *prefetch);

/* Does a little of the remaining work, if there is any. */
static inline void idle_prefetch(struct idle_prefetch *prefetch)
{
    if (prefetch->eviction_left | prefetch->output.bytes | prefetch->cell.bytes)
        idle_prefetch_some(prefetch);
}

/* Notes the output that the running call is going to write. */
static inline void prefetch_before_output(struct idle_prefetch *prefetch, const char *output,
                                          size_t bytes)
{
    enum {
        MOST_CLAIMED = 256 * KIB /* more might push the first lines out again */
    };
    prefetch->output = (struct line_range){output, smaller(bytes, MOST_CLAIMED)};
}

/* Forgets the output, once the call has written it. */
static inline void prefetch_after_output(struct idle_prefetch *prefetch)
{
    prefetch->output.bytes = 0;
}

#endif
