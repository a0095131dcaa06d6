/* A rank's doorbell: the futexes on which its threads sleep. It lies in shared memory, so any rank
 * of the node can ring it.
 *
 * A thread that wants to sleep takes a ticket, looks once more for work, and then sleeps only if
 * the doorbell has not rung since it took the ticket. So no ring is lost.
 *
 * The doorbell also shows whether the program is attending to its queued nonblocking calls, so that
 * a peer can tell when to wake the helper thread instead. */
#ifndef CHOIR_SHM_DOORBELL_H
#define CHOIR_SHM_DOORBELL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Who sleeps. Each kind has a futex of its own. */
enum sleeper {
    PROGRAM_SLEEPS, /* any of the program's threads, in a long wait */
    HELPER_SLEEPS,
    SLEEPERS
};

/* A zeroed doorbell is ready for use. */
struct doorbell {
    /* Counts the program's visits to its queued calls. The program adds one as it begins to work on
     * them and one as it stops, so the count is odd during a visit. */
    _Atomic uint64_t visits;
    /* How many of the program's threads are asleep in a wait. They work on the queued calls as soon
     * as they wake. */
    atomic_int asleep;
    /* The value of `visits` for which a peer last woke the helper thread. The helper is on duty
     * until `visits` changes. */
    _Atomic uint64_t called_at;
    /* The futex words, which count the rings. */
    _Atomic uint32_t rings[SLEEPERS];
};

/* Returns the ticket for a later doorbell_sleep(). */
static inline uint32_t doorbell_ticket(const struct doorbell *doorbell, enum sleeper sleeper)
{
    /* Acquire: after a ring, the look for work sees what the ringer did. */
    return atomic_load_explicit(&doorbell->rings[sleeper], memory_order_acquire);
}

/* Wakes all threads that sleep as `sleeper`, and makes their tickets out of date. */
void doorbell_ring(struct doorbell *doorbell, enum sleeper sleeper);

/* Sleeps until the doorbell rings, but for at most `seconds`, which may be INFINITY. Returns
 * whether it has rung since the ticket was taken. */
bool doorbell_sleep(struct doorbell *doorbell, enum sleeper sleeper, uint32_t ticket,
                    double seconds);

/* Called repeatedly by a peer that is waiting for the doorbell's owner. It wakes the owner's helper
 * thread if the program has made no visit since the peer's previous call, and at most once for each
 * such absence. The peer keeps `*visits` from call to call. */
void doorbell_wake_helper(struct doorbell *doorbell, uint64_t *visits);

/* Returns whether a peer has woken the helper thread and the program has not come back since. */
static inline bool doorbell_wants_helper(const struct doorbell *doorbell)
{
    /* Relaxed: these words publish no data. A helper that has been woken sees `called_at` through
     * the acquire in doorbell_ticket(). */
    return atomic_load_explicit(&doorbell->called_at, memory_order_relaxed) ==
               atomic_load_explicit(&doorbell->visits, memory_order_relaxed) &&
           !atomic_load_explicit(&doorbell->asleep, memory_order_relaxed);
}

/* Counts the beginning or the end of a visit. Only one thread at a time may call this. */
static inline void doorbell_count_visit(struct doorbell *doorbell)
{
    /* Relaxed: there is one writer at a time, and the count publishes no data. */
    uint64_t visits = atomic_load_explicit(&doorbell->visits, memory_order_relaxed);
    atomic_store_explicit(&doorbell->visits, visits + 1, memory_order_relaxed);
}

#endif
