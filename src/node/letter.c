/* Posts too long for a slot. They go in a chunk or, when other calls hold all the chunks, as a
 * letter: a copy that the host carries to each reader. Waiting for a chunk instead could deadlock,
 * since its holder may be waiting for this very call. */
#include "node/lane.h"
#include "node/pool.h"

#include <stdlib.h>

struct letter {
    struct letter *next;
    uint64_t position;
    int writer;
    int travelling; /* receipts[0..travelling) are not complete */
    size_t bytes;
    receipt *receipts;
    _Alignas(16) char data[];
};

/* Without memory the caller simply tries again later. */
static struct letter *add_letter(struct lane *lane, int writer, uint64_t position, size_t bytes)
{
    size_t room = (bytes + sizeof(receipt) - 1) / sizeof(receipt) * sizeof(receipt);
    size_t receipts = writer == lane->rank ? (size_t)lane->size : 1;
    struct letter *letter = malloc(sizeof *letter + room + receipts * sizeof(receipt));
    if (!letter)
        return NULL;
    *letter = (struct letter){lane->letters, position, writer, 0, bytes, NULL};
    letter->receipts = (receipt *)(void *)(letter->data + room);
    lane->letters = letter;
    return letter;
}

static bool went_well(struct lane *lane, int error)
{
    if (!lane->error)
        lane->error = error;
    return !error;
}

static bool has_arrived(struct lane *lane, struct letter *letter)
{
    while (letter->travelling) {
        bool done = false;
        int error = lane->node->courier->test(&letter->receipts[letter->travelling - 1], &done);
        if (!went_well(lane, error) || !done)
            return false;
        letter->travelling--;
    }
    return true;
}

bool lane_settle_letters(struct lane *lane)
{
    uint64_t done = atomic_load_explicit(&lane->own->done, memory_order_relaxed);
    for (struct letter **link = &lane->letters; *link;) {
        struct letter *letter = *link;
        bool outgoing = letter->writer == lane->rank;
        if (outgoing ? has_arrived(lane, letter) : position_before(letter->position, done)) {
            *link = letter->next;
            free(letter);
        } else {
            link = &letter->next;
        }
    }
    return !lane->letters;
}

struct post lane_reserve_outside(struct lane *lane, uint64_t position, size_t bytes, int readers)
{
    struct node *node = lane->node;
    bool one_reader = readers >= 0 || lane->size == 2;
    struct lent lent = {.where = one_reader && bytes <= LARGE_CHUNK ? pool_take_roaming(node)
                                                                    : WHERE_MESSAGE};
    bool roams = lent.where != WHERE_MESSAGE;
    if (!roams)
        lent = pool_lend(node, bytes, (struct loan){lane, position, readers});
    if (lent.where != WHERE_MESSAGE) {
        /* Stores that go around the caches want no line in them. */
        bool cached = roams || !lane->distance.far || bytes < SHORTEST_STREAM;
        chores_after_post(&lane->chores, cached ? bytes : 0,
                          (struct stretch){lent.next, cached && !roams ? bytes : 0});
        return (struct post){memory_at(node->regions, lent.where), lent.where, roams};
    }
    lane_settle_letters(lane);
    struct letter *letter = add_letter(lane, lane->rank, position, bytes);
    return (struct post){letter ? letter->data : NULL, WHERE_MESSAGE, false};
}

void lane_send_letter(struct lane *lane, uint64_t position, int readers)
{
    struct letter *letter = lane->letters;
    for (int rank = 0; rank < lane->size; rank++) {
        const struct member *to = &lane->members[rank];
        if (lane_is_reader(lane, rank, position, readers))
            letter->travelling += went_well(
                lane, lane->node->courier->send(letter->data, letter->bytes, to->peer, to->tag,
                                                &letter->receipts[letter->travelling]));
    }
}

const char *lane_receive_letter(struct lane *lane, int writer, uint64_t position, size_t bytes)
{
    struct letter *letter = lane->letters;
    while (letter && (letter->writer != writer || letter->position != position))
        letter = letter->next;
    if (!letter) {
        lane_settle_letters(lane);
        letter = add_letter(lane, writer, position, bytes);
        if (!letter)
            return NULL;
        letter->travelling = went_well(
            lane, lane->node->courier->receive(letter->data, bytes, lane->members[writer].peer,
                                               lane->members[lane->rank].tag, letter->receipts));
    }
    return has_arrived(lane, letter) && !lane->error ? letter->data : NULL;
}
