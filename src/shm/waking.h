/* How the ranks of a team wake each other (bell.h). tests/model/waking.pml checks this.
 *
 * A thread that is about to sleep asks to be woken by the rank that it awaits, or by any. Each rank
 * looks for such requests after it has posted or read. It pays no fence for that, so on rare
 * occasions it misses one that is made at that very moment. Such a sleep therefore has a limit.
 *
 * A helper that is off duty has asked for nothing, and sleeps without a limit. Its rank shows in
 * the channel whether it owes the team anything, and a peer that waits calls the helper then. */
#ifndef CHOIR_SHM_WAKING_H
#define CHOIR_SHM_WAKING_H

#include "shm/team.h"

/* Call it after the ticket, step the team's call, and call it again. If that step did nothing and
 * the second returns true, since the request was still the right one, the thread may sleep. */
bool team_request_wake(struct team *team, enum sleeper sleeper);

/* For a rank that waits, every few tens of microseconds. */
void team_call_helpers(struct team *team);

static inline bool team_is_owed(const struct team *team)
{
    return atomic_load_explicit(&team->own->owes, memory_order_relaxed);
}

/* Shows whether this rank has queued calls that the others may need, and that its helper can do. */
static inline void team_set_owed(struct team *team, bool owes)
{
    atomic_store_explicit(&team->own->owes, owes, memory_order_relaxed);
    team_note_change(team);
}

#endif
