/* A context is one sequence of calls that all ranks make in the same order, with the tags and the
 * team that keep it apart from every other. A communicator has one, and so has each persistent
 * call, since those may be started in any order. Its calls run one at a time.
 *
 * Each rank picks a free name and channel of its own, and the ranks exchange those once. */
#ifndef CHOIR_COMMUNICATOR_CONTEXT_H
#define CHOIR_COMMUNICATOR_CONTEXT_H

#include "communicator/membership.h"
#include "diagnosis/inquiry.h"
#include "diagnosis/status.h"
#include "engine/run.h"
#include "progress/progress.h"
#include "shm/team.h"

enum {
    KEPT_RUNS = 16,
    CALLS_BEFORE_FIRST_BID = 8
};

/* A context's tags are one for each stream of a schedule, and then these. */
enum {
    TAG_OFFSET_OVERFLOW = STREAMS,
    TAG_OFFSET_POOLING,
    TAG_OFFSET_AT_ONCE,
    TAGS_PER_NAME = 64
};

/* What a rank sends to the others, as bytes. */
struct endpoint {
    struct team_end end; /* `tag` is 0 if the rank has run out */
    uint64_t identity;   /* rank 0's names the context in the report */
    int degree, repeats; /* of its neighbourhood */
};

struct call;

struct context {
    struct task task;
    struct team *team;  /* of its ranks on this node, if there are several and all had a channel */
    atomic_uint queued; /* nonblocking calls that have not finished */
    struct call *first, *last;
    uint64_t digest;         /* of its calls so far */
    struct history *history; /* of the same */
    int error;               /* after which it takes no more calls */
    uint64_t identity;
    uint64_t calls; /* those that the report has counted */
    struct account *account;
    struct status status;
    _Atomic uint64_t watched; /* the call that was last seen waiting ... */
    atomic_int awaited;       /* ... and for whom, once a time limit is near; or NOBODY */
    double waiting_since, next_look, next_question;
    double limited_since;                   /* the start of that wait for CHOIR_TIMEOUT */
    unsigned calls_until_bid, bid_interval; /* see channels.h; 0 if it can never have a team */
    bool usable;                            /* every rank had a name for it */
    int rank, size;
    struct endpoint own;
    struct endpoint *endpoints;  /* by rank, until it is open */
    struct run *runs[KEPT_RUNS]; /* the most recently used first */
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
 * of this node's ranks, and changes them. The third is for a context with no call in flight. */
void context_drop_unopened_team(struct context *context, struct team *team);
void context_open_team(struct context *context, struct team *team, struct team_end *ends);
void context_close_team(struct context *context);

/* For messages and the board. */
void context_belongs_to(struct context *context, MPI_Comm comm);

void context_destroy(struct context *context);

/* Enters a call that all ranks must make alike, and returns its header. `compared` stands for its
 * sizes, as far as all ranks must agree on them, and `choice` is its choice_code(). */
ALWAYS_INLINE struct header context_enter(struct context *context, uint32_t call, size_t bytes,
                                          uint64_t compared, uint64_t choice)
{
    context->digest = digest_add(context->digest, call ^ compared * 0xd6e8feb86659fd93U ^
                                                      choice * 0xca5a826395121157U);
    struct signature signature =
        signature_of(call, bytes, choice, (uint32_t)(context->digest >> 32));
    return (struct header){signature, history_add(context->history, signature), 0};
}

/* Adds a list of blocks that all ranks have alike, if there is one, to `compared`. */
static inline uint64_t compare_blocks(uint64_t compared, const struct block *blocks, int ranks)
{
    for (int rank = 0; blocks && rank < ranks; rank++)
        compared = digest_add(compared, blocks[rank].bytes);
    return compared;
}

void context_fail(struct context *context, int error);

/* A run for the problem, from an earlier call if there is one. NULL without memory. */
struct run *context_run(struct context *context, const struct algorithm *algorithm,
                        const struct problem *problem, bool keeps);

/* After a call that ran a schedule: drops its run if that is too large to keep. */
void context_trim_runs(struct context *context);

#endif
