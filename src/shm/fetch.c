#include "shm/fetch.h"

#include "base/arithmetic.h"
#include "kernels/copy.h"

/* The reader's `wanted` and the owner's `relayed` each name the other rank and the request. */
static uint64_t request_word(int rank, uint32_t request)
{
    return (uint64_t)(rank + 1) << 32 | request;
}

static size_t fetch_by_relay(struct team *team, int owner, char *to, const char *from, size_t bytes)
{
    struct channel *own = team->own;
    const struct member *member = &team->members[owner];
    bytes = smaller(bytes, sizeof member->region->relay);
    if (!atomic_load_explicit(&own->wanted, memory_order_relaxed)) {
        own->wanted_address = from;
        own->wanted_bytes = bytes;
        /* Release: the owner sees those two. */
        atomic_store_explicit(&own->wanted, request_word(owner, ++team->relay_requests),
                              memory_order_release);
        team_note_change(team);
    }
    if (atomic_load_explicit(&member->channel->relayed, memory_order_acquire) !=
        request_word(team->rank, team->relay_requests))
        return 0;
    copy_bytes(to, member->region->relay, bytes);
    /* Release: our reads come before the owner's next writes. */
    atomic_store_explicit(&own->wanted, 0, memory_order_release);
    team_note_change(team);
    return bytes;
}

static bool fetch_by_kernel(struct team *team, int owner, char *to, const char *from, size_t bytes)
{
    if (!fetch_uses_kernel(team->node))
        return false;
    bool done = segment_read_owner(team->members[owner].region, to, from, bytes);
    if (!done)
        atomic_store_explicit(&team->node->regions->refused, true, memory_order_relaxed);
    return done;
}

size_t fetch(struct team *team, int owner, char *to, const char *from, size_t bytes)
{
    if (!fetch_by_kernel(team, owner, to, from, bytes))
        bytes = fetch_by_relay(team, owner, to, from, bytes);
    /* If the owner's call has failed, its program may have changed the block meanwhile. */
    atomic_thread_fence(memory_order_acquire);
    if (atomic_load(&team->members[owner].channel->readable_call) == team->next)
        return bytes;
    team_refuse(team, owner, ~team->label, 0, 0);
    return 0;
}

static bool holds_relay(const struct team *team)
{
    return atomic_load_explicit(&team->node->relay_holder, memory_order_relaxed) == team;
}

void fetch_stop_serving(struct team *team)
{
    if (holds_relay(team))
        atomic_store_explicit(&team->node->relay_holder, NULL, memory_order_release);
}

static uint64_t wanted_by(const struct team *team, int reader)
{
    return atomic_load_explicit(&team->members[reader].channel->wanted, memory_order_acquire);
}

void fetch_serve(struct team *team)
{
    if (fetch_uses_kernel(team->node))
        return;
    uint64_t last = atomic_load_explicit(&team->own->relayed, memory_order_relaxed);
    int served = (int)(last >> 32) - 1;
    if (holds_relay(team) && wanted_by(team, served) == request_word(team->rank, (uint32_t)last))
        return;
    fetch_stop_serving(team);
    for (int distance = 1; distance <= team->size; distance++) {
        int reader = (served + distance) % team->size;
        uint64_t wanted = wanted_by(team, reader);
        struct team *nobody = NULL;
        if (wanted != request_word(team->rank, (uint32_t)wanted))
            continue;
        if (!atomic_compare_exchange_strong(&team->node->relay_holder, &nobody, team))
            return;
        const struct channel *channel = team->members[reader].channel;
        copy_bytes(node_region(team->node)->relay, channel->wanted_address, channel->wanted_bytes);
        /* Release: the reader sees the data. */
        atomic_store_explicit(&team->own->relayed, request_word(reader, (uint32_t)wanted),
                              memory_order_release);
        team_note_change(team);
        return;
    }
}
