#include "shm/single_copy.h"

#include "shm/pieces.h"
#include "shm/segment.h"

enum {
    LONGEST_READ = 16 * LARGE_CHUNK, /* in one step */
    WRITER_SHIFT = 48                /* in a channel's `wanted`, above the offset */
};

bool single_copy_offer(struct team *team, uint64_t position, const char *block, size_t bytes,
                       int readers)
{
    struct post post = team_reserve(team, position, 0, readers);
    if (!post.data)
        return false;
    for (int rank = 0; rank < team->size; rank++)
        if (team_is_reader(team, rank, position, readers)) {
            team->copying.offers[rank] = (struct offer){block, bytes, position, 0};
            team->copying.unread++;
        }
    struct slot *slot = &team->own->slots[team_slot(position, false)];
    slot->outside.whole = bytes;
    slot->outside.address = block;
    slot->outside.mark = team->copying.mark;
    team->bytes_posted += bytes;
    atomic_store_explicit(&team->own->offering, team->next, memory_order_relaxed);
    post.bytes = LENGTH_OF_AN_OFFER;
    team_publish(team, post, position, readers);
    return true;
}

static uint64_t request_for(int writer, size_t offset)
{
    return (uint64_t)(writer + 1) << WRITER_SHIFT | offset;
}

/* False until the tile has come. */
static bool ask_for_tile(struct team *team, int writer, char *to, size_t bytes)
{
    struct copying *copying = &team->copying;
    const struct transport *transport = team->node->transport;
    bool done = false;
    if (!atomic_load_explicit(&team->own->wanted, memory_order_relaxed)) {
        team->error = transport->receive(to, bytes, team->members[writer].peer,
                                         team->members[team->rank].tag, &copying->receipt);
        atomic_store_explicit(&team->own->wanted, request_for(writer, copying->fetched),
                              memory_order_relaxed);
    }
    if (team->error || (team->error = transport->test(&copying->receipt, &done)) || !done)
        return false;
    atomic_store_explicit(&team->own->wanted, 0, memory_order_relaxed);
    return true;
}

/* Returns how many bytes have come; 0 while they are on their way. */
static size_t fetch(struct team *team, int writer, const char *from, char *to, size_t bytes)
{
    if (!atomic_load_explicit(&team->own->wanted, memory_order_relaxed) &&
        segment_read_owner(team->members[writer].region, to, from, bytes))
        return bytes;
    atomic_store_explicit(&team->node->regions->refused, true, memory_order_relaxed);
    bytes = smaller(bytes, TILE_BYTES);
    return ask_for_tile(team, writer, to, bytes) ? bytes : 0;
}

enum progress single_copy_read(struct shm_call *call, int writer, uint64_t position,
                               struct block block)
{
    struct team *team = call->team;
    struct copying *copying = &team->copying;
    const struct channel *channel = team->members[writer].channel;
    const struct slot *slot = &channel->slots[team_slot(position, false)];
    if (slot->label != (team->label | LENGTH_OF_AN_OFFER) || slot->outside.whole != block.bytes) {
        team_refuse(team, writer, slot->label, slot->outside.whole, block.bytes);
        return PROGRESS_NONE;
    }
    struct cursor to = output_at(call, block.offset + (ptrdiff_t)copying->fetched);
    if (to.map && !team_tile(team))
        return PROGRESS_NONE;
    if (slot->outside.mark.timed_call)
        copying_start_read(team, slot->outside.mark, 0);
    size_t bytes =
        fetch(team, writer, slot->outside.address + copying->fetched, to.map ? team->tile : to.base,
              smaller(block.bytes - copying->fetched, to.map ? TILE_BYTES : LONGEST_READ));
    if (to.map)
        cursor_unpack(to, team->tile, bytes);
    team->bytes_read += bytes;
    copying->reads.bytes += slot->outside.mark.timed_call ? bytes : 0;
    team_stop_timing(team);
    /* If the writer's call has failed, its program may have changed the block meanwhile. */
    atomic_thread_fence(memory_order_acquire);
    if (atomic_load(&channel->offering) != team->next)
        team_refuse(team, writer, ~team->label, 0, 0);
    if (!bytes || team->error)
        return PROGRESS_NONE;
    copying->fetched += bytes;
    if (copying->fetched < block.bytes)
        return PROGRESS_SOME;
    copying->fetched = 0;
    return PROGRESS_DONE;
}

static void answer(struct team *team, int reader, struct offer *offer)
{
    uint64_t wanted =
        atomic_load_explicit(&team->members[reader].channel->wanted, memory_order_relaxed);
    size_t offset = wanted - request_for(team->rank, 0);
    if (offset >= offer->bytes || offset < offer->sent)
        return;
    size_t bytes = smaller(offer->bytes - offset, TILE_BYTES);
    if (team_send_copy(team, offer->block + offset, bytes, reader))
        offer->sent = offset + bytes;
}

bool single_copy_settle(struct team *team)
{
    struct offer *offers = team->copying.offers;
    for (int rank = 0; rank < team->size; rank++) {
        if (!offers[rank].bytes)
            continue;
        if (team_was_read(team, offers[rank].position, rank)) {
            offers[rank].bytes = 0;
            team->copying.unread--;
        } else {
            answer(team, rank, &offers[rank]);
        }
    }
    if (team->overflows)
        team_settle_overflows(team);
    return !team->copying.unread;
}
