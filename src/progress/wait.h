/* What choir's wait loops do in a turn (an iteration) that has found nothing to do. The policy
 * keeps short waits fast, never starves the host, and frees the core in long waits. A wait goes
 * through these stages:
 *
 * 1. While it is no longer than a short call, it only spins.
 * 2. Then its turns advance the tasks and test the host, since another rank may be held up by
 *    one-sided calls or messages to this one. It yields the core when others may need it.
 * 3. Once it has grown long, it sleeps between turns, unless the host has traffic (traffic.h)
 *    or the wait is only for the host's own requests. */
#ifndef CHOIR_PROGRESS_WAIT_H
#define CHOIR_PROGRESS_WAIT_H

#include "host/host.h"
#include "progress/progress.h"

enum {
    TURNS_OF_A_SHORT_WAIT = 64
};

/* What a wait is for: the calls of a context, or the calls behind `count` request handles. It is
 * all zeros if the wait is for neither. */
struct awaited {
    const struct context *context;
    const MPI_Request *handles;
    int count;
};

/* The slow path of wait_turn(), for stages 2 and 3. */
bool wait_turn_slow(unsigned turns, bool polls_host, const struct awaited *awaited);

/* Takes one idle turn. `*turns` starts at 0, and the caller resets it whenever its call makes
 * progress. `polls_host` may be false if the caller's loop calls the host anyway. Returns true now
 * and then, as a cue for the caller's own occasional checks. */
ALWAYS_INLINE bool wait_turn(unsigned *turns, bool polls_host, struct awaited awaited)
{
    between_polls();
    if (++*turns < TURNS_OF_A_SHORT_WAIT && !job.oversubscribed)
        return false;
    const struct awaited copy = awaited; /* so that a short wait need not store it */
    return wait_turn_slow(*turns, polls_host, &copy);
}

/* Takes one turn of a loop that waits for a task: advances the tasks, and calls wait_turn() if none
 * of them moved. */
static inline void wait_drive(unsigned *turns, bool polls_host, struct awaited awaited)
{
    if (progress_poll_by(*turns < TURNS_OF_A_SHORT_WAIT ? BY_QUICK_POLL : BY_PROGRAM))
        *turns = 0;
    else
        wait_turn(turns, polls_host, awaited);
}

/* Takes one turn of a loop that waits for something other than a collective call. */
static inline void wait_idle(unsigned *turns)
{
    wait_turn(turns, true, (struct awaited){0});
}

#endif
