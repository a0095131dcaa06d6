/* How the ranks of a team wake each other through their doorbells (doorbell.h).
 * tests/model/waking.pml checks that the protocol loses no wake-up if memory is sequentially
 * consistent.
 *
 * A thread that is about to sleep asks to be woken by the rank that it awaits, or by any rank. Each
 * rank looks for such requests after it has posted or read. It uses no fence for that, so on rare
 * occasions it misses a request that is made at that very moment. Such a sleep must therefore have
 * a time limit.
 *
 * A helper thread that is off duty has asked for nothing, and sleeps without a limit. Its rank
 * shows in its channel whether it owes the team work on queued nonblocking calls, and a peer that
 * is kept waiting then wakes the helper, which does that work until the program comes back. */
#ifndef CHOIR_SHM_WAKING_H
#define CHOIR_SHM_WAKING_H

#include "shm/team.h"

/* Asks the team to wake this rank's `sleeper`. Returns true if the same request was already in
 * place. To sleep, a thread takes a doorbell ticket, calls this, steps the team's call, and calls
 * this again. It may sleep if the step did nothing and the second call returned true. */
bool team_request_wake(struct team *team, enum sleeper sleeper);

/* Wakes the helper threads of the ranks that owe the team work and whose programs are not
 * attending to it. A waiting rank calls this every few tens of microseconds. */
void team_wake_helpers(struct team *team);

/* Returns what team_set_owed() last set. */
static inline bool team_is_owed(const struct team *team)
{
    /* Relaxed: the flag publishes no data. */
    return atomic_load_explicit(&team->own->owes, memory_order_relaxed);
}

/* Shows whether this rank has queued calls that the others may need, and that its helper can do. */
static inline void team_set_owed(struct team *team, bool owes)
{
    /* Relaxed: the flag publishes no data, and waiting peers read it again and again. */
    atomic_store_explicit(&team->own->owes, owes, memory_order_relaxed);
    team_note_change(team);
}

#endif
