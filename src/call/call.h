/* One call that runs a plan on the program's buffers, in any form:
 *
 *   call_open
 *   call_start, call_step, call_end   once; or, if it is persistent, for each start
 *   call_close
 */
#ifndef CHOIR_CALL_CALL_H
#define CHOIR_CALL_CALL_H

#include "call/plan.h"
#include "host/simulator.h"
#include "shm/path.h"

struct call {
    struct plan *plan;
    const void *send; /* the program's buffers */
    void *receive;
    uint64_t number; /* in its context */
    uint32_t digest;
    int error;
    bool running;
    bool may_block; /* a queued call, in the host */
    struct shm_call shm;

    MPI_Datatype pin; /* see combiner_hold() */
    const void *site; /* these three are for the report */
    double entered;
    uint64_t sequence;

    struct call *next;
    void (*completed)(struct call *call); /* for a queued call, under the progress lock */
};

/* Makes a whole blocking call. Its error has not been to a handler. */
int call_run(struct plan *plan, const void *send, void *receive, const void *site);

/* The same for the rest of one without chores, whose schedule has been started with that result. */
int call_finish(struct plan *plan, uint64_t number, enum progress progress);

/* What a repeated short call across nodes costs choir itself. See docs/simulation.md. */
ALWAYS_INLINE void call_charge_simulator(void)
{
    simulator_charge_call(25e-9);
}

ALWAYS_INLINE void call_leave_context(const struct plan *plan, uint64_t number, int error)
{
    status_leave(plan->context->status);
    /* Release: the routes were marked before. */
    if (plan->takes_shorter && plan->run && !error)
        atomic_store_explicit(&plan->context->account->settled, number, memory_order_release);
}

/* Keeps the plan's datatypes and operation alive. The call must be closed even if this fails. */
int call_open(struct call *call, struct plan *plan, const struct arguments *given);
void call_close(struct call *call);

/* From here on the buffers are the call's. */
void call_start(struct call *call);

/* Only for the first unfinished call of its context. */
enum progress call_step(struct call *call, bool may_block);

/* For a call whose last step found nothing to do. If it never will, its next step ends it. */
void call_watch(struct call *call);

/* Gives the buffers back and counts the call. */
void call_end(struct call *call);

/* Puts a started call in its context's queue, and works on it as far as that needs no waiting. */
void call_enqueue(struct call *call);

/* What a wait is for: all of a context's calls, or those behind some handles. */
struct awaited {
    const struct context *context;
    const MPI_Request *handles;
    int count;
};

void queue_enforce_limit(struct awaited awaited, double *since);

/* For each turn of such a wait, which CHOIR_TIMEOUT may end. `since` starts at 0. */
static inline void queue_watch(struct awaited awaited, double *since)
{
    if (UNLIKELY(job.settings.timeout > 0))
        queue_enforce_limit(awaited, since);
}

#endif
