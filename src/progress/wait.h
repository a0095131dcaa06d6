/* What a wait loop does when it has found nothing to do. A wait goes through these stages:
 *
 * 1. While it is as short as a short call, it only spins.
 * 2. Then each turn drives the tasks and the host, since another rank may be held up by one-sided
 *    calls or messages to this one. It gives the core away when others may need it.
 * 3. Once it has grown long, it sleeps between its turns, unless the host has traffic. */
#ifndef CHOIR_PROGRESS_WAIT_H
#define CHOIR_PROGRESS_WAIT_H

#include "host/host.h"
#include "progress/progress.h"

enum {
    TURNS_OF_A_SHORT_WAIT = 64
};

/* What a wait is for: a context's calls, or those behind some handles, or neither. */
struct awaited {
    const struct context *context;
    const MPI_Request *handles;
    int count;
};

bool wait_rest(unsigned turns, bool nudges, const struct awaited *awaited);

/* One turn. `turns` starts at 0, and the caller resets it when its call has moved. A loop that
 * calls the host anyway need not nudge it. True now and then, for other rare things. */
ALWAYS_INLINE bool wait_turn(unsigned *turns, bool nudges, struct awaited awaited)
{
    between_polls();
    if (++*turns < TURNS_OF_A_SHORT_WAIT && !job.oversubscribed)
        return false;
    const struct awaited copy = awaited; /* so that a short wait need not store it */
    return wait_rest(*turns, nudges, &copy);
}

/* The same for a loop that waits for a task. */
static inline void wait_drive(unsigned *turns, bool nudges, struct awaited awaited)
{
    if (progress_poll_by(*turns < TURNS_OF_A_SHORT_WAIT ? BY_QUICK_POLL : BY_PROGRAM))
        *turns = 0;
    else
        wait_turn(turns, nudges, awaited);
}

/* For a loop that waits for no call. */
static inline void wait_idle(unsigned *turns)
{
    wait_turn(turns, true, (struct awaited){0});
}

#endif
