/* Fetches from another rank's memory, through the kernel or through the relay buffer (fetch.h).
 *
 * The relay takes three steps. The reader stores a request in its `wanted` word. The owner fills
 * its relay buffer and stores the answer in its `relayed` word. The reader copies the data out and
 * clears `wanted`, which frees the buffer. */
#include "shm/fetch.h"

#include "base/arithmetic.h"
#include "kernels/copy.h"

/* Returns a value for `wanted` or `relayed`: the rank at the other end, and the reader's number for
 * the request. It is never 0. */
static uint64_t request_word(int rank, uint32_t request)
{
    return (uint64_t)(rank + 1) << 32 | request;
}

static size_t fetch_by_relay(struct team *team, int owner, char *to, const char *from, size_t bytes)
{
    struct channel *own = team->own;
    const struct member *member = &team->members[owner];
    bytes = smaller(bytes, sizeof member->region->relay);
    /* Relaxed: only this rank writes the word. */
    if (!atomic_load_explicit(&own->wanted, memory_order_relaxed)) {
        own->wanted_address = from;
        own->wanted_bytes = bytes;
        /* Release: an owner that sees the request sees its address and length. */
        atomic_store_explicit(&own->wanted, request_word(owner, ++team->relay_requests),
                              memory_order_release);
        team_note_change(team);
    }
    /* Acquire: pairs with the release in fetch_serve(). */
    if (atomic_load_explicit(&member->channel->relayed, memory_order_acquire) !=
        request_word(team->rank, team->relay_requests))
        return 0;
    copy_bytes(to, member->region->relay, bytes);
    /* Release: this rank's reads come before the owner fills the buffer again. */
    atomic_store_explicit(&own->wanted, 0, memory_order_release);
    team_note_change(team);
    return bytes;
}

static bool fetch_by_kernel(struct team *team, int owner, char *to, const char *from, size_t bytes)
{
    if (!fetch_uses_kernel(team->node))
        return false;
    bool done = mapping_read_owner(team->members[owner].region, to, from, bytes);
    /* Relaxed: see fetch_uses_kernel(). */
    if (!done)
        atomic_store_explicit(&team->node->regions->refused, true, memory_order_relaxed);
    return done;
}

size_t fetch(struct team *team, int owner, char *to, const char *from, size_t bytes)
{
    if (!fetch_by_kernel(team, owner, to, from, bytes))
        bytes = fetch_by_relay(team, owner, to, from, bytes);
    /* If the owner's call has failed, its program may have changed the block during the copy. The
     * fence keeps the copy's loads before the check for that; see team_fail(). */
    atomic_thread_fence(memory_order_acquire);
    if (atomic_load(&team->members[owner].channel->readable_call) == team->next)
        return bytes;
    team_refuse(team, owner, ~team->label, 0, 0);
    return 0;
}

static bool holds_relay(const struct team *team)
{
    /* Relaxed: only the thread that runs this team changes the word to or from `team`. */
    return atomic_load_explicit(&team->node->relay_holder, memory_order_relaxed) == team;
}

void fetch_stop_serving(struct team *team)
{
    /* Release: this team's use of the buffer comes before that of the next team to take it. */
    if (holds_relay(team))
        atomic_store_explicit(&team->node->relay_holder, NULL, memory_order_release);
}

static uint64_t wanted_by(const struct team *team, int reader)
{
    /* Acquire: pairs with both releases in fetch_by_relay(). */
    return atomic_load_explicit(&team->members[reader].channel->wanted, memory_order_acquire);
}

void fetch_serve(struct team *team)
{
    if (fetch_uses_kernel(team->node))
        return;
    /* Relaxed: only this rank writes the word. */
    uint64_t last = atomic_load_explicit(&team->own->relayed, memory_order_relaxed);
    int served = (int)(last >> 32) - 1;
    /* The buffer is busy until the last reader has cleared its request. */
    if (holds_relay(team) && wanted_by(team, served) == request_word(team->rank, (uint32_t)last))
        return;
    fetch_stop_serving(team);
    /* Serve the readers round-robin. */
    for (int distance = 1; distance <= team->size; distance++) {
        int reader = (served + distance) % team->size;
        uint64_t wanted = wanted_by(team, reader);
        struct team *nobody = NULL;
        if (wanted != request_word(team->rank, (uint32_t)wanted))
            continue;
        /* This includes an acquire, which pairs with the release in fetch_stop_serving(). */
        if (!atomic_compare_exchange_strong(&team->node->relay_holder, &nobody, team))
            return;
        const struct channel *channel = team->members[reader].channel;
        copy_bytes(node_region(team->node)->relay, channel->wanted_address, channel->wanted_bytes);
        /* Release: a reader that sees the answer sees the data. */
        atomic_store_explicit(&team->own->relayed, request_word(reader, (uint32_t)wanted),
                              memory_order_release);
        team_note_change(team);
        return;
    }
}
