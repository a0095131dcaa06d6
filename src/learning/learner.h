/* What a communicator has learnt of its calls: for each kind, the prediction or the winner of a
 * race. A kind is a collective, a size class and a kind of operation.
 *
 * Apart from `unusual`, all of this changes only with the count of calls and with times that the
 * ranks have pooled, so it is the same on all of them. Only the thread whose turn it is to call a
 * collective uses it. */
#ifndef CHOIR_LEARNING_LEARNER_H
#define CHOIR_LEARNING_LEARNER_H

#include "base/speed.h"
#include "select/race.h"
#include "select/select.h"

enum {
    KEPT_KINDS = 32
};

struct kind;

/* On one node `shm` seldom loses and a call takes 100 ns, so no call looks for its kind. Each only
 * pays for its size from a credit, and the one that finds none left gets a race. */
struct learner {
    struct account_of_calls {
        uint32_t spent;
        uint32_t watched; /* a bit for each size class that has a kind */
    } of[COLLECTIVES];
    uint32_t credit;
    /* This rank's own, by collective: a bit for each size class in which it has made a call that
     * the host is not trusted with. The ranks pool that with their times. */
    uint32_t unusual[COLLECTIVES];
    /* From the first MPI_Comm_idup on. Open MPI may make communicators in a blocking collective,
     * and that collides with a duplication. No rank can tell when the others have finished one. */
    bool bars_host;
    struct kind *kinds[KEPT_KINDS]; /* the most recently used first */
};

ALWAYS_INLINE uint32_t watch_bit(size_t bytes)
{
    return 1U << size_class(bytes) % 32;
}

/* False, with nothing paid, if the credit has run out. */
ALWAYS_INLINE bool learner_pay(struct learner *learner, enum collective collective, size_t bytes)
{
    size_t price = collective_pairs_ranks(collective) ? 16 * KIB : smaller(bytes + KIB, 256 * KIB);
    uint32_t spent = learner->of[collective].spent + (uint32_t)price;
    if (UNLIKELY(spent > learner->credit))
        return false;
    learner->of[collective].spent = spent;
    return true;
}

/* For the shortcut: whether a blocking call may run by `shm` with nothing more to do. */
ALWAYS_INLINE bool learner_lets_pass(struct learner *learner, enum collective collective,
                                     size_t bytes)
{
    uint32_t watched = learner->of[collective].watched;
    return (LIKELY(!watched) ||
            !(watched & watch_bit(collective_pairs_ranks(collective) ? 0 : bytes))) &&
           learner_pay(learner, collective, bytes);
}

/* For a zeroed one. */
void learner_open(struct learner *learner);

/* Starts a duplicate from what its parent has settled. False without memory. */
bool learner_inherit(struct learner *learner, const struct learner *parent);

/* Abandons its races and forgets all kinds. It never waits. */
void learner_close(struct learner *learner);

struct arguments;
struct call;

/* Completes or overrules a choice that nothing forced or tuned. Only a blocking call races or
 * waits. Sets the call's `race` and `pooling_calls`. Returns an MPI error code. */
int learner_choose(struct call *call, const struct arguments *given, struct choice *choice);

#endif
