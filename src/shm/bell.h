/* A rank's bell: the futexes on which its threads sleep, in memory that the node's ranks share.
 *
 * A sleeper takes a ticket, looks once more for work, and sleeps only if the bell has not rung
 * since the ticket. So no ring is lost. */
#ifndef CHOIR_SHM_BELL_H
#define CHOIR_SHM_BELL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum sleeper {
    PROGRAM_SLEEPS, /* any of the program's threads, in a long wait */
    HELPER_SLEEPS,
    SLEEPERS
};

/* Zeroed, it is ready. */
struct bell {
    /* The program adds one as it begins to work on its queued calls, and one as it ends. */
    _Atomic uint64_t visits;
    atomic_int asleep; /* its threads that will work on them as soon as they wake */
    /* The value of `visits` for which a peer last called the helper, who is on duty until that
     * changes. */
    _Atomic uint64_t called_at;
    _Atomic uint32_t rings[SLEEPERS];
};

static inline uint32_t bell_ticket(const struct bell *doorbell, enum sleeper sleeper)
{
    /* Acquire: after a ring, the look for work sees what the ringer did. */
    return atomic_load_explicit(&doorbell->rings[sleeper], memory_order_acquire);
}

void bell_ring(struct bell *doorbell, enum sleeper sleeper);

/* For at most so long, which may be INFINITY. Returns whether the bell has rung. */
bool bell_sleep(struct bell *doorbell, enum sleeper sleeper, uint32_t ticket, double seconds);

/* For a peer that needs the bell's owner. It calls the helper if the program has stayed away since
 * the peer last came here, and at most once for each absence. `visits` is the peer's to keep. */
void bell_call_helper(struct bell *doorbell, uint64_t *visits);

static inline bool bell_wants_helper(const struct bell *doorbell)
{
    return atomic_load_explicit(&doorbell->called_at, memory_order_relaxed) ==
               atomic_load_explicit(&doorbell->visits, memory_order_relaxed) &&
           !atomic_load_explicit(&doorbell->asleep, memory_order_relaxed);
}

/* Only one thread at a time may count. */
static inline void bell_count_visit(struct bell *doorbell)
{
    uint64_t visits = atomic_load_explicit(&doorbell->visits, memory_order_relaxed);
    atomic_store_explicit(&doorbell->visits, visits + 1, memory_order_relaxed);
}

#endif
