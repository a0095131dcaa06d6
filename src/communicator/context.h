/* A context is one sequence of collective calls that all ranks make in the same order, and that run
 * one at a time. It has the tag ranges and the shared-memory team that keep its traffic apart from
 * that of every other context. A communicator of several ranks has one. So has each persistent call
 * that communicates, since MPI lets ranks start those in any order.
 *
 * The ranks need not agree on a common identifier. Each picks a free tag range and a free channel
 * of its own, and one allgather tells the others. */
#ifndef CHOIR_COMMUNICATOR_CONTEXT_H
#define CHOIR_COMMUNICATOR_CONTEXT_H

#include "communicator/membership.h"
#include "diagnosis/query.h"
#include "diagnosis/status.h"
#include "engine/run.h"
#include "progress/progress.h"
#include "shm/team.h"

enum {
    CALLS_BEFORE_FIRST_REQUEST = 8 /* for a channel: see channels.h */
};

/* What a rank tells the others when a context is made. It is sent as plain bytes. */
struct endpoint {
    struct team_endpoint end; /* its shared-memory channel, if it got one */
    int peer;                 /* its world rank */
    int tag;                  /* the first tag of its range, or 0 if it had no range left */
    uint64_t identity;        /* unique in the job; rank 0's becomes the context's */
    int degree, repeats;      /* as in its `struct neighbourhood` */
};

struct context {
    /* Drives the queue of nonblocking calls (progress/queue.h). It must be the first field. */
    struct task task;
    /* The team of its ranks on this node. It is NULL unless there are several and all have a
     * channel. */
    struct team *team;
    atomic_uint queued; /* how many nonblocking calls have not been completed */
    /* The first queued call that has not ended, and the last queued call. Any before `running` have
     * ended, and only have to be completed. */
    struct call *running, *last;
    uint64_t digest;               /* a hash of its calls so far */
    struct history *history;       /* its latest calls, for diagnosing a mismatch */
    int error;                     /* once this is set, all further calls fail */
    uint64_t identity;             /* names it in queries and in the report, alike on all ranks */
    uint64_t calls;                /* how many calls the report has numbered */
    struct context_record *record; /* what other ranks' queries are answered from */
    struct status status;          /* its row in the status table */
    /* The number of the call that mismatch_watch() last saw waiting. */
    _Atomic uint64_t watched;
    /* The rank that this call waits for, once half of CHOIR_TIMEOUT has passed; else NOBODY. */
    atomic_int awaited;
    /* When that wait began, and when it is next to check for a mismatch, to query other ranks and
     * to wake their helper threads. */
    double waiting_since, next_check, next_query, next_helper_check;
    /* The name of the last communicator constructor that has made a call here, and the number of
     * that call. Error messages name the constructor instead of choir's own barrier or
     * allgather. */
    const char *constructor;
    uint64_t constructor_call;
    /* When the watched call began to wait, on the clock that CHOIR_TIMEOUT is measured by. */
    double timeout_start;
    /* How many blocking calls are left until its next channel request, and how many lie between two
     * (channels.h). Both are 0 if it never makes one. */
    unsigned calls_until_request, request_interval;
    bool usable; /* every rank had a tag range for it; if not, the host gets its calls */
    int rank, size;
    struct endpoint own;
    struct endpoint *endpoints; /* by rank; NULL once it is open */
    struct membership *membership;
    struct routes routes;
};

/* Allocates a context, claims a tag range and a channel for it if there are any, and fills in
 * `own`. The caller then gathers every rank's `own` into `endpoints`, and calls context_open().
 * Returns NULL if memory runs out. */
struct context *context_create(int rank, int size);

/* Sets up the context's routes and team from the gathered endpoints, without communicating. Returns
 * false if memory runs out, and the context can then still be destroyed. */
bool context_open(struct context *context);

/* Returns the context's team if that has all of its ranks, and otherwise NULL. */
static inline struct team *context_whole_team(const struct context *context)
{
    return context->team && context->team->size == context->size ? context->team : NULL;
}

/* Frees `team`, which is NULL or from team_allocate(), and returns the channel that `own` has
 * claimed, if any. */
void context_drop_unopened_team(struct context *context, struct team *team);
/* Opens `team`, from team_allocate(), on the channel that `own` has claimed. `ends` are those of
 * the context's ranks on this node. */
void context_open_team(struct context *context, struct team *team,
                       const struct team_endpoint *ends);
/* Closes the context's team and gives up its channel. No call may be in flight. */
void context_close_team(struct context *context);

/* Notes which communicator the context serves, for error messages and the status table. */
void context_belongs_to(struct context *context, MPI_Comm comm);

/* Frees a context, whether or not it has been opened. `context` may be NULL. */
void context_destroy(struct context *context);

/* Adds a call that all ranks must make alike to the context's digest and history. Returns the
 * call's number, and stores in `*digest` the digest that its messages and posts carry. */
ALWAYS_INLINE uint64_t context_enter(struct context *context, const struct call_label *label,
                                     uint32_t *digest)
{
    context->digest = digest_add(context->digest, label->fact);
    *digest = (uint32_t)(context->digest >> 32);
    return history_add(context->history, label, *digest);
}

/* Makes an entered call the current one, once the calls before it have finished. The status table
 * then shows it, and the team's posts carry its digest. */
ALWAYS_INLINE void context_begin_call(struct context *context, const struct call_label *label,
                                      uint64_t number, uint32_t digest)
{
    status_enter(context->status, label, number);
    if (context->team)
        context->team->label = (uint64_t)digest << 32;
}

/* Whether any nonblocking call is queued. Acquire: a blocking call that sees none has the context
 * to itself. */
ALWAYS_INLINE bool context_has_queue(const struct context *context)
{
    return atomic_load_explicit(&context->queued, memory_order_acquire);
}

/* Marks the context and its team as failed, so that all later calls return `error`. */
void context_fail(struct context *context, int error);

#endif
