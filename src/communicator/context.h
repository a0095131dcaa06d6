/* A context is one sequence of calls that all ranks make in the same order, with the tags and the
 * team that keep it apart from every other. A communicator has one, and so has each persistent
 * call, since those may be started in any order. Its calls run one at a time.
 *
 * Each rank picks a free tag range and channel of its own, and the ranks exchange those once. */
#ifndef CHOIR_COMMUNICATOR_CONTEXT_H
#define CHOIR_COMMUNICATOR_CONTEXT_H

#include "communicator/membership.h"
#include "diagnosis/inquiry.h"
#include "diagnosis/status.h"
#include "engine/run.h"
#include "progress/progress.h"
#include "shm/team.h"

enum {
    CALLS_BEFORE_FIRST_REQUEST = 8
};

/* What a rank sends to the others, as bytes. */
struct endpoint {
    struct team_end end;
    int peer;            /* its world rank */
    int tag;             /* the first of its range, or 0 if it has run out */
    uint64_t identity;   /* rank 0's names the context in the report */
    int degree, repeats; /* of its neighbourhood */
};

struct context {
    struct task task;
    struct team *team;  /* of its ranks on this node, if there are several and all had a channel */
    atomic_uint queued; /* nonblocking calls that have not been completed */
    struct call *running, *last; /* of those; any before the first have only to be completed */
    uint64_t digest;             /* of its calls so far */
    struct history *history;     /* of the same */
    int error;                   /* after which it takes no more calls */
    uint64_t identity;
    uint64_t calls; /* those that the report has counted */
    struct account *account;
    struct status status;
    _Atomic uint64_t watched; /* the call that was last seen waiting ... */
    atomic_int awaited;       /* ... and for whom, once a time limit is near; or NOBODY */
    double waiting_since, next_look, next_question, next_call_for_help;
    const char *constructor;    /* the last one that has made a call here ... */
    uint64_t constructors_call; /* ... and that call's number */
    double limited_since;       /* the start of that wait for CHOIR_TIMEOUT */
    unsigned calls_until_request,
        request_interval; /* see channels.h; 0 if it can never have a team */
    bool usable;          /* every rank had a tag range for it */
    int rank, size;
    struct endpoint own;
    struct endpoint *endpoints; /* by rank, until it is open */
    struct membership *membership;
    struct routes routes;
};

/* Fills in `own`; the caller gathers everybody's into `endpoints`. NULL without memory. */
struct context *context_create(int rank, int size);

/* False without memory. Then too it can be destroyed. */
bool context_open(struct context *context);

/* Its team, if that has all of its ranks. */
static inline struct team *context_whole_team(const struct context *context)
{
    return context->team && context->team->size == context->size ? context->team : NULL;
}

/* `team` is from team_allocate(), and the channel that of `own`. The second function takes the ends
 * of this node's ranks. The third is for a context with no call in flight. */
void context_drop_unopened_team(struct context *context, struct team *team);
void context_open_team(struct context *context, struct team *team, const struct team_end *ends);
void context_close_team(struct context *context);

/* For messages and the board. */
void context_belongs_to(struct context *context, MPI_Comm comm);

void context_destroy(struct context *context);

/* Enters a call that all ranks must make alike. Returns its number, and gives its digest. */
ALWAYS_INLINE uint64_t context_enter(struct context *context, const struct call_label *label,
                                     uint32_t *digest)
{
    context->digest = digest_add(context->digest, label->fact);
    *digest = (uint32_t)(context->digest >> 32);
    return history_add(context->history, label, *digest);
}

/* That call's turn has come. */
ALWAYS_INLINE void context_begin_call(struct context *context, const struct call_label *label,
                                      uint64_t number, uint32_t digest)
{
    status_enter(context->status, label, number);
    if (context->team)
        context->team->label = (uint64_t)digest << 32;
}

/* Acquire: a blocking call that sees none queued has the context to itself. */
ALWAYS_INLINE bool context_has_queue(const struct context *context)
{
    return atomic_load_explicit(&context->queued, memory_order_acquire);
}

void context_fail(struct context *context, int error);

#endif
