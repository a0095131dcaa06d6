/* The definition of `struct run`, and the functions that the engine's files share. Nothing outside
 * the engine includes this.
 *
 *   build.c     builds a run's schedule, and compiles it into a list of actions if possible
 *   run.c       executes a compiled schedule by walking that list
 *   pipeline.c  executes any other schedule by counting each step's unmet dependencies
 *   transfer.c  turns send and receive steps into the host's messages
 *   steps.c     executes the steps that are not sends or receives
 *   waiting.c   diagnoses a run that has waited long */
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
    /* A rank in MPI_COMM_WORLD, or MPI_ANY_SOURCE. */
    int peer;
    /* The tag without the call's digest bits: add the run's `label`. */
    int tag;
};

/* Flow control for one send. Hosts buffer any number of unexpected short messages, so a rank that
 * only sends could exhaust its receiver's memory. Each send therefore adds to a counter for its
 * receiver. Once the counter has reached a limit (256 short messages or about 4 MiB of eager data),
 * the next send is synchronous and resets it. Apart from that, a send is synchronous only if the
 * schedule asks for it, which it does where another send waits for this one. */
struct flow_control {
    /* The receiver's counter in the `unacknowledged` array of struct routes. */
    _Atomic unsigned short *unacknowledged;
    /* What this send adds to the counter, and the value from which the send is synchronous. */
    unsigned weight, limit;
    /* Where the send stores the call's number: see `last_call` in struct routes. */
    _Atomic uint32_t *last_call;
};

/* One entry of a compiled schedule: an instruction of schedule/compile.h, with everything
 * precomputed that is the same in each call. A message has one action for each fragment that it
 * posts, and one for each that it waits for. */
struct action {
    enum action_kind {
        ACTION_RECEIVE,
        ACTION_SEND,
        ACTION_SYNCHRONOUS_SEND,
        /* A send that flow control may make synchronous. */
        ACTION_FLOW_CONTROLLED_SEND,
        ACTION_WAIT,
        /* Waits for a receive, and checks the length of its message. */
        ACTION_WAIT_AND_CHECK,
        ACTION_COPY,
        /* A reduction step that calls a kernel directly. */
        ACTION_COMBINE,
        /* Any other local step, by step_compute(). */
        ACTION_COMPUTE,
        ACTION_BEGIN_ON_NODE,
        ACTION_WAIT_ON_NODE,
        ACTION_END
    } kind;
    /* These four fields describe a message. Its data starts at *base + offset, and `base` points
     * into the run's `bases`. */
    int bytes;
    struct address address;
    char *const *base;
    ptrdiff_t offset;
    union {
        struct flow_control flow;
        size_t count; /* of the kernel's elements */
    };
    MPI_Request *request;
    const struct step_record *record;
};

/* What pipeline.c tracks for each step. */
struct step_state {
    /* How many dependencies the step had when it was linked, and how many are still unmet in this
     * call. */
    int conditions;
    int unmet;
    /* The head of the list of steps that wait for this one to finish, or NO_STEP. An edge is
     * encoded as 2 * (the waiting step) + (the index into that step's `after`). */
    int first_edge;
    /* For each entry of this step's `after`, the next edge in that predecessor's list. */
    int next_edge[2];
    /* The send or receive that is `behind` this step, and so must not be posted before it. */
    step next_in_line;
    /* The next step in whichever `struct queue` holds this one. */
    step next_queued;
    bool started;
    /* Set while a fragmented or non-contiguous message is in flight. */
    struct staging *staging;
};

/* A FIFO of steps, linked through `next_queued`. */
struct queue {
    step first, last;
};

struct run {
    /* Must come first: see run_outcome(). */
    struct run_outcome outcome;
    /* The start of each buffer in this call. step_cursor() uses only those of the input and
     * output. The others are set only for compiled schedules. */
    char *bases[BUFFERS];
    /* The digest bits that this call adds to each tag: see routes_label(). */
    int label;
    /* The call's number in its context, cut to 32 bits. */
    uint32_t number;
    /* The compiled schedule and the position in it. `actions` is NULL if it is not compiled. */
    struct action *actions, *next;
    /* What remains of the binding's `first_polls` in this call. */
    int polls_left;
    /* The STEP_NODE that is running, or NO_STEP. */
    step node_step;
    /* This call walks `actions`. Otherwise it goes by dependency counts. */
    bool follows_actions;
    /* The run holds its scratch space between calls, instead of borrowing it for each. */
    bool keeps_scratch;
    /* `follows_actions` and `keeps_scratch` both hold and `bases` is set up, so run_start() has
     * nothing to prepare. */
    bool is_ready;
    /* Each receive is posted only after a probe has shown that its message fits, since hosts do not
     * truncate safely (has_arrived_and_fits() in transfer.c). This is set if the tag does not
     * guarantee the length. To keep repeated calls fast, it is cleared once one has succeeded. */
    bool probes;
    /* Received lengths are checked, because the tag holds too few digest bits to guarantee them. */
    bool checks_lengths;
    /* Sends are subject to flow control, because a sender could get many calls ahead of its
     * receiver. */
    bool has_flow_control;
    /* pipeline_start() has run before. */
    bool is_used;
    /* What each call of the compiled schedule adds to the `message_balance` of the routes. */
    int message_balance;
    /* That of the routes, or zeros if this run's messages must not be split. */
    struct eager_split eager_split;
    /* A dummy `last_call` for sends that need not record the call's number. Nobody reads it. */
    _Atomic uint32_t dummy_last_call;

    struct binding binding;
    /* The call's reduction. If the algorithm works on exact partial sums (the flag WIDENS, and
     * kernels/partial_sums.h), it is instead the addition of their 64-bit words. */
    struct reduction reduction;
    struct schedule schedule;
    struct scratch scratch;
    /* One pointer for each rank, allocated by the first STEP_FOLD. */
    const void **fold_inputs;
    /* The state of `node_step`. */
    struct shm_call shm;

    /* The host's requests, and the step to which each belongs. Both arrays have `outstanding`
     * entries. With dependency counts, those are the steps in flight, oldest first. With actions
     * there is an entry for each action, and a request is null unless its message is in flight. */
    int outstanding;
    MPI_Request *requests;
    step *request_steps;

    /* The remaining fields serve pipeline.c. These three count steps: those that the arrays have
     * room for, those whose dependencies have been linked, and those that have yet to finish. */
    int capacity, linked, unfinished;
    struct step_state *states;
    bool *finished;
    /* These two receive the results of MPI_Testsome. */
    int *indices;
    MPI_Status *statuses;
    /* Steps that are ready to start: sends, receives and joins; and local computations. */
    struct queue messages, local;
    /* Steps that must be tried again: receives whose probe has found nothing, and STEP_EXTENDs
     * whose watched steps have not finished. */
    struct queue waiting;
    /* Counts the calls of pipeline_step() that made progress without the host. */
    unsigned busy_turns;
    struct staging *unused_staging;
};

/* build.c. The functions that return bool return false if memory runs out. */

/* Builds the schedule of the call's first part or, with `next_part`, replaces the current part by
 * the next. */
bool run_build(struct run *run, bool next_part);

/* Grows the arrays that pipeline.c uses, to cover all steps that the schedule has so far. */
bool run_make_room(struct run *run);

/* Returns the schedule's sends minus its receives, or 0 if the receivers know the lengths. */
int run_message_balance(const struct run *run);

/* Sets up `requests` and `request_steps` for a compiled schedule: a null request for each
 * action. */
void run_lay_out_requests(struct run *run);

/* For a persistent call that has run once: replaces its schedule by the one that the schedule's
 * `settled` builder makes from what the first run learnt, and compiles that. */
bool run_settle(struct run *run);

/* pipeline.c. These implement run_start() and run_step() by dependency counts. */

enum progress pipeline_start(struct run *run);
enum progress pipeline_step(struct run *run, bool may_block);

/* steps.c. These functions record a failure in the run's `outcome`. */

/* Returns a cursor at the start of a span, in this call's buffers. */
struct cursor step_cursor(const struct run *run, struct span span);

/* Executes a local step, such as a copy or a reduction, to its end. */
void step_compute(struct run *run, const struct step_record *record);

/* Starts a STEP_NODE, and makes it the run's `node_step`. */
void step_begin_on_node(struct run *run, step s);

/* Advances `node_step` without waiting. When it returns PROGRESS_DONE, `node_step` is NO_STEP. */
enum progress step_advance_on_node(struct run *run);

/* Converts a rank in this node's team to a rank in the context. */
int rank_on_node(const struct run *run, int local_rank);

/* transfer.c */

struct address step_address(const struct run *run, const struct step_record *record);

/* Returns the number of fragments of a send or receive. For a receive of unknown length, that is an
 * upper bound. */
size_t transfer_fragments(const struct run *run, const struct step_record *record);

/* Returns the data of one fragment. */
struct span transfer_fragment(const struct run *run, const struct step_record *record,
                              size_t fragment);

enum posting {
    POSTED_NOTHING,
    /* The steps that are `behind` this one must wait until the other fragments are posted. */
    POSTED_SOME,
    POSTED_ALL
};

/* Posts as many fragments of a send or receive as it can. Unless it returns POSTED_NOTHING, it
 * stores the request of the oldest fragment in flight in `request`. */
enum posting transfer_post(struct run *run, step s, MPI_Request *request);

/* Handles the completion of the request that transfer_post() gave. Returns true if the step has
 * finished, and false if it has failed or needs another transfer_post(). */
bool transfer_complete(struct run *run, step s, MPI_Status *status);

/* Fails the run with ERROR_MISMATCH unless the completed receive got exactly `expected` bytes. */
void transfer_check_length(struct run *run, const struct step_record *record, MPI_Status *status,
                           size_t expected);

/* Records the error that the host returned for the step's request. A truncated receive becomes
 * ERROR_MISMATCH. */
void transfer_fail(struct run *run, const struct step_record *record, int error,
                   MPI_Status *status);

struct flow_control transfer_flow_control(struct run *run, const struct step_record *record);

/* Whether the message exists only if a count is not 0, while nothing guarantees that its sender and
 * receiver agree on that count. */
static inline bool message_may_be_missing(const struct run *run, const struct step_record *record)
{
    return run->binding.takes_shorter && !(run->schedule.agreed_streams & 1U << record->stream);
}

/* Accounts for one send, and returns whether flow control requires it to be synchronous. */
ALWAYS_INLINE bool send_is_synchronous(const struct run *run, struct flow_control flow)
{
    atomic_store_explicit(flow.last_call, run->number, memory_order_relaxed);
    unsigned unacknowledged = atomic_load_explicit(flow.unacknowledged, memory_order_relaxed);
    bool synchronous = UNLIKELY(unacknowledged >= flow.limit);
    atomic_store_explicit(flow.unacknowledged,
                          synchronous ? 0 : (unsigned short)(unacknowledged + flow.weight),
                          memory_order_relaxed);
    return synchronous;
}

#endif
