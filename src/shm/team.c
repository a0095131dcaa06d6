/* Opens and closes teams, and finds out how far their ranks have read. team.h describes the
 * protocol. */
#include "shm/team.h"

#include "base/arithmetic.h"
#include "shm/fetch.h"

#include <stdlib.h>

/* Returns `rank`'s `done` word. It reads shared memory only if the value last seen is not beyond
 * `position`.
 *
 * Any thread that needs a cell may ask about any team, so the value last seen is an atomic. Two
 * threads may store it out of order, which is harmless: an older value is only more cautious. */
static uint64_t done_beyond(struct team *team, int rank, uint64_t position)
{
    struct member *member = &team->members[rank];
    /* Acquire: pairs with the release below, which another thread may have made. */
    uint64_t done = atomic_load_explicit(&member->done, memory_order_acquire);
    if (position_before(position, done))
        return done;
    /* Acquire: the reader's reads come before this rank's next writes. */
    done = atomic_load_explicit(&member->channel->done, memory_order_acquire);
    /* Release: hands that ordering on to the threads that use the stored value. */
    atomic_store_explicit(&member->done, done, memory_order_release);
    /* Relaxed: this is only a statistic, and may lose a count. */
    size_t flags = atomic_load_explicit(&team->flags_read, memory_order_relaxed);
    atomic_store_explicit(&team->flags_read, flags + 1, memory_order_relaxed);
    return done;
}

static bool has_read(struct team *team, int rank, uint64_t position)
{
    return position_before(position, done_beyond(team, rank, position));
}

/* Returns whether all other ranks have read `position`. If so, it raises the floor to the lowest of
 * their `done` words. */
static bool all_have_read(struct team *team, uint64_t position)
{
    uint64_t lead = UINT64_MAX;
    for (int rank = 0; rank < team->size; rank++) {
        if (rank == team->rank)
            continue;
        uint64_t done = done_beyond(team, rank, position);
        if (!position_before(position, done))
            return false;
        lead = done - position < lead ? done - position : lead;
    }
    /* Release: pairs with the acquire in team_was_read(). */
    atomic_store_explicit(&team->floor, position + lead, memory_order_release);
    return true;
}

/* Decodes a value of readers_in(). Sets `run`, and returns the tree that the run lies in. */
static const struct cache_tree *run_of_readers(const struct team *team, int readers,
                                               struct interval *run)
{
    int code = READERS_RUNS - readers;
    *run = (struct interval){code / 2 / (MOST_READERS_IN_RUN + 1),
                             code / 2 % (MOST_READERS_IN_RUN + 1)};
    return code % 2 ? team->tree->ordered : team->tree;
}

static bool is_reader(const struct team *team, int rank, uint64_t position, int readers)
{
    if (rank == team->rank)
        return false;
    if (readers <= READERS_RUNS) {
        struct interval run;
        int at = run_of_readers(team, readers, &run)->position_of[rank];
        return at >= run.first && at < run.first + run.count;
    }
    if (readers == READERS_PASS)
        return position - team->members[rank].pass < team->pass_length;
    return readers == READERS_ALL || readers == rank;
}

bool team_ask_readers(struct team *team, uint64_t position, int readers)
{
    if (readers == READERS_ALL)
        return all_have_read(team, position);
    if (readers >= 0)
        return has_read(team, readers, position);
    if (readers <= READERS_RUNS) {
        struct interval run;
        const int *ranks = run_of_readers(team, readers, &run)->rank_at;
        for (int at = run.first; at < run.first + run.count; at++)
            if (ranks[at] != team->rank && !has_read(team, ranks[at], position))
                return false;
        return true;
    }
    for (int rank = 0; rank < team->size; rank++)
        if (is_reader(team, rank, position, readers) && !has_read(team, rank, position))
            return false;
    return true;
}

int team_awaited(const struct team *team)
{
    /* Relaxed: only this rank writes its `done` word. The acquire below is that of team_find(). */
    uint64_t done = atomic_load_explicit(&team->own->done, memory_order_relaxed);
    if (!team->awaited || position_before(team->awaited_position, done) ||
        atomic_load_explicit(&team->awaited->sequence, memory_order_acquire) ==
            team->awaited_position)
        return NOBODY;
    /* Find the member whose channel contains the slot. */
    int rank = 0;
    while ((uintptr_t)team->awaited - (uintptr_t)team->members[rank].channel >= sizeof *team->own)
        rank++;
    return rank;
}

bool team_has_finished(const struct team *team, int rank)
{
    /* Acquire: if the rank has finished, this rank sees all that it posted. */
    uint64_t done = atomic_load_explicit(&team->members[rank].channel->done, memory_order_acquire);
    return !position_before(done, team->next) && position_before(team->awaited_position, done);
}

void team_refuse(struct team *team, int writer, uint64_t label, size_t bytes, size_t room)
{
    bool same_call = label >> 32 == team->label >> 32;
    team->mismatch = (struct mismatch){writer, room, same_call ? bytes : 0};
    team->error = ERROR_MISMATCH;
}

void team_fail(struct team *team, int error)
{
    team->error = error;
    /* The program may write to its buffer as soon as this returns, so a reader must learn that it
     * came too late. The store is sequentially consistent so that it is visible before those
     * writes; fetch() checks the word after it has copied. */
    atomic_store(&team->own->readable_call, team->next + 1);
    atomic_store(&team->own->wanted, 0);
    fetch_stop_serving(team);
}

void team_lend_private(struct team *team, uint64_t position, int readers, const char *address)
{
    team->own->slots[team_slot(position, readers == READERS_PASS)].outside.address = address;
    /* Relaxed: the release in team_publish() follows. */
    atomic_store_explicit(&team->own->readable_call, team->next, memory_order_relaxed);
}

/* Frees the closed teams whose last posts have been read, with their channels and cells. The other
 * ranks' channels may belong to new teams by now, which does no harm because their `done` words
 * have only grown. The caller holds the node's lock. */
static void reap_closed(struct node *node)
{
    for (struct team **link = &node->closed; *link;) {
        struct team *team = *link;
        if (!team_was_read(team, team->next - 1, READERS_ALL)) {
            link = &team->next_closed;
            continue;
        }
        *link = team->next_closed;
        pool_forget(node, team);
        node->channel_taken[team->own - node_region(node)->channels] = false;
        free(team);
    }
}

void team_claim_channel(struct node *node, struct team_endpoint *end, int among)
{
    end->channel = NO_CHANNEL;
    lock_take(&node->lock);
    reap_closed(node);
    for (int channel = 0; channel < among && end->channel == NO_CHANNEL; channel++)
        if (!node->channel_taken[channel]) {
            node->channel_taken[channel] = true;
            struct channel *claimed = &node_region(node)->channels[channel];
            mapping_touch(claimed, sizeof *claimed);
            /* Relaxed: the new team's ranks learn of the channel only from the exchange of
             * endpoints that follows, and only this rank writes `done`. */
            atomic_store_explicit(&claimed->history.calls, 0, memory_order_relaxed);
            atomic_store_explicit(&claimed->relayed, 0, memory_order_relaxed);
            atomic_store_explicit(&claimed->request, 0, memory_order_relaxed);
            end->channel = channel;
            end->position = atomic_load_explicit(&claimed->done, memory_order_relaxed);
        }
    lock_release(&node->lock);
}

void team_return_channel(struct node *node, int channel)
{
    lock_take(&node->lock);
    node->channel_taken[channel] = false;
    lock_release(&node->lock);
}

struct team *team_allocate(int size)
{
    size_t each = sizeof(struct member) + sizeof(void *) + MOST_CELLS_OF_A_WRITER * sizeof(int);
    struct team *team = calloc(1, sizeof *team + (size_t)size * each);
    if (team) {
        team->inputs = (const void **)&team->members[size];
        team->arrived_cells = (int *)&team->inputs[size];
    }
    return team;
}

void team_open(struct team *team, struct node *node, int rank, int size,
               const struct team_endpoint *ends, const struct cache_tree *tree)
{
    team->size = size;
    /* Start beyond every position that any of these channels has held, so that no old sequence
     * number can match. */
    uint64_t start = ends[0].position;
    for (int other = 1; other < team->size; other++)
        start = position_before(start, ends[other].position) ? ends[other].position : start;
    start++;

    for (int other = 0; other < team->size; other++) {
        struct member *member = &team->members[other];
        member->region = &node->regions[ends[other].local_rank];
        member->channel = &member->region->channels[ends[other].channel];
        atomic_init(&member->done, start);
    }
    for (int slot = 0; slot < RING_SLOTS + PASS_SLOTS; slot++) {
        team->posted[slot].position = start - 1;
        team->posted[slot].readers = READERS_ALL;
    }
    team->node = node;
    team->rank = rank;
    team->tree = tree;
    team->own = team->members[rank].channel;
    team->next = start;
    atomic_init(&team->floor, start);
    team_done_below(team, start);
}

char *team_tile(struct team *team)
{
    return team->tile ? team->tile : (team->tile = aligned_alloc(CACHE_LINE, TILE_BYTES));
}

void team_close(struct team *team)
{
    struct node *node = team->node;
    free(team->partials);
    free(team->tile);
    free(team->copying.classes);
    lock_take(&node->lock);
    /* The tree's owner may now free it. The pool may still ask about this team's posts, and without
     * a tree it waits for all ranks instead of a run of readers. */
    team->tree = NULL;
    team->next_closed = node->closed;
    node->closed = team;
    lock_release(&node->lock);
}
