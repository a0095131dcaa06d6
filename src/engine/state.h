/* The inside of a run, shared by the engine's files:
 *
 *   build.c     makes a run
 *   run.c       runs a compiled schedule: a list of actions, and a position in it
 *   pipeline.c  runs any other by dependency counts, with transfer.c for its messages
 *   steps.c     does the steps that need no message */
#ifndef CHOIR_ENGINE_STATE_H
#define CHOIR_ENGINE_STATE_H

#include "engine/run.h"
#include "engine/scratch.h"
#include "engine/staging.h"
#include "host/message.h"
#include "shm/path.h"

enum {
    NO_STEP = -1
};

/* Where a step's messages go, or come from. */
struct address {
    int peer; /* in the world */
    int tag;  /* without the call's label */
};

/* Hosts take any number of short messages that nobody has asked for yet, so a rank that only sends
 * could fill its receiver's memory. It therefore waits for that receiver after 256 messages or
 * 4 MiB. Otherwise a send is synchronous only where the builder has put another behind it. */
struct pace {
    _Atomic unsigned short *debt; /* the receiver's entry in `unconfirmed` */
    unsigned weight, limit;       /* what this send adds, and the debt from which it waits */
    _Atomic uint32_t *last_call;  /* where it leaves the call's number */
};

/* An instruction of schedule/compile.h, with all that does not change from call to call. */
struct action {
    enum action_kind {
        ACTION_RECEIVE,
        ACTION_SEND,
        ACTION_SYNCHRONOUS_SEND,
        ACTION_PACED_SEND,
        ACTION_WAIT,
        ACTION_WAIT_AND_CHECK, /* the length of what was received */
        ACTION_COPY,
        ACTION_COMBINE, /* by a kernel */
        ACTION_COMPUTE, /* any other local step */
        ACTION_BEGIN_ON_NODE,
        ACTION_WAIT_ON_NODE,
        ACTION_END
    } kind;
    int bytes; /* these four are a message's */
    struct address address;
    char *const *base;
    ptrdiff_t offset;
    union {
        struct pace pace;
        size_t count; /* of the kernel's elements */
    };
    MPI_Request *request;
    const struct step_record *record;
};

struct step_state {
    int conditions;    /* before it may start, when it was linked ... */
    int unmet;         /* ... and now */
    int first_edge;    /* of those who wait for it to finish: 2 * step + which of its `after` */
    int next_edge[2];  /* in the lists of the steps that it waits for */
    step next_in_line; /* the send or receive that is `behind` it */
    step next_queued;
    bool started;
    struct staging *staging; /* while it is on its way, if it needs that */
};

struct queue {
    step first, last;
};

struct run {
    struct run_outcome outcome;
    char *bases[BUFFERS];          /* for actions; those of the input and output also for cursors */
    int label;                     /* see routes_label() */
    uint32_t number;               /* of the call */
    struct action *actions, *next; /* NULL if the schedule is not compiled */
    int polls_left;
    step node_step;       /* that is running, or NO_STEP */
    bool follows_actions; /* in this call */
    bool keeps_scratch;
    bool is_ready; /* both, so a call has nothing to prepare */
    /* Until one call has shown that its messages fit, a receive is posted only after a probe. */
    bool probes;
    bool checks_lengths; /* the tag has too few bits to vouch for them */
    bool is_paced;       /* its ranks can get many calls ahead of their receivers */
    bool is_used;
    int surplus; /* of a compiled schedule: see struct routes */
    struct eager_cut cut;
    _Atomic uint32_t unread_call; /* for paces whose `last_call` nobody needs */

    struct binding binding;
    struct reduction reduction; /* the call's, or that of its partial sums */
    struct schedule schedule;
    struct scratch scratch;
    const void **fold_inputs;
    struct shm_call shm;

    /* Actions have a request for each message, which is null while that is not in flight. */
    int outstanding;
    MPI_Request *requests;
    step *request_steps;

    /* The rest is for dependency counts. */
    int capacity, linked, unfinished;
    struct step_state *states;
    bool *finished;
    int *indices;
    MPI_Status *statuses;
    struct queue messages, local; /* free to start */
    struct queue waiting;         /* for a probe or, an extension, for other steps */
    unsigned busy_turns;
    struct staging *unused_staging;
};

/* build.c. Each returns false without memory. */

bool run_build(struct run *run, bool next_part);
bool run_make_room(struct run *run); /* for the state of all steps so far */

int run_count_surplus(const struct run *run);

/* Gives each action a request of its own. */
void run_lay_out_requests(struct run *run);

/* Replaces the schedule of a persistent call that has run once by its `settled` one. */
bool run_settle(struct run *run);

/* pipeline.c */

enum progress pipeline_start(struct run *run);
enum progress pipeline_step(struct run *run, bool may_block);

/* steps.c. A failure is recorded in the outcome. */

struct cursor step_cursor(const struct run *run, struct span span);
void step_compute(struct run *run, const struct step_record *record);
void step_begin_on_node(struct run *run, step s);

/* After PROGRESS_DONE `node_step` is NO_STEP. */
enum progress step_advance_on_node(struct run *run);

int rank_on_node(const struct run *run, int local_rank);

/* transfer.c */

struct address step_address(const struct run *run, const struct step_record *record);

/* How many messages the step takes at most, and the data of one. */
size_t transfer_fragments(const struct run *run, const struct step_record *record);
struct span transfer_fragment(const struct run *run, const struct step_record *record,
                              size_t fragment);

enum posting {
    POSTED_NOTHING,
    POSTED_SOME, /* those behind it must wait for the rest */
    POSTED_ALL
};

/* Posts what it can of a send or receive, and gives the request to wait for next. */
enum posting transfer_post(struct run *run, step s, MPI_Request *request);

/* That request has completed. False if the step is to be posted further, or has failed. */
bool transfer_complete(struct run *run, step s, MPI_Status *status);

/* A receive has got `expected` bytes, or the run fails. */
void transfer_check_length(struct run *run, const struct step_record *record, MPI_Status *status,
                           size_t expected);

/* The host has failed the step's request. */
void transfer_fail(struct run *run, const struct step_record *record, int error,
                   MPI_Status *status);

struct pace transfer_pace(struct run *run, const struct step_record *record);

/* Whether the ranks' counts decide if the message exists, with nothing to show that they agree. */
static inline bool message_may_be_missing(const struct run *run, const struct step_record *record)
{
    return run->binding.takes_shorter && !(run->schedule.agreed_streams & 1U << record->stream);
}

ALWAYS_INLINE bool send_is_synchronous(const struct run *run, struct pace pace)
{
    atomic_store_explicit(pace.last_call, run->number, memory_order_relaxed);
    unsigned debt = atomic_load_explicit(pace.debt, memory_order_relaxed);
    bool confirms = UNLIKELY(debt >= pace.limit);
    atomic_store_explicit(pace.debt, confirms ? 0 : (unsigned short)(debt + pace.weight),
                          memory_order_relaxed);
    return confirms;
}

#endif
