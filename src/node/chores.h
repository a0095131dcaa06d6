/* What a waiting rank does for its caches. A copy between cores spends most of its time on moving
 * lines, and three of those moves can be made before anybody needs them:
 *
 * - A reader takes lines from another core's first-level cache at half the rate of its second (on
 *   Ice Lake). So a writer sweeps its last post out of the first, by reading something else.
 * - The output must be in this core's cache before it can be written.
 * - So must the chunk of the next post, which its last readers still hold.
 *
 * All are hints, done a few lines at a time and only in turns that would otherwise be idle. */
#ifndef CHOIR_NODE_CHORES_H
#define CHOIR_NODE_CHORES_H

#include "base/arithmetic.h"

/* Lines to claim for writing. They are never read, so they may have been freed. */
struct stretch {
    const char *start;
    size_t bytes;
};

/* Zeroed, there are none. */
struct chores {
    size_t unswept;
    struct stretch output, chunk;
};

/* `next` is where the following post will probably go. */
void chores_after_post(struct chores *chores, size_t bytes, struct stretch next);

void chores_do_some(struct chores *chores);

static inline void chores_do(struct chores *chores)
{
    if (chores->unswept | chores->output.bytes | chores->chunk.bytes)
        chores_do_some(chores);
}

static inline void chores_before_output(struct chores *chores, const char *output, size_t bytes)
{
    enum {
        MOST_CLAIMED = 256 * KIB /* more might push the first lines out again */
    };
    chores->output = (struct stretch){output, smaller(bytes, MOST_CLAIMED)};
}

static inline void chores_after_output(struct chores *chores)
{
    chores->output.bytes = 0;
}

#endif
