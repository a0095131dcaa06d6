/* What a waiting rank does for its caches. A copy between cores spends most of its time on moving
 * lines, and three of those moves can be made before anybody needs them:
 *
 * - A reader takes lines from another core's first-level cache at half the rate of its second (on
 *   Ice Lake). So a writer sweeps its last post out of the first, by reading something else.
 * - The output must be in this core's cache before it can be written.
 * - So must the chunk of the next post, which its last readers still hold.
 *
 * All are hints, done a few lines at a time and only in turns that would otherwise be idle. */
#ifndef CHOIR_SHM_PREFETCH_H
#define CHOIR_SHM_PREFETCH_H

#include "base/arithmetic.h"

/* Lines to claim for writing. They are never read, so they may have been freed. */
struct line_range {
    const char *start;
    size_t bytes;
};

/* Zeroed, there are none. */
struct idle_prefetch {
    size_t eviction_left;
    struct line_range output, cell;
};

/* `next` is where the following post will probably go. */
void prefetch_after_post(struct idle_prefetch *prefetch, size_t bytes, struct line_range next);

void idle_prefetch_some(struct idle_prefetch *prefetch);

static inline void idle_prefetch(struct idle_prefetch *prefetch)
{
    if (prefetch->eviction_left | prefetch->output.bytes | prefetch->cell.bytes)
        idle_prefetch_some(prefetch);
}

static inline void prefetch_before_output(struct idle_prefetch *prefetch, const char *output,
                                          size_t bytes)
{
    enum {
        MOST_CLAIMED = 256 * KIB /* more might push the first lines out again */
    };
    prefetch->output = (struct line_range){output, smaller(bytes, MOST_CLAIMED)};
}

static inline void prefetch_after_output(struct idle_prefetch *prefetch)
{
    prefetch->output.bytes = 0;
}

#endif
