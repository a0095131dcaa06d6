/* Single copy: a writer posts only the address of a long block, and its readers copy the block out
 * of the writer's own memory (fetch.h). Such an offer stands at the position of the block's first
 * piece, and the positions of the other pieces stay empty. */
#ifndef CHOIR_SHM_SINGLE_COPY_H
#define CHOIR_SHM_SINGLE_COPY_H

#include "shm/path.h"

static inline bool single_copy_is_chosen(const struct team *team)
{
    return team->copying.method == BY_SINGLE_COPY;
}

/* Scattered output needs a tile. It is taken now, so that a repeated call allocates nothing. */
static inline void single_copy_prepare(const struct shm_call *call, size_t longest)
{
    if (longest >= SHORTEST_SINGLE_COPY && call->output.map)
        team_tile(call->team);
}

/* Where single copy is chosen. False if there is no slot yet. */
bool single_copy_post(struct team *team, uint64_t position, const char *block, size_t bytes,
                      int readers);

/* Whether the writer's post at that position has come, and is an offer. */
ALWAYS_INLINE bool single_copy_is_posted(struct team *team, int writer, uint64_t position)
{
    const struct slot *slot = team_find(team, writer, position, false);
    return slot && (uint32_t)slot->label == SINGLE_COPY_LENGTH;
}

/* Copies some more of an offered block to that part of the output. PROGRESS_DONE once it is whole.
 */
enum progress single_copy_read(struct shm_call *call, int writer, uint64_t position,
                               struct block block);

#endif
