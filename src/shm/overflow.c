/* Posts too long for a slot. They go in a chunk or, when other calls hold all the chunks, as an
 * overflow: a copy that the host carries to each reader. Waiting for a chunk instead could
 * deadlock, since its holder may be waiting for this very call. */
#include "reduce/copy.h"
#include "shm/pool.h"
#include "shm/team.h"

#include <stdlib.h>

struct overflow {
    struct overflow *next;
    uint64_t position;
    int writer;
    int travelling; /* receipts[0..travelling) are not complete */
    size_t bytes;
    receipt *receipts;
    _Alignas(16) char data[];
};

/* Without memory the caller simply tries again later. */
static struct overflow *add_overflow(struct team *team, int writer, uint64_t position, size_t bytes)
{
    size_t room = (bytes + sizeof(receipt) - 1) / sizeof(receipt) * sizeof(receipt);
    size_t receipts = writer == team->rank ? (size_t)team->size : 1;
    struct overflow *overflow = malloc(sizeof *overflow + room + receipts * sizeof(receipt));
    if (!overflow)
        return NULL;
    *overflow = (struct overflow){team->overflows, position, writer, 0, bytes, NULL};
    overflow->receipts = (receipt *)(void *)(overflow->data + room);
    team->overflows = overflow;
    return overflow;
}

static bool went_well(struct team *team, int error)
{
    if (!team->error)
        team->error = error;
    return !error;
}

static bool has_arrived(struct team *team, struct overflow *overflow)
{
    while (overflow->travelling) {
        bool done = false;
        int error =
            team->node->transport->test(&overflow->receipts[overflow->travelling - 1], &done);
        if (!went_well(team, error) || !done)
            return false;
        overflow->travelling--;
    }
    return true;
}

bool team_settle_overflows(struct team *team)
{
    uint64_t done = atomic_load_explicit(&team->own->done, memory_order_relaxed);
    for (struct overflow **link = &team->overflows; *link;) {
        struct overflow *overflow = *link;
        bool outgoing = overflow->writer == team->rank;
        if (outgoing ? has_arrived(team, overflow) : position_before(overflow->position, done)) {
            *link = overflow->next;
            free(overflow);
        } else {
            link = &overflow->next;
        }
    }
    return !team->overflows;
}

struct post team_reserve_outside(struct team *team, uint64_t position, size_t bytes, int readers)
{
    struct node *node = team->node;
    bool one_reader = readers >= 0 || team->size == 2;
    struct lent lent = {.where = one_reader && bytes <= LARGE_CHUNK ? pool_take_migrating(node)
                                                                    : WHERE_MESSAGE};
    bool migrates = lent.where != WHERE_MESSAGE;
    if (!migrates)
        lent = pool_lend(node, bytes, (struct loan){team, position, readers});
    if (lent.where != WHERE_MESSAGE) {
        /* Stores that go around the caches want no line in them. */
        bool cached = !goes_around_caches(team, bytes);
        prefetch_after_post(&team->prefetch, cached ? bytes : 0,
                            (struct stretch){lent.next, cached && !migrates ? bytes : 0});
        if (UNLIKELY(team->copying.mark.timed_call))
            copying_start_post(team);
        return (struct post){memory_at(node->regions, lent.where), lent.where, migrates, bytes};
    }
    team->copying.mark.timed_call = 0; /* A message's time tells nothing of the ways. */
    team_settle_overflows(team);
    struct overflow *overflow = add_overflow(team, team->rank, position, bytes);
    return (struct post){overflow ? overflow->data : NULL, WHERE_MESSAGE, false, bytes};
}

void team_send_overflow(struct team *team, uint64_t position, int readers)
{
    struct overflow *overflow = team->overflows;
    for (int rank = 0; rank < team->size; rank++) {
        const struct member *to = &team->members[rank];
        if (team_is_reader(team, rank, position, readers))
            overflow->travelling += went_well(
                team,
                team->node->transport->send(overflow->data, overflow->bytes, to->peer, to->tag,
                                            &overflow->receipts[overflow->travelling]));
    }
}

bool team_send_copy(struct team *team, const char *data, size_t bytes, int reader)
{
    struct overflow *overflow = add_overflow(team, team->rank, 0, bytes);
    if (overflow) {
        copy_bytes(overflow->data, data, bytes);
        team_send_overflow(team, 0, reader);
    }
    return overflow;
}

const char *team_receive_overflow(struct team *team, int writer, uint64_t position, size_t bytes)
{
    struct overflow *overflow = team->overflows;
    while (overflow && (overflow->writer != writer || overflow->position != position))
        overflow = overflow->next;
    if (!overflow) {
        team_settle_overflows(team);
        overflow = add_overflow(team, writer, position, bytes);
        if (!overflow)
            return NULL;
        overflow->travelling = went_well(
            team,
            team->node->transport->receive(overflow->data, bytes, team->members[writer].peer,
                                           team->members[team->rank].tag, overflow->receipts));
    }
    return has_arrived(team, overflow) && !team->error ? overflow->data : NULL;
}
