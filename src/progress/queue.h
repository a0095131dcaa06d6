/* A context's nonblocking calls, which run in the order in which they were started. That is always
 * safe, since every rank starts them in the same order and none waits to do so. */
#ifndef CHOIR_PROGRESS_QUEUE_H
#define CHOIR_PROGRESS_QUEUE_H

#include "call/call.h"
#include "progress/wait.h"

/* Puts a started call in its context's queue, and works on it as far as that needs no waiting. */
void queue_add(struct call *call);

/* Whether a peer has called the helper, and there still is something that it can do. */
bool queue_wants_helper(void);

/* Whether any of the handles stands for a call of ours that has yet to complete. */
bool queue_holds_any(const struct awaited *awaited);

void queue_enforce_limit(struct awaited awaited, double *since);

/* For each turn of a wait for queued calls, which CHOIR_TIMEOUT may end. `since` starts at 0. */
static inline void queue_watch(struct awaited awaited, double *since)
{
    if (UNLIKELY(job.settings.timeout > 0))
        queue_enforce_limit(awaited, since);
}

#endif
