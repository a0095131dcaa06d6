/* A call is one run of a plan (plan/plan.h) on the program's buffers. call_run() makes a whole
 * blocking call. A nonblocking or persistent call goes through these stages:
 *
 *   call_open
 *   call_start, call_step until it is done, call_end, call_deliver
 *   call_close
 *
 * A persistent call repeats the middle line for each start. An error is left in the call's `error`.
 * Nothing here calls the communicator's error handler. */
#ifndef CHOIR_CALL_CALL_H
#define CHOIR_CALL_CALL_H

#include "host/simulator.h"
#include "plan/plan.h"
#include "shm/path.h"

#include <fenv.h>

struct call {
    struct plan *plan;
    const void *send; /* the program's buffers, or the bounce buffers */
    void *receive;
    struct bounce *bounce; /* see bounce.h; NULL if it runs on the program's buffers */
    uint64_t number;       /* its position in the context's history */
    uint32_t digest;       /* of the context's calls, up to and including this one */
    int error;
    bool running;   /* it has made its first step */
    bool may_block; /* while it is queued, its steps may wait inside the host */
    /* The floating-point mode of the thread that queued a reduction, for the helper thread to
     * adopt. */
    femode_t float_mode;
    struct shm_call shm;

    MPI_Datatype pin; /* keeps a reduction's datatype valid: see reducer_hold() */

    struct call *next; /* in its task's list of calls */
    /* Is called when a nonblocking or persistent call has ended. It may free the call. */
    void (*completed)(struct call *call);
};

/* Makes a whole blocking call. Returns an MPI error code, which the caller must pass to the
 * handler. */
int call_run(struct plan *plan, const void *send, void *receive, const void *site);

/* Runs the rest of a blocking call, after the caller has entered it in the context as `number` and
 * run_start() has returned `progress`. The plan must have a schedule and no extra work. Returns as
 * call_run() does. */
int call_finish(struct plan *plan, uint64_t number, enum progress progress);

/* In a simulation, adds the time that choir itself takes for a repeated short call across nodes.
 * See docs/simulation.md. */
ALWAYS_INLINE void call_charge_simulator(void)
{
    simulator_charge_call(25e-9);
}

/* Shows in the status table that the call is over. If its receivers may not know how much it sends,
 * this also notes it as finished in the context record, for their queries. */
ALWAYS_INLINE void call_leave_context(const struct plan *plan, uint64_t number, int error)
{
    status_leave(plan->context->status);
    /* Release: whoever sees the call as finished also sees in the routes to whom it has sent. */
    if (plan->takes_shorter && plan->run && !error)
        atomic_store_explicit(&plan->context->record->finished, number, memory_order_release);
}

/* Begins the report's record of a call. The plan must be one that `is_counted`. */
struct open_record *call_record(const struct plan *plan, const void *site);

/* Binds a call to a plan and to the program's buffers, and keeps the plan's datatypes and operation
 * alive until call_close(). Returns an MPI error code. The call must be closed even if this
 * fails. */
int call_open(struct call *call, struct plan *plan, const struct arguments *given);
void call_close(struct call *call);

/* Enters the call in its context's history, and fills any bounce buffers. From here on the program
 * must leave its buffers alone. */
void call_start(struct call *call);

/* Advances the call, which must be the first unfinished one of its context. It waits, inside the
 * host, only if it `may_block`. Returns PROGRESS_DONE once the call has finished or failed. */
enum progress call_step(struct call *call, bool may_block);

/* Advances the call like call_step(), but never calls the host, so the helper thread can use it.
 * The plan must satisfy plan_needs_no_host(). Reporting a failure needs the host, so a call that
 * fails here stands still until the next call_step(). */
enum progress call_step_without_host(struct call *call);

/* Lets a shared-memory call post further ahead of its peers than it normally would: see
 * shm_step_ahead(). Use it after a step that found nothing to do. It does nothing for a schedule,
 * or if the peers are known to need no more from this rank. */
enum progress call_step_ahead(struct call *call);

/* Checks whether a call whose last step found nothing to do is stuck for good (mismatch_watch()).
 * If so, it sets the call's error, and the next step ends the call. */
void call_watch(struct call *call);

/* Ends a call whose last step has returned PROGRESS_DONE. The algorithm no longer uses the
 * buffers. */
void call_end(struct call *call);

/* Copies the result out of the bounce buffer, if there is one. This needs the host. */
void call_deliver(struct call *call);

#endif
