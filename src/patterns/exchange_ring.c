/* Ring allgather and reduce-scatter, in which every member talks only to its two neighbours. Each
 * takes size - 1 rounds of one block. */
#include "patterns/exchange.h"

#include "patterns/window.h"

enum {
    RING_WINDOW = 4 /* the most receives, and the most sends, that an allgather has in flight */
};

static bool holds(struct interval run, int member)
{
    return member >= run.first && member - run.first < run.count;
}

/* The ring allgather. It goes through the blocks in the order in which they reach this member,
 * receives each that is not in `held`, and passes on each that is not in `next_holds`. */
static step circulate(struct schedule *s, const struct group *g, struct blocks blocks,
                      int direction, struct interval held, struct interval next_holds, step after)
{
    int next = group_peer(g, direction);
    int previous = group_peer(g, -direction);
    struct window receives = window_open(RING_WINDOW, after);
    struct window sends = window_open(RING_WINDOW, after);
    step sent = AT_START;
    for (int round = 0; round < g->size; round++) {
        int owner = group_shift(g, -direction * round);
        struct span block = block_at(blocks, owner);
        if (!block.bytes)
            continue;
        step have = AT_START;
        if (!holds(held, owner))
            have = window_pass(&receives,
                               schedule_receive(s, previous, block, window_gate(&receives)));
        if (holds(next_holds, owner))
            continue;
        /* If this member starts with several blocks, it sends them one at a time. Otherwise the
         * first, which has farthest to go, would share the link with the rest. */
        bool one_at_a_time = held.count > 1 && holds(held, owner);
        step ready = schedule_join(s, one_at_a_time ? sent : have, window_gate(&sends));
        sent = window_pass(&sends, one_at_a_time ? schedule_send_synchronous(s, next, block, ready)
                                                 : schedule_send(s, next, block, ready));
    }
    return schedule_join(s, window_close(s, &receives), window_close(s, &sends));
}

step ring_allgather(struct schedule *s, const struct group *g, struct blocks blocks, int direction,
                    step after)
{
    return circulate(s, g, blocks, direction, (struct interval){g->self, 1},
                     (struct interval){group_shift(g, direction), 1}, after);
}

step ring_complete(struct schedule *s, const struct group *g, struct blocks blocks,
                   struct interval held, struct interval next_holds, step after)
{
    return circulate(s, g, blocks, 1, held, next_holds, after);
}

step ring_reduce_scatter(struct schedule *s, const struct group *g, struct blocks from,
                         struct blocks work, struct inbox *inbox, int direction, step after)
{
    if (g->size == 1)
        return copy_data(s, block_at(from, 0), block_at(work, 0), after);
    int next = group_peer(g, direction);
    int previous = group_peer(g, -direction);
    struct span outgoing = block_at(from, group_shift(g, -direction));
    step have = after;
    step sent = AT_START;
    for (int round = 2; round <= g->size; round++) {
        sent = schedule_join(s, sent, send_data(s, next, outgoing, have));
        int owner = group_shift(g, -direction * round);
        outgoing = block_at(work, owner);
        have = inbox_combine(s, inbox, previous, block_at(from, owner), outgoing, after);
    }
    return schedule_join(s, sent, have);
}
