/* One call that runs a plan on the program's buffers, in any form:
 *
 *   call_open
 *   call_start, call_step, call_end   once; or, if it is persistent, for each start
 *   call_close
 */
#ifndef CHOIR_CALL_CALL_H
#define CHOIR_CALL_CALL_H

#include "host/simulator.h"
#include "plan/plan.h"
#include "shm/path.h"

#include <fenv.h>

struct call {
    struct plan *plan;
    const void *send; /* the program's buffers, or those of `bounce` */
    void *receive;
    struct bounce *bounce;
    uint64_t number; /* in its context */
    uint32_t digest;
    int error;
    bool running;
    bool may_block;      /* a queued call, in the host */
    femode_t arithmetic; /* of the thread that queued a reduction */
    struct shm_call shm;

    MPI_Datatype pin; /* see combiner_hold() */

    struct call *next;
    void (*completed)(struct call *call); /* for a nonblocking or persistent call */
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
        atomic_store_explicit(&plan->context->account->finished, number, memory_order_release);
}

/* For a plan that is counted in the report: begins the record of a call. */
struct open_record *call_record(const struct plan *plan, const void *site);

/* Keeps the plan's datatypes and operation alive. The call must be closed even if this fails. */
int call_open(struct call *call, struct plan *plan, const struct arguments *given);
void call_close(struct call *call);

/* From here on the buffers are the call's. */
void call_start(struct call *call);

/* Only for the first unfinished call of its context. */
enum progress call_step(struct call *call, bool may_block);

/* The same where plan_needs_no_host(). A call that fails stands still until call_step(). */
enum progress call_step_without_host(struct call *call);

/* After a step that found nothing to do: see shm_step_ahead(). */
enum progress call_step_ahead(struct call *call);

/* For a call whose last step found nothing to do. If it never will, its next step ends it. */
void call_watch(struct call *call);

/* Gives the buffers back. */
void call_end(struct call *call);

/* Copies the result out of the bounce buffer, if there is one. This needs the host. */
void call_deliver(struct call *call);

#endif
