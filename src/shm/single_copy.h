/* Single copy: a writer posts only the address of a long block, and its readers copy the block out
 * of the writer's own memory (fetch.h). Such a single-copy post takes the position of the block's
 * first fragment, and the positions of the other fragments stay unused.
 *
 * The writer must wait for its readers, and must fetch its cache lines back when it next fills the
 * buffer. So reading a buffer in place is not always faster than two copies through a cell, even if
 * the buffer lies in shared memory. copying.h measures which is better. */
#ifndef CHOIR_SHM_SINGLE_COPY_H
#define CHOIR_SHM_SINGLE_COPY_H

#include "shm/path.h"

/* Returns whether this rank sends its long blocks by single copy in the running call. */
static inline bool single_copy_is_chosen(const struct team *team)
{
    return team->copying.method == BY_SINGLE_COPY;
}

/* Prepares a reader whose longest block has `longest` bytes. Output that is not contiguous goes
 * through the team's tile. That is allocated now, whichever method the writer uses, so that a
 * repeated call allocates nothing. */
static inline void single_copy_prepare(const struct shm_call *call, size_t longest)
{
    if (longest >= SHORTEST_SINGLE_COPY && call->output.map)
        team_tile(call->team);
}

/* Posts the address of `block`. Call it only if single_copy_is_chosen(). Returns false if the slot
 * is not free yet. */
bool single_copy_post(struct team *team, uint64_t position, const char *block, size_t bytes,
                      int readers);

/* Returns whether `writer`'s post at `position` has arrived and is a single-copy post. */
ALWAYS_INLINE bool single_copy_is_posted(struct team *team, int writer, uint64_t position)
{
    const struct slot *slot = team_find(team, writer, position, false);
    return slot && (uint32_t)slot->label == SINGLE_COPY_LENGTH;
}

/* Copies some more of a single-copy post to `block` of the output. Returns PROGRESS_DONE once all
 * of it is there. A rank must finish one such post before it starts on another. */
enum progress single_copy_read(struct shm_call *call, int writer, uint64_t position,
                               struct block block);

#endif
