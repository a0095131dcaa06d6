/* The learner holds what a communicator has learnt about its calls, and runs its races
 * (race/race.h). For each call class it knows which algorithm to use: the predicted one, or the
 * winner of a race. A call class is a collective, a size class and a kind of operation.
 *
 * Most calls never reach the learner. A call that finds a cached plan only subtracts the plan's
 * charge from a budget, a counter that the learner owns (plan/plan.h). The learner sees a call when
 * it finds no plan, or when that budget no longer covers the charge, and it subtracts the same
 * amounts. So the learner's state does not depend on which plans a rank has cached. Apart from
 * `unusual`, it changes only with the count of calls and with times that the ranks have reduced,
 * and is therefore the same on all ranks.
 *
 * There is no lock. Only the thread that is calling a collective on the communicator uses its
 * learner. */
#ifndef CHOIR_LEARNING_LEARNER_H
#define CHOIR_LEARNING_LEARNER_H

#include "base/compiler.h"
#include "race/race.h"
#include "select/select.h"

enum {
    KEPT_CLASSES = 32 /* the most call classes that a communicator remembers */
};

struct call_class;

struct learner {
    /* A budget for each collective, in the units of learner_charge(). On one node `shm` seldom
     * loses, so a call class is kept only while it races or has another winner. A call whose class
     * is not kept subtracts its charge from its collective's budget. The call that finds too little
     * left starts a race for its class, and the budget is refilled. */
    uint32_t budgets[COLLECTIVES];
    uint32_t full_budget; /* what a budget is refilled to; it grows with each refill */
    /* For each collective, a bit for each size class in which this rank has made an unusual call:
     * one that the host is not trusted with (see note_if_unusual() in learner.c). The bits differ
     * between ranks, which combine them when they reduce their times. */
    uint32_t unusual[COLLECTIVES];
    bool bars_host; /* see learner_bar_host() */
    /* The number of `classes`, and the clock hand: the index of the next class to consider for
     * eviction. */
    int count, hand;
    struct call_class *classes[KEPT_CLASSES];
};

/* Returns what a call on one node subtracts from its collective's budget. The charge is in bytes,
 * and roughly proportional to the call's time. It is fixed for gathers, scatters and alltoalls,
 * where ranks may give different sizes but must all subtract the same. */
ALWAYS_INLINE uint32_t learner_charge(enum collective collective, size_t bytes)
{
    return (uint32_t)(collective_pairs_ranks(collective) ? 16 * KIB
                                                         : smaller(bytes + KIB, 256 * KIB));
}

/* Returns the bit in `unusual` for calls of this size. */
static inline uint32_t learner_size_bit(size_t bytes)
{
    return 1U << size_class(bytes) % 32;
}

/* Records that this rank has made a call that the host is not trusted with. */
static inline void learner_note_unusual(struct learner *learner, enum collective collective,
                                        size_t bytes)
{
    learner->unusual[collective] |= learner_size_bit(bytes);
}

/* Initialises a learner, which must be zeroed. */
void learner_open(struct learner *learner);

/* Gives the learner of a duplicated communicator the parent's call classes that have finished a
 * race. Returns false if memory runs out. */
bool learner_inherit(struct learner *learner, const struct learner *parent);

/* Abandons the learner's races and frees its call classes. It never waits for another rank. */
void learner_close(struct learner *learner);

struct arguments;
struct communicator;
struct plan;

/* Keeps the host out of this communicator's races from here on, and stops using it where it has
 * won. MPI_Comm_idup calls this: Open MPI may create communicators inside a blocking collective,
 * and that collides with a duplication in progress. The bar is permanent, because no rank can tell
 * when the others have finished the duplication. */
void learner_bar_host(struct communicator *communicator);

/* Chooses the algorithm for a call that no setting or tuning rule, other than a learnt one, has
 * decided. On entry `choice` is `shm` or has no algorithm; on return it is the predicted choice,
 * the winner of a race or a candidate on trial. `learnt` is NULL, or the choice of a learnt rule
 * from a tuning file, with which a new call class starts. Only a blocking call takes part in a race
 * or waits for other ranks.
 *
 * The function also fills in the draft plan: the budget and the charge for later calls, the race
 * that wants this call timed, how far the time reduction has come, and whether the plan is
 * resizable, which it is if calls of other sizes would get the same choice. Returns an MPI error
 * code. */
int learner_choose(struct plan *draft, const struct arguments *given, const struct choice *learnt,
                   struct choice *choice);

#endif
