/* Each context's queue of nonblocking and started persistent calls. The calls run one at a time, in
 * the order in which they were started. That cannot deadlock, since every rank starts them in the
 * same order, and starting one never waits. A context with queued calls is a task (progress.h). */
#ifndef CHOIR_PROGRESS_QUEUE_H
#define CHOIR_PROGRESS_QUEUE_H

#include "call/call.h"
#include "progress/wait.h"

/* Advances a started call as far as it can without waiting, and queues it unless that finishes it.
 * The call's `completed` callback runs when it is done, which may be before this returns. */
void queue_add(struct call *call);

/* Whether a peer has woken the helper, and this rank still owes some team work that the helper can
 * do. */
bool queue_wants_helper(void);

/* Whether any of the awaited handles belongs to a queued call that has yet to complete. */
bool queue_holds_any(const struct awaited *awaited);

/* The slow path of queue_watch(). */
void queue_enforce_limit(struct awaited awaited, double *since);

/* Enforces CHOIR_TIMEOUT on the awaited calls. Call it in each turn of a wait for queued calls.
 * `*since` keeps the start of the wait, and must be 0 in the first turn. */
static inline void queue_watch(struct awaited awaited, double *since)
{
    if (UNLIKELY(job.settings.timeout > 0))
        queue_enforce_limit(awaited, since);
}

#endif
