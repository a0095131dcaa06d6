/* Bruck's alltoall (Bruck, Ho, Kipnis, Upfal and Weathersby 1997). Write the distance that a block
 * must travel in base k. In the round of weight w = k^r, the blocks whose digit r is z move z * w
 * ranks on, together in one message. Between rounds, a rank keeps the block of distance d in the
 * place in its output where the last block of that distance will end up, so nothing has to be
 * rotated.
 *
 * Costs ceil(log_k p) (alpha + p n beta (k - 1) / k) for blocks of n bytes. Works for any p.
 *
 * With lists of counts, no rank knows the sizes of the blocks that pass through it. Then a message
 * of sizes goes just ahead of each message of blocks (Fan, Gilray, Pascucci, Huang, Micinski and
 * Kumar 2022), blocks in transit are kept in scratch space, and long blocks go straight to their
 * receivers instead. */
#include "algorithms/builders.h"
#include "algorithms/straight.h"
#include "base/arithmetic.h"
#include "patterns/blocks.h"
#include "patterns/copier.h"
#include "patterns/tree.h"

#include <stdint.h>

/* Beyond this, passing a block on several times costs more than a message of its own. */
#define LONGEST_PASSED_ON (KIB / 2)

enum {
    USUAL_RADIX = 4,
    STREAM_SIZES = 1,
    STREAM_BLOCKS
};

/* The state of the algorithm. With lists of counts it lies at the start of the notes, where each
 * extender finds it. */
struct bruck {
    struct group g;
    struct blocks in, out;
    int radix;
    long weight;    /* of the current round */
    size_t longest; /* the longest block that is passed on; without counts, every block */
    struct span outgoing, incoming, in_transit;
    step packed, sent, unpacked; /* the latest steps that filled, sent and emptied those buffers */
    /* For each distance, the announced_size() of the block that this rank holds. It is NULL without
     * lists of counts. */
    uint16_t *sizes;
    size_t noted;       /* the bytes of the notes that are in use */
    size_t sizes_ahead; /* the offset in the notes of this round's incoming sizes */
};

/* first_distance() and this list the distances whose blocks make the same hop in this round, from
 * the largest down; 0 ends the list. In that order their places in the output ascend, so that
 * adjacent ones are copied in one step. */
static long next_distance(const struct bruck *b, long distance)
{
    if (distance % b->weight > 0)
        return distance - 1;
    long below = distance - b->weight * (b->radix - 1) - 1;
    return below > 0 ? below : 0;
}

static long first_distance(const struct bruck *b, long hop)
{
    long period = b->weight * b->radix;
    long last = (b->g.size - 1 - hop) / period * period + hop + b->weight - 1;
    return last < b->g.size ? last : b->g.size - 1;
}

static bool in_round(const struct bruck *b, long hop)
{
    return hop < b->g.size && hop < b->weight * b->radix;
}

/* Returns where this rank keeps the block of that distance. `arrived` says that the block has
 * reached its destination. */
static struct span holding_place(const struct bruck *b, long distance, bool arrived)
{
    size_t bytes = b->sizes ? bytes_passed_on(b->sizes[distance]) : b->longest;
    if (b->sizes && !arrived)
        return subspan(b->in_transit, (size_t)distance * b->longest, bytes);
    return subspan(block_at(b->out, group_peer(&b->g, -distance)), 0, bytes);
}

static uint16_t *note_at(const struct schedule *s, size_t offset)
{
    return (uint16_t *)s->notes + offset / sizeof(uint16_t);
}

static void send_blocks(struct schedule *s, struct bruck *b)
{
    struct copier copier = copier_open(schedule_join(s, b->sent, b->unpacked));
    size_t end = 0;
    s->stream = STREAM_BLOCKS;
    for (long hop = b->weight; in_round(b, hop); hop += b->weight) {
        size_t start = end;
        for (long d = first_distance(b, hop); d; d = next_distance(b, d)) {
            struct span from = holding_place(b, d, false);
            if (d % b->weight == 0) /* its first hop */
                from = subspan(block_at(b->in, group_peer(&b->g, d)), 0, from.bytes);
            copier_add(s, &copier, from, subspan(b->outgoing, end, from.bytes));
            end += from.bytes;
        }
        b->packed = copier_close(s, &copier);
        struct span message = subspan(b->outgoing, start, end - start);
        b->sent =
            schedule_join(s, b->sent, send_data(s, group_peer(&b->g, hop), message, b->packed));
    }
}

static void receive_blocks(struct schedule *s, struct bruck *b)
{
    const uint16_t *noted = b->sizes ? note_at(s, b->sizes_ahead) : NULL;
    step room = b->unpacked;
    size_t start = 0;
    s->stream = STREAM_BLOCKS;
    b->unpacked = schedule_join(s, b->unpacked, b->packed);
    for (long hop = b->weight; in_round(b, hop); hop += b->weight) {
        size_t bytes = 0;
        for (long d = first_distance(b, hop); d; d = next_distance(b, d)) {
            size_t length = noted ? bytes_passed_on(b->sizes[d] = *noted++) : b->longest;
            int source = group_peer(&b->g, -d);
            if (noted && d < b->weight * b->radix &&
                !block_fits(s, source, b->sizes[d], block_at(b->out, source).bytes))
                return;
            bytes += length;
        }
        step here =
            receive_data(s, group_peer(&b->g, -hop), subspan(b->incoming, start, bytes), room);
        struct copier copier = copier_open(schedule_join(s, here, b->unpacked));
        for (long d = first_distance(b, hop); d; d = next_distance(b, d)) {
            struct span to = holding_place(b, d, d < b->weight * b->radix);
            copier_add(s, &copier, subspan(b->incoming, start, to.bytes), to);
            start += to.bytes;
        }
        b->unpacked = copier_close(s, &copier);
    }
}

static struct bruck begin(struct schedule *s, size_t longest)
{
    struct bruck b = {.g = group_all(s),
                      .in = view_by_rank(s, BUFFER_INPUT),
                      .out = view_by_rank(s, BUFFER_OUTPUT),
                      .radix = chosen_radix(s, USUAL_RADIX),
                      .weight = 1,
                      .longest = longest,
                      .packed = AT_START,
                      .sent = AT_START,
                      .unpacked = AT_START};
    b.outgoing = schedule_scratch(s, (size_t)b.g.size * longest);
    b.incoming = schedule_scratch(s, (size_t)b.g.size * longest);
    return b;
}

void alltoall_bruck(struct schedule *s)
{
    struct bruck b = begin(s, s->problem->shape.bytes);
    for (; b.weight < b.g.size; b.weight *= b.radix) {
        send_blocks(s, &b);
        receive_blocks(s, &b);
    }
    copy_data(s, block_at(b.in, b.g.self), block_at(b.out, b.g.self), AT_START);
}

/* Sends the sizes of this round's outgoing blocks. Returns a step that finishes when those of the
 * incoming blocks have arrived. */
static step exchange_sizes(struct schedule *s, struct bruck *b)
{
    size_t room = (size_t)b->g.size * sizeof *b->sizes;
    step known = AT_START;
    s->stream = STREAM_SIZES;
    struct span message = {BUFFER_NOTES, (ptrdiff_t)b->noted, 0};
    for (long hop = b->weight; in_round(b, hop); hop += b->weight) {
        message = subspan(message, message.bytes, 0);
        for (long d = first_distance(b, hop); d; d = next_distance(b, d)) {
            *note_at(s, (size_t)message.offset + message.bytes) = b->sizes[d];
            message.bytes += sizeof *b->sizes;
        }
        struct span answer = subspan(message, room, message.bytes);
        known =
            schedule_join(s, known, schedule_receive(s, group_peer(&b->g, -hop), answer, AT_START));
        schedule_send(s, group_peer(&b->g, hop), message, AT_START);
    }
    b->sizes_ahead = b->noted + room;
    b->noted += 2 * room;
    return known;
}

static void end_round(struct schedule *s, const bool *finished);

static bool comes_straight(const struct schedule *s, int sender)
{
    const struct bruck *b = s->notes;
    return b->sizes[(b->g.self + b->g.size - sender) % b->g.size] == GOES_STRAIGHT;
}

static void begin_round(struct schedule *s, struct bruck *b)
{
    if (b->weight >= b->g.size) {
        straight_receive(s, comes_straight);
        return;
    }
    step known = exchange_sizes(s, b);
    send_blocks(s, b);
    schedule_extend(s, end_round, 0, 0, 0, known);
}

static void end_round(struct schedule *s, const bool *finished)
{
    (void)finished;
    struct bruck *b = s->notes;
    receive_blocks(s, b);
    b->weight *= b->radix;
    begin_round(s, b);
}

void alltoall_bruck_with_counts(struct schedule *s)
{
    size_t ranks = (size_t)s->problem->shape.layout->ranks;
    size_t rounds = (size_t)tree_depth((int)ranks, chosen_radix(s, USUAL_RADIX));
    /* In a single round no block is passed on, and sizes would only add messages. */
    size_t longest = rounds > 1 ? smaller(LONGEST_PASSED_ON, SCRATCH_ALLOWANCE / 4 / ranks) : 0;
    if (!longest) {
        alltoall_pairwise(s);
        return;
    }
    size_t room = ranks * sizeof(uint16_t);
    schedule_notes(s, sizeof(struct bruck) + (1 + 2 * rounds) * room);
    struct bruck *b = s->notes;
    if (!b)
        return;
    *b = begin(s, longest);
    b->in_transit = schedule_scratch(s, ranks * b->longest);
    b->sizes = note_at(s, sizeof *b);
    b->noted = sizeof *b + room;
    for (int d = 1; d < b->g.size; d++)
        b->sizes[d] = announced_size(block_at(b->in, group_peer(&b->g, d)).bytes, longest);
    begin_round(s, b);
    straight_send(s, longest);
}
