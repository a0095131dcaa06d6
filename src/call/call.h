/* One call that runs a plan on the program's buffers, in any form:
 *
 *   call_open
 *   call_start, call_step, call_end   once; or, if it is persistent, for each start
 *   call_close
 */
#ifndef CHOIR_CALL_CALL_H
#define CHOIR_CALL_CALL_H

#include "call/plan.h"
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
