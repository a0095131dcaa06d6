/* A sparse exchange in which the short blocks between two nodes travel as one message (Bienz, Gropp
 * and Olson 2019; Collom, Li and Bienz 2023, for MPI Advance).
 *
 * The first `radix` ranks of a node are its relays, and divide the other nodes among them. A block
 * goes up to a relay, across to the other node's relay, and down to its receiver. A block that
 * several ranks of a node receive crosses only once. Long blocks, and those that stay on a node, go
 * straight.
 *
 * Only a sender knows a block's size, so the sizes travel first:
 *
 * 1. sparse_smp(): every rank sends its lists of links to its node's relays.
 * 2. swap_sizes(): the relays of different nodes exchange the sizes of the blocks between them.
 * 3. answer(): each relay tells the ranks of its node the sizes that they will receive.
 * 4. move_blocks(): the blocks move. A persistent call repeats only this in its later runs.
 *
 * With d edges for each rank and n ranks on each node, it costs a relay about (2 n + d / radix)
 * alpha, and as much again for the sizes. Works for any graph and any p. */
#include "algorithms/builders.h"
#include "algorithms/links.h"
#include "algorithms/straight.h"
#include "base/arithmetic.h"
#include "patterns/copier.h"
#include "patterns/group.h"

#include <stdlib.h>

enum {
    USUAL_RELAYS = 2,
    LONGEST_RELAYED = 1024,
    STREAM_LISTS = 0,
    STREAM_SIZES,
    STREAM_ANSWERS,
    STREAM_UP,
    STREAM_ACROSS,
    STREAM_DOWN
};

/* One link with a rank on another node. A list of entries ends at the first that is not
 * `listed`. */
struct entry {
    int peer;      /* in a message between relays, the edge_hash() instead */
    uint16_t size; /* see announced_size() */
    uint16_t listed;
};

/* What this rank does on its node, and the dimensions of its notes.
 *
 * A row is one rank's pair of lists, outward and inward, each with space for `room` entries, the
 * most links that any rank can have in one direction. A relay keeps a row for each rank of its
 * node, and any other rank only its own. The notes hold the rows, then the areas below. */
struct relay_setup {
    struct schedule *s;
    const struct layout *layout;
    struct group node;
    int relays, rows, own_row;
    bool is_relay;
    size_t room;
};

/* The areas of the notes that hold messages. Each begins at its value times rows * room entries.
 * Only relays use the first three, and the last is a single list. */
enum area {
    AREA_SIZES_OUT = 2,
    AREA_SIZES_IN,
    AREA_ANSWERS_OUT,
    AREA_ANSWERS_IN
};

/* An entry as its relay sees it: one block that the relay handles. */
struct item {
    /* The other node, the ranks that send and receive the block, and the row of the local one. */
    int node, source, destination, row;
    struct entry *entry;
    struct span near; /* where the block lies on its way from or to the local rank */
};

struct items {
    struct item *of; /* in the order of the messages between relays */
    int count;
};

static int relays_on(const struct schedule *s, int node)
{
    return (int)smaller((size_t)chosen_radix(s, USUAL_RELAYS),
                        (size_t)layout_ranks_on(s->problem->shape.layout, node));
}

static struct relay_setup setup_of(struct schedule *s)
{
    const struct problem *problem = s->problem;
    struct relay_setup p = {s, problem->shape.layout, group_node(s), .rows = 1};
    p.relays = relays_on(s, p.layout->node_of[problem->rank]);
    p.is_relay = p.node.self < p.relays;
    p.rows = p.is_relay ? p.node.size : 1;
    p.own_row = p.is_relay ? p.node.self : 0;
    p.room = (size_t)(problem->neighbourhood ? problem->shape.degree : p.layout->ranks);
    return p;
}

static struct entry *area_of(const struct relay_setup *p, enum area area)
{
    return (struct entry *)p->s->notes + area * (size_t)p->rows * p->room;
}

static struct entry *list_of(const struct relay_setup *p, int row, enum direction direction)
{
    return (struct entry *)p->s->notes + (2 * (size_t)row + direction) * p->room;
}

static struct span in_notes(const struct relay_setup *p, const struct entry *first, size_t count)
{
    return (struct span){BUFFER_NOTES, (const char *)first - (const char *)p->s->notes,
                         count * sizeof *first};
}

/* Returns the local rank of the relay that handles this node's traffic with the node of `peer`. */
static int relay_for(const struct relay_setup *p, int peer)
{
    return p->layout->node_of[peer] % p->relays;
}

/* Returns the rank of the relay on `node` that handles its traffic with this node. */
static int far_relay(const struct relay_setup *p, int node)
{
    int home = p->layout->node_of[p->s->problem->rank];
    return p->layout->members[p->layout->first[node] + home % relays_on(p->s, node)];
}

static bool is_far(const struct relay_setup *p, int peer)
{
    return p->layout->node_of[peer] != p->layout->node_of[p->s->problem->rank];
}

/* Returns the first entry of a row's list, from `from` on, that goes through that relay. Returns
 * NULL if there is none. */
static struct entry *next_entry(const struct relay_setup *p, int row, enum direction direction,
                                int relay, struct entry *from)
{
    for (const struct entry *end = list_of(p, row, direction) + p->room; from < end && from->listed;
         from++)
        if (relay_for(p, from->peer) == relay)
            return from;
    return NULL;
}

/* Loops over the entries of a row's list that go through that relay. */
#define EACH_ENTRY(entry, p, row, direction, relay)                            \
    for (struct entry * (entry) =                                              \
             next_entry(p, row, direction, relay, list_of(p, row, direction)); \
         (entry); (entry) = next_entry(p, row, direction, relay, (entry) + 1))

static int by_message(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    if (a->node != b->node)
        return COMPARE(a->node, b->node);
    if (a->source != b->source)
        return COMPARE(a->source, b->source);
    return a->destination != b->destination ? COMPARE(a->destination, b->destination)
                                            : COMPARE(a->entry, b->entry);
}

/* Returns the items that this relay handles in one direction, in the order of their rows. */
static struct items list_items(const struct relay_setup *p, enum direction direction)
{
    struct items items = {schedule_memory(p->s, (size_t)p->rows * p->room * sizeof *items.of), 0};
    for (int row = 0; items.of && row < p->rows; row++)
        EACH_ENTRY (entry, p, row, direction, p->node.self) {
            int rank = group_rank(&p->node, row);
            items.of[items.count++] = (struct item){p->layout->node_of[entry->peer],
                                                    direction == OUTWARD ? rank : entry->peer,
                                                    direction == OUTWARD ? entry->peer : rank,
                                                    row,
                                                    entry,
                                                    {0}};
        }
    return items;
}

static struct items sorted(struct items items)
{
    if (items.count)
        qsort(items.of, (size_t)items.count, sizeof *items.of, by_message);
    return items;
}

/* Returns how many of the sorted items, from `first` on, belong to the same node. */
static int message_length(struct items items, int first)
{
    int end = first;
    while (end < items.count && items.of[end].node == items.of[first].node)
        end++;
    return end - first;
}

/* Whether a rank sends the same block on all its edges, as in a neighbourhood allgather. */
static bool shares_blocks(const struct relay_setup *p)
{
    return collective_traits(p->s->problem->shape.collective)->send == ONE_BLOCK;
}

/* Reserves and returns the message between a row's rank and a relay. Stores the place of each
 * entry's block in `places`, which is indexed like the row's list. */
static struct span lay_out_row(const struct relay_setup *p, int row, enum direction direction,
                               int relay, struct span *places)
{
    bool shared = direction == OUTWARD && shares_blocks(p);
    size_t bytes = 0, at = 0;
    EACH_ENTRY (entry, p, row, direction, relay)
        bytes = bytes_passed_on(entry->size) + (shared ? 0 : bytes);
    struct span message = schedule_scratch(p->s, bytes);
    EACH_ENTRY (entry, p, row, direction, relay) {
        places[entry - list_of(p, row, direction)] =
            subspan(message, at, bytes_passed_on(entry->size));
        at += shared ? 0 : bytes_passed_on(entry->size);
    }
    return message;
}

/* Sends this rank's own short blocks to the node's relays, or receives them from those, leaving out
 * itself if it is one. `blocks` is indexed like this rank's list. */
static void exchange_with_relays(const struct relay_setup *p, enum direction direction,
                                 const struct span *blocks, struct span *places)
{
    struct schedule *s = p->s;
    const struct entry *list = list_of(p, p->own_row, direction);
    s->stream = direction == OUTWARD ? STREAM_UP : STREAM_DOWN;
    for (int relay = 0; relay < p->relays; relay++) {
        if (relay == p->node.self)
            continue;
        struct span message = lay_out_row(p, p->own_row, direction, relay, places);
        int rank = group_rank(&p->node, relay);
        struct copier copier =
            copier_open(direction == INWARD ? receive_data(s, rank, message, AT_START) : AT_START);
        EACH_ENTRY (entry, p, p->own_row, direction, relay) {
            struct span block = blocks[entry - list], place = places[entry - list];
            copier_add(s, &copier, direction == OUTWARD ? block : place,
                       direction == OUTWARD ? place : block);
            if (direction == OUTWARD && shares_blocks(p))
                break;
        }
        step copied = copier_close(s, &copier);
        if (direction == OUTWARD)
            send_data(s, rank, message, copied);
    }
}

/* Whether the item, which is that `number` in its message, has the same data as the one before
 * it. */
static bool repeats_block(const struct relay_setup *p, const struct item *item, int number)
{
    return number && shares_blocks(p) && item[-1].source == item->source;
}

/* Packs and sends a relay's message to one node, or receives and unpacks the message from it.
 * Returns a step that finishes when the items have been copied. */
static step exchange_with_node(const struct relay_setup *p, enum direction direction,
                               const struct item *items, int count, step after)
{
    struct schedule *s = p->s;
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += repeats_block(p, &items[i], i) ? 0 : items[i].near.bytes;
    struct span message = schedule_scratch(s, bytes), far = subspan(message, 0, 0);
    int relay = far_relay(p, items->node);
    struct copier copier =
        copier_open(direction == INWARD ? receive_data(s, relay, message, after) : after);
    for (int i = 0; i < count; i++) {
        bool repeats = repeats_block(p, &items[i], i);
        far = repeats ? far : subspan(far, far.bytes, items[i].near.bytes);
        if (direction == INWARD || !repeats)
            copier_add(s, &copier, direction == INWARD ? far : items[i].near,
                       direction == INWARD ? items[i].near : far);
    }
    step copied = copier_close(s, &copier);
    if (direction == OUTWARD)
        send_data(s, relay, message, copied);
    return copied;
}

/* Adds a relay's steps in one direction. Outward, it collects the blocks of its node's ranks and
 * sends them across. Inward, it receives them and hands them out. */
static void relay_blocks(const struct relay_setup *p, enum direction direction,
                         const struct span *blocks, struct span *places)
{
    struct schedule *s = p->s;
    struct items items = list_items(p, direction);
    struct span *rows = schedule_memory(s, (size_t)p->rows * sizeof *rows);
    step gathered = AT_START, crossed = AT_START;
    s->stream = STREAM_UP;
    for (int row = 0, i = 0; rows && row < p->rows; row++) {
        if (row != p->own_row)
            rows[row] = lay_out_row(p, row, direction, p->node.self, places);
        for (; i < items.count && items.of[i].row == row; i++)
            items.of[i].near =
                (row == p->own_row ? blocks
                                   : places)[items.of[i].entry - list_of(p, row, direction)];
        if (direction == OUTWARD)
            gathered = schedule_join(
                s, gathered, receive_data(s, group_rank(&p->node, row), rows[row], AT_START));
    }
    items = sorted(items);
    s->stream = STREAM_ACROSS;
    for (int first = 0, count; first < items.count; first += count) {
        count = message_length(items, first);
        crossed = schedule_join(
            s, crossed, exchange_with_node(p, direction, items.of + first, count, gathered));
    }
    s->stream = STREAM_DOWN;
    for (int row = 0; rows && direction == INWARD && row < p->rows; row++)
        send_data(s, group_rank(&p->node, row), rows[row], crossed);
}

/* Adds the steps that move all blocks. The notes must hold all sizes. */
static void move_blocks(struct schedule *s)
{
    struct relay_setup p = setup_of(s);
    struct links links[] = {links_of(s, OUTWARD), links_of(s, INWARD)};
    struct span *blocks = schedule_memory(s, 2 * p.room * sizeof *blocks);
    for (enum direction direction = OUTWARD; blocks && direction <= INWARD; direction++) {
        const struct entry *list = list_of(&p, p.own_row, direction);
        int straight = 0, far = 0;
        for (int i = 0; i < links[direction].count; i++) {
            struct link link = links[direction].of[i];
            uint16_t size = is_far(&p, link.peer) ? list[far].size : GOES_STRAIGHT;
            if (is_far(&p, link.peer))
                blocks[far++] = subspan(link.span, 0, bytes_passed_on(size));
            if (size == GOES_STRAIGHT)
                links[direction].of[straight++] = link;
            else if (!block_fits(s, link.peer, size, link.span.bytes))
                return;
        }
        links[direction].count = straight;
        exchange_with_relays(&p, direction, blocks, blocks + p.room);
        if (p.is_relay)
            relay_blocks(&p, direction, blocks, blocks + p.room);
    }
    links_move(s, links);
}

static void take_answers(struct schedule *s, const bool *finished)
{
    (void)finished;
    struct relay_setup p = setup_of(s);
    const struct entry *answer = area_of(&p, AREA_ANSWERS_IN);
    for (int relay = 0; relay < p.relays; relay++)
        if (relay != p.node.self)
            EACH_ENTRY (entry, &p, p.own_row, INWARD, relay)
                entry->size = answer++->size;
    s->settled = move_blocks;
    move_blocks(s);
}

static void await_answers(const struct relay_setup *p)
{
    struct schedule *s = p->s;
    const struct entry *answers = area_of(p, AREA_ANSWERS_IN);
    step answered = AT_START;
    s->stream = STREAM_ANSWERS;
    for (int relay = 0; relay < p->relays; relay++) {
        size_t count = 0;
        EACH_ENTRY (entry, p, p->own_row, INWARD, relay)
            count += relay != p->node.self;
        answered = schedule_join(
            s, answered,
            receive_data(s, group_rank(&p->node, relay), in_notes(p, answers, count), AT_START));
        answers += count;
    }
    schedule_extend(s, take_answers, 0, 0, 0, answered);
}

/* Returns a hash of the item's source and destination, which goes with its size. So a block that
 * only one end knows of cannot shift the sizes of the blocks after it. */
static int edge_hash(const struct item *item)
{
    return (int)(scramble((uint64_t)item->source << 32 | (uint64_t)item->destination) >> 33);
}

/* Sets the items' sizes from `heard`, the message of one node. A block that the message leaves out
 * gets the size 0, which its receiver will refuse. If the message lists a block that no rank here
 * has room for, this sets s->mismatch, which ends the call, and returns false. */
static bool take_sizes(struct schedule *s, const struct item *items, const struct entry *heard,
                       int count)
{
    const struct entry *end = heard + count;
    for (const struct item *item = items; item < items + count; item++)
        item->entry->size = heard->listed && heard->peer == edge_hash(item) ? heard++->size : 0;
    if (heard == end || !heard->listed)
        return true;
    s->mismatch = (struct mismatch){items->source, 0, LONGER_THAN_ROOM};
    return false;
}

static void answer(struct schedule *s, const bool *finished)
{
    (void)finished;
    struct relay_setup p = setup_of(s);
    struct items items = sorted(list_items(&p, INWARD));
    for (int first = 0, count; first < items.count; first += count) {
        count = message_length(items, first);
        if (!take_sizes(s, items.of + first, area_of(&p, AREA_SIZES_IN) + first, count))
            return;
    }
    s->stream = STREAM_ANSWERS;
    for (int row = 0; row < p.rows; row++) {
        struct entry *answers = area_of(&p, AREA_ANSWERS_OUT) + (size_t)row * p.room;
        size_t count = 0;
        EACH_ENTRY (entry, &p, row, INWARD, p.node.self)
            answers[count++] = *entry;
        if (row != p.own_row)
            send_data(s, group_rank(&p.node, row), in_notes(&p, answers, count), AT_START);
    }
    await_answers(&p);
}

static void swap_sizes(struct schedule *s, const bool *finished)
{
    (void)finished;
    struct relay_setup p = setup_of(s);
    step heard = AT_START;
    s->stream = STREAM_SIZES;
    for (enum direction direction = OUTWARD; direction <= INWARD; direction++) {
        struct items items = sorted(list_items(&p, direction));
        struct entry *sizes = area_of(&p, direction == OUTWARD ? AREA_SIZES_OUT : AREA_SIZES_IN);
        for (int i = 0; direction == OUTWARD && i < items.count; i++)
            sizes[i] = (struct entry){edge_hash(&items.of[i]), items.of[i].entry->size, true};
        for (int first = 0, count; first < items.count; first += count) {
            count = message_length(items, first);
            struct span message = in_notes(&p, sizes + first, (size_t)count);
            int relay = far_relay(&p, items.of[first].node);
            if (direction == OUTWARD)
                schedule_send(s, relay, message, AT_START);
            else
                heard = schedule_join(s, heard, schedule_receive(s, relay, message, AT_START));
        }
    }
    s->knows_receivers = true;
    schedule_extend(s, answer, 0, 0, 0, heard);
}

void sparse_smp(struct schedule *s)
{
    struct relay_setup p = setup_of(s);
    schedule_notes(s, (AREA_ANSWERS_IN * (size_t)p.rows + 1) * larger(p.room, 1) *
                          sizeof(struct entry));
    if (!s->notes)
        return;
    s->agreed_streams = ~(1U << STREAM_SIZES | 1U << STREAM_LINKS);
    /* A relay holds a node's short blocks twice in each direction. */
    size_t longest = smaller(LONGEST_RELAYED, SCRATCH_ALLOWANCE / 4 / larger(p.room, 1) /
                                                  (size_t)p.layout->most_per_node);
    for (enum direction direction = OUTWARD; direction <= INWARD; direction++) {
        struct links links = links_of(s, direction);
        struct entry *entry = list_of(&p, p.own_row, direction);
        for (const struct link *link = links.of; link < links.of + links.count; link++)
            if (is_far(&p, link->peer))
                *entry++ =
                    (struct entry){link->peer, announced_size(link->span.bytes, longest), true};
    }
    step listed = AT_START;
    s->stream = STREAM_LISTS;
    for (int relay = 0; relay < p.relays; relay++)
        if (relay != p.node.self)
            send_data(s, group_rank(&p.node, relay),
                      in_notes(&p, list_of(&p, p.own_row, OUTWARD), 2 * p.room), AT_START);
    for (int row = 0; row < p.rows; row++)
        if (row != p.own_row)
            listed = schedule_join(s, listed,
                                   receive_data(s, group_rank(&p.node, row),
                                                in_notes(&p, list_of(&p, row, OUTWARD), 2 * p.room),
                                                AT_START));
    if (p.is_relay)
        schedule_extend(s, swap_sizes, 0, 0, 0, listed);
    else
        await_answers(&p);
}
