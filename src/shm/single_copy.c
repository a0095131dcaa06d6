/* Writes and reads single-copy posts. See single_copy.h. */
#include "shm/single_copy.h"

#include "shm/algorithms.h"
#include "shm/fetch.h"

enum {
    /* The most bytes that one step fetches. */
    LONGEST_READ = 16 * LARGE_CELL
};

bool single_copy_post(struct team *team, uint64_t position, const char *block, size_t bytes,
                      int readers)
{
    struct post post = team_reserve(team, position, 0, readers);
    if (!post.data)
        return false;
    team->single_copy_slots |= UINT32_C(1) << team_slot(position, false);
    team_lend_private(team, position, readers, block);
    struct slot *slot = &team->own->slots[team_slot(position, false)];
    slot->outside.block_bytes = bytes;
    slot->outside.mark = team->copying.mark;
    team->bytes_posted += bytes;
    post.bytes = SINGLE_COPY_LENGTH;
    team_publish(team, post, position, readers);
    return true;
}

enum progress single_copy_read(struct shm_call *call, int writer, uint64_t position,
                               struct block block)
{
    struct team *team = call->team;
    struct copying *copying = &team->copying;
    const struct channel *channel = team->members[writer].channel;
    const struct slot *slot = &channel->slots[team_slot(position, false)];
    if (slot->label != (team->label | SINGLE_COPY_LENGTH) ||
        slot->outside.block_bytes != block.bytes) {
        team_refuse(team, writer, slot->label, slot->outside.block_bytes, block.bytes);
        return PROGRESS_NONE;
    }
    struct cursor to = output_at(call, block.offset + (ptrdiff_t)copying->fetched);
    if (to.map && !team_tile(team))
        return PROGRESS_NONE;
    if (slot->outside.mark.timed_call)
        copying_start_read(team, slot->outside.mark, 0);
    size_t bytes =
        fetch(team, writer, to.map ? team->tile : to.base, slot->outside.address + copying->fetched,
              smaller(block.bytes - copying->fetched, to.map ? TILE_BYTES : LONGEST_READ));
    if (to.map)
        cursor_unpack(to, team->tile, bytes);
    team->bytes_read += bytes;
    copying->reads.bytes += slot->outside.mark.timed_call ? bytes : 0;
    team_stop_timing(team);
    if (!bytes)
        return PROGRESS_NONE;
    copying->fetched += bytes;
    if (copying->fetched < block.bytes)
        return PROGRESS_SOME;
    copying->fetched = 0;
    return PROGRESS_DONE;
}
