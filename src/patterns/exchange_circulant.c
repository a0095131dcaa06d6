/* The exchanges in which every member talks to the members at the same distances from itself:
 * Bruck's allgather (Bruck, Ho, Kipnis, Upfal and Weathersby 1997), and the circulant allgather and
 * reduce-scatter (Träff 2024).
 *
 * Count the blocks from a member's own. One round of an allgather takes the member from holding the
 * first `few` blocks to holding the first `many`. For j = 1, 2, ... it receives the blocks from
 * number j * few on from the member j * few places ahead, for whom they are the first. A round of a
 * reduce-scatter does the same backwards.
 *
 * The two algorithms differ in their values of `few`. Bruck's multiplies up from 1 by the radix,
 * and the circulant one divides down from the group's size. */
#include "patterns/exchange.h"

/* Blocks that are consecutive round the ring. The first span has those up to the end of the buffer,
 * and the second those that wrap round to its start, if any. */
struct arc {
    struct span span[2];
};

static struct arc arc_of(struct blocks blocks, const struct group *g, long first, int count)
{
    int start = (int)(first % g->size);
    int straight = count < g->size - start ? count : g->size - start;
    return (struct arc){{blocks_run(blocks, (struct interval){start, straight}),
                         blocks_run(blocks, (struct interval){0, count - straight})}};
}

/* Returns how many blocks two members at this distance exchange in the round from `few` to
 * `many`. */
static int blocks_exchanged(long distance, int few, int many)
{
    return many - distance < few ? (int)(many - distance) : few;
}

/* The state of an allgather between its rounds. */
struct gathering {
    struct blocks blocks;
    int own; /* the index in `blocks` of this rank's own block */
    /* Receives wait for `start`. `have` finishes when all receives so far have, and `sent` when all
     * sends so far have. */
    step start, have, sent;
};

static void gather_round(struct schedule *s, const struct group *g, struct gathering *state,
                         int few, int many)
{
    step had = state->have;
    for (long distance = few; distance < many; distance += few) {
        int count = blocks_exchanged(distance, few, many);
        struct arc in = arc_of(state->blocks, g, state->own + distance, count);
        struct arc out = arc_of(state->blocks, g, state->own, count);
        for (int i = 0; i < 2; i++) {
            if (in.span[i].bytes)
                state->have = schedule_join(
                    s, state->have,
                    schedule_receive(s, group_peer(g, distance), in.span[i], state->start));
            if (out.span[i].bytes)
                state->sent = schedule_join(
                    s, state->sent, schedule_send(s, group_peer(g, -distance), out.span[i], had));
        }
    }
}

static step bruck(struct schedule *s, const struct group *g, struct gathering state, int radix)
{
    for (long few = 1; few < g->size; few *= radix)
        gather_round(s, g, &state, (int)few, few * radix < g->size ? (int)(few * radix) : g->size);
    return schedule_join(s, state.have, state.sent);
}

step bruck_allgather(struct schedule *s, const struct group *g, struct blocks blocks, int radix,
                     step after)
{
    return bruck(s, g, (struct gathering){blocks, g->self, after, after, AT_START}, radix);
}

step bruck_allgather_rotated(struct schedule *s, const struct group *g, struct blocks blocks,
                             int radix, step after)
{
    return bruck(s, g, (struct gathering){blocks, 0, after, after, AT_START}, radix);
}

/* Returns many / radix, rounded up: how many blocks a member holds one round earlier in a circulant
 * allgather. */
static int fewer(int many, int radix)
{
    return (many - 1) / radix + 1;
}

step circulant_allgather(struct schedule *s, const struct group *g, struct blocks blocks, int radix,
                         step after)
{
    struct gathering state = {blocks, g->self, after, after, AT_START};
    for (int few = 1; few < g->size;) {
        int many = g->size;
        while (fewer(many, radix) > few)
            many = fewer(many, radix);
        gather_round(s, g, &state, few, many);
        few = many;
    }
    return schedule_join(s, state.have, state.sent);
}

/* The first round of a reduce-scatter keeps `few` blocks, but may receive nothing for the last of
 * them. This copies those from `from` to `work`, where the later rounds read them. */
static step keep_rest(struct schedule *s, const struct group *g, struct blocks from,
                      struct blocks work, int few, step after)
{
    int combined = blocks_exchanged(few, few, g->size);
    struct arc old = arc_of(from, g, (long)g->self + combined, few - combined);
    struct arc new = arc_of(work, g, (long)g->self + combined, few - combined);
    for (int i = 0; i < 2; i++)
        after = copy_data(s, old.span[i], new.span[i], after);
    return after;
}

step circulant_reduce_scatter(struct schedule *s, const struct group *g, struct blocks from,
                              struct blocks work, struct inbox *inbox, int radix, step after)
{
    step have = keep_rest(s, g, from, work, fewer(g->size, radix), after);
    step sent = AT_START;
    for (int many = g->size; many > 1; many = fewer(many, radix), from = work) {
        int few = fewer(many, radix);
        step had = many == g->size ? after : have;
        for (long distance = few; distance < many; distance += few) {
            int count = blocks_exchanged(distance, few, many);
            struct arc out = arc_of(from, g, g->self + distance, count);
            struct arc own = arc_of(distance == few ? from : work, g, g->self, count);
            struct arc sum = arc_of(work, g, g->self, count);
            for (int i = 0; i < 2; i++) {
                if (out.span[i].bytes)
                    sent = schedule_join(
                        s, sent, schedule_send(s, group_peer(g, distance), out.span[i], had));
                have = inbox_combine(s, inbox, group_peer(g, -distance), own.span[i], sum.span[i],
                                     have);
            }
        }
    }
    return schedule_join(s, have, sent);
}
