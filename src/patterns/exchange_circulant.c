/* The exchanges in which all members talk to those at the same distances from themselves.
 *
 * Blocks are counted from a member's own. One round of an allgather takes it from holding the first
 * `few` to holding the first `many`: it gets those from `few * j` on from the member that far
 * ahead, for whom they are the first. A round of a reduce-scatter is the same backwards. Bruck's
 * algorithm multiplies up from 1 by the radix; the circulant one divides down from the size. */
#include "patterns/exchange.h"

/* Blocks that are consecutive round the ring: those up to the buffer's end, then any others. */
struct arc {
    struct span piece[2];
};

static struct arc arc_of(struct blocks blocks, const struct group *g, long first, int count)
{
    int start = (int)(first % g->size);
    int straight = count < g->size - start ? count : g->size - start;
    return (struct arc){{blocks_run(blocks, (struct interval){start, straight}),
                         blocks_run(blocks, (struct interval){0, count - straight})}};
}

/* How many blocks the members at this distance exchange in a round. */
static int share(long distance, int few, int many)
{
    return many - distance < few ? (int)(many - distance) : few;
}

/* What an allgather has done so far. The rank's own block is number `own` of `blocks`. */
struct gathering {
    struct blocks blocks;
    int own;
    step start, have, sent;
};

static void gather_round(struct schedule *s, const struct group *g, struct gathering *state,
                         int few, int many)
{
    step had = state->have;
    for (long distance = few; distance < many; distance += few) {
        int count = share(distance, few, many);
        struct arc in = arc_of(state->blocks, g, state->own + distance, count);
        struct arc out = arc_of(state->blocks, g, state->own, count);
        for (int i = 0; i < 2; i++) {
            if (in.piece[i].bytes)
                state->have = schedule_join(
                    s, state->have,
                    schedule_receive(s, group_peer(g, distance), in.piece[i], state->start));
            if (out.piece[i].bytes)
                state->sent = schedule_join(
                    s, state->sent, schedule_send(s, group_peer(g, -distance), out.piece[i], had));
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

/* Moves to `work` the blocks that the first round keeps but receives nothing for. */
static step keep_rest(struct schedule *s, const struct group *g, struct blocks from,
                      struct blocks work, int few, step after)
{
    int combined = share(few, few, g->size);
    struct arc old = arc_of(from, g, (long)g->self + combined, few - combined);
    struct arc new = arc_of(work, g, (long)g->self + combined, few - combined);
    for (int i = 0; i < 2; i++)
        after = copy_data(s, old.piece[i], new.piece[i], after);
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
            int count = share(distance, few, many);
            struct arc out = arc_of(from, g, g->self + distance, count);
            struct arc own = arc_of(distance == few ? from : work, g, g->self, count);
            struct arc sum = arc_of(work, g, g->self, count);
            for (int i = 0; i < 2; i++) {
                if (out.piece[i].bytes)
                    sent = schedule_join(
                        s, sent, schedule_send(s, group_peer(g, distance), out.piece[i], had));
                have = inbox_combine(s, inbox, group_peer(g, -distance), own.piece[i], sum.piece[i],
                                     have);
            }
        }
    }
    return schedule_join(s, have, sent);
}
