/* What a communicator has learnt of its calls: for each call class, the prediction or the winner of
 * a race. A class is a collective, a size class and a kind of operation.
 *
 * The learner sees only the calls that find no plan or cannot pay for it (plan/plan.h). The others
 * pay from its credits, just as they would here. So apart from `unusual`, all of this changes only
 * with the count of calls and with times that the ranks have reduced, and is the same on all of
 * them. Only the thread whose turn it is to call a collective uses it. */
#ifndef CHOIR_LEARNING_LEARNER_H
#define CHOIR_LEARNING_LEARNER_H

#include "base/compiler.h"
#include "race/race.h"
#include "select/select.h"

enum {
    KEPT_CLASSES = 32
};

struct call_class;

struct learner {
    /* On one node `shm` seldom loses, so a class is kept only while it races or has another winner.
     * The other calls pay for their size from their collective's credit. The one that finds too
     * little left gets a race for its class, and the credit is filled again. */
    uint32_t credits[COLLECTIVES];
    uint32_t full_credit;
    /* This rank's own, by collective: a bit for each size class in which it has made a call that
     * the host is not trusted with. The ranks reduce that with their times. */
    uint32_t unusual[COLLECTIVES];
    bool bars_host;
    int count, hand; /* of `classes`; the hand points at the next that may have to make way */
    struct call_class *classes[KEPT_CLASSES];
};

/* What a call on one node pays: about its time. */
ALWAYS_INLINE uint32_t learner_price(enum collective collective, size_t bytes)
{
    return (uint32_t)(collective_pairs_ranks(collective) ? 16 * KIB
                                                         : smaller(bytes + KIB, 256 * KIB));
}

static inline uint32_t learner_size_bit(size_t bytes)
{
    return 1U << size_class(bytes) % 32;
}

static inline void learner_note_unusual(struct learner *learner, enum collective collective,
                                        size_t bytes)
{
    learner->unusual[collective] |= learner_size_bit(bytes);
}

/* For a zeroed one. */
void learner_open(struct learner *learner);

/* Starts a duplicate from what its parent has settled. False without memory. */
bool learner_inherit(struct learner *learner, const struct learner *parent);

/* Abandons its races and forgets all classes. It never waits. */
void learner_close(struct learner *learner);

struct arguments;
struct communicator;
struct plan;

/* From the first MPI_Comm_idup on, the host does not race. Open MPI may make communicators in a
 * blocking collective, and that collides with a duplication. No rank can tell when the others have
 * finished one. */
void learner_bar_host(struct communicator *communicator);

/* Completes or overrules a choice that nothing forced or tuned. `learnt` is NULL, or the choice of
 * a learnt rule, with which a new class starts. Only a blocking call races or waits. Sets the
 * draft's credit and price, `race` and `pooling_calls`, and `is_elastic` if calls of other sizes
 * would get the same. Returns an MPI error code. */
int learner_choose(struct plan *draft, const struct arguments *given, const struct choice *learnt,
                   struct choice *choice);

#endif
