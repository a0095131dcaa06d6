/* Finds room for posts that are too long for a slot. They go into a cell or, when other calls hold
 * all the cells, into an overflow: a buffer in the writer's private memory, which each reader
 * fetches into a buffer of its own (fetch.h). Waiting for a cell instead could deadlock, since the
 * call that holds it may be waiting for this very call. */
#include "shm/fetch.h"

#include <stdlib.h>

/* An overflow that this rank has posted, or its copy of another rank's. */
struct overflow {
    struct overflow *next;
    uint64_t position;
    int writer;
    int readers;    /* if this rank is the writer */
    size_t fetched; /* the bytes copied so far, if another rank is */
    _Alignas(16) char data[];
};

/* Allocates an overflow and adds it to the team's list. Returns NULL if memory runs out, and the
 * caller then tries again in a later step. */
static struct overflow *add_overflow(struct team *team, int writer, uint64_t position, size_t bytes,
                                     int readers)
{
    team_settle(team);
    struct overflow *overflow = malloc(sizeof *overflow + bytes);
    if (!overflow)
        return NULL;
    *overflow = (struct overflow){team->overflows, position, writer, readers, 0};
    return team->overflows = overflow;
}

/* Frees this rank's overflows that have been read, and its copies that it has finished with. */
static void drop_overflows(struct team *team)
{
    /* Relaxed: only this rank writes the word. */
    uint64_t done = atomic_load_explicit(&team->own->done, memory_order_relaxed);
    for (struct overflow **link = &team->overflows; *link;) {
        struct overflow *overflow = *link;
        if (overflow->writer == team->rank
                ? team_was_read(team, overflow->position, overflow->readers)
                : position_before(overflow->position, done)) {
            *link = overflow->next;
            free(overflow);
        } else {
            link = &overflow->next;
        }
    }
}

bool team_settle(struct team *team)
{
    _Static_assert(RING_SLOTS <= 8 * sizeof team->single_copy_slots, "a bit for each slot");
    for (uint32_t left = team->single_copy_slots; left; left &= left - 1) {
        int slot = __builtin_ctz(left);
        if (team_was_read(team, team->posted[slot].position, team->posted[slot].readers))
            team->single_copy_slots &= ~(UINT32_C(1) << slot);
    }
    drop_overflows(team);
    bool is_settled = team_is_settled(team);
    (is_settled ? fetch_stop_serving : fetch_serve)(team);
    return is_settled;
}

struct post team_reserve_outside(struct team *team, uint64_t position, size_t bytes, int readers)
{
    struct node *node = team->node;
    bool one_reader = readers >= 0 || team->size == 2;
    struct lent lent = {.where = one_reader && bytes <= LARGE_CELL ? pool_take_migrating(node)
                                                                   : WHERE_PRIVATE};
    bool migrates = lent.where != WHERE_PRIVATE;
    if (!migrates)
        lent = pool_lend(node, bytes, (struct loan){team, position, readers});
    if (lent.where != WHERE_PRIVATE) {
        /* Non-temporal stores leave nothing to evict, and need no lines claimed for them. */
        bool cached = !goes_around_caches(team, bytes);
        prefetch_after_post(&team->prefetch, cached ? bytes : 0,
                            (struct line_range){lent.next, cached && !migrates ? bytes : 0});
        if (UNLIKELY(team->copying.mark.timed_call))
            copying_start_post(team);
        return (struct post){memory_at(node->regions, lent.where), lent.where, migrates, bytes};
    }
    /* Posting ahead is optional, and an overflow could keep its readers waiting for this rank. */
    if (team->goes_ahead)
        return (struct post){NULL, WHERE_PRIVATE, false, bytes};
    /* An overflow's time says nothing about the copy methods. */
    team->copying.mark.timed_call = 0;
    struct overflow *overflow = add_overflow(team, team->rank, position, bytes, readers);
    if (!overflow)
        return (struct post){NULL, WHERE_PRIVATE, false, bytes};
    team_lend_private(team, position, readers, overflow->data);
    return (struct post){overflow->data, WHERE_PRIVATE, false, bytes};
}

const char *team_fetch_overflow(struct team *team, int writer, const struct slot *slot,
                                size_t bytes)
{
    /* Relaxed: team_find() has already read this value with acquire. */
    uint64_t position = atomic_load_explicit(&slot->sequence, memory_order_relaxed);
    struct overflow *copy = team->overflows;
    while (copy && (copy->writer != writer || copy->position != position))
        copy = copy->next;
    if (!copy && !(copy = add_overflow(team, writer, position, bytes, team->rank)))
        return NULL;
    if (copy->fetched < bytes)
        copy->fetched += fetch(team, writer, copy->data + copy->fetched,
                               slot->outside.address + copy->fetched, bytes - copy->fetched);
    return copy->fetched == bytes ? copy->data : NULL;
}
