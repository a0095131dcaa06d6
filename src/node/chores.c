#include "node/chores.h"

#include "base/speed.h"

enum {
    LINE = 64,
    FIRST_LEVEL_CACHE = 48 * KIB,
    /* A shorter post has been read before a sweep gets to it. */
    SHORTEST_SWEPT = 8192,
    SWEPT_IN_A_TURN = 64 * LINE,
    CLAIMED_IN_A_TURN = 16 * LINE
};

/* Not all zero, or its pages might be one and the same. */
static const char broom[FIRST_LEVEL_CACHE] = {1};

void chores_after_post(struct chores *chores, size_t bytes, struct stretch next)
{
    chores->unswept = bytes >= SHORTEST_SWEPT ? sizeof broom : 0;
    chores->chunk = next;
}

static void sweep(struct chores *chores)
{
    chores->unswept -= SWEPT_IN_A_TURN;
#pragma GCC unroll 16
    for (size_t at = 0; at < SWEPT_IN_A_TURN; at += LINE)
        (void)*(const volatile char *)&broom[chores->unswept + at];
}

static void claim(struct stretch *stretch)
{
    size_t bytes = smaller(stretch->bytes, CLAIMED_IN_A_TURN);
    for (size_t at = 0; at < bytes; at += LINE)
        prefetch_to_write(stretch->start + at);
    *stretch = (struct stretch){stretch->start + bytes, stretch->bytes - bytes};
}

void chores_do_some(struct chores *chores)
{
    if (chores->unswept)
        sweep(chores);
    else
        claim(chores->output.bytes ? &chores->output : &chores->chunk);
}
