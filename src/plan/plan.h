/* A plan holds everything that choir has decided about a collective call, so that a later call with
 * the same arguments only has to run it. A plan says "call the host", or names the shared-memory
 * path and its constants, or holds a compiled schedule. The first call with some arguments makes
 * the plan in three steps:
 *
 *   plan_examine   checks the arguments and finds the call's shape    (examine.c)
 *   plan_choose    picks the algorithm                                (choose.c)
 *   plan_create    works out the buffers' layout and the schedule     (plan.c, bind.c)
 *
 * The first two steps fill in a draft: a `struct plan` on the caller's stack, of which only the
 * first group of fields is valid. The third copies the draft to the heap and completes it. Later
 * calls find the plan in their communicator's cache (cache.h).
 *
 * A plan holds no address of the program's buffers. Each call (call/call.h) brings its own. */
#ifndef CHOIR_PLAN_PLAN_H
#define CHOIR_PLAN_PLAN_H

#include "communicator/communicator.h"
#include "plan/bad_argument.h"

/* The arguments that a plan was made for, which the cache compares with those of a new call. Arrays
 * of counts, displacements and datatypes are kept apart, in the plan's `lists`. */
struct plan_key {
    unsigned flags; /* see key_flags() */
    int root;
    MPI_Count send_count, receive_count;
    MPI_Datatype send_type, receive_type;
    MPI_Op op;
};

/* The send side or the receive side of a call on this rank, after its arguments have been
 * checked. */
struct view {
    enum spread spread;    /* ABSENT if this rank does not use that side */
    int blocks;            /* how many it has, if several: one for each rank or neighbour */
    size_t count;          /* elements in one block; with LISTED_BLOCKS, in all blocks */
    size_t bytes;          /* `count` in bytes */
    struct datatype *type; /* NULL where each block has its own type */
};

/* A position in the program's send or receive buffer, whatever that buffer's address. The cursor's
 * `base` is an offset from the start of the buffer, which resolve_cursor() turns into an
 * address. */
struct relative_cursor {
    struct cursor cursor;
    bool in_receive_buffer;
};

/* A derived datatype that a plan uses. The program may free the type and get the same handle for
 * another one, so the plan also keeps the record's serial number, which is never reused. */
struct derived_type {
    MPI_Datatype handle;
    struct datatype *record;
    uint64_t serial;
};

/* An array of counts, displacements or datatypes, as raw bytes. */
struct argument_list {
    const void *values;
    size_t bytes;
};

enum {
    /* Counts, displacements and datatypes of the send side, and then those of the receive side. */
    LISTS = 6
};

struct plan;

/* Runs a whole blocking call of the plan. `site` is the call's return address, for the report.
 * Returns an MPI error code, after passing any error to the communicator's handler. */
typedef int blocking_function(struct plan *plan, const void *send, void *receive, const void *site);

struct plan {
    /* The fields up to `reducer` are valid in a draft too, and so is `label` after plan_label(). */
    struct communicator *communicator;
    /* The communicator's context, which is NULL for a single rank. A persistent call has its
     * own. */
    struct context *context;
    enum form form;
    enum runner runner;
    const struct algorithm *algorithm; /* NULL for RUN_LOCAL, and for a preposted allgather */
    enum reason reason;
    /* Each call that finds the plan in the cache subtracts `charge` from `*budget`. A call that
     * finds too little left goes through plan_choose() again, where the learner
     * (learning/learner.h) may start or advance a race. In all other calls, learning costs only
     * that subtraction. The budget usually belongs to the learner, and counts calls or an estimate
     * of their time. */
    uint32_t *budget;
    uint32_t charge;
    /* The plan can be adapted to other counts, lists and roots: see resize.h. */
    bool is_resizable;
    /* Its calls are added to the context's history and digest, as are all calls that the ranks must
     * make alike. */
    bool is_in_history;
    bool in_place;
    bool is_internal;   /* see `internal` in arguments.h */
    bool alone;         /* no other rank takes part with this one */
    bool takes_shorter; /* a block may be shorter than its receiver has room for */
    struct race *race;  /* the race that wants this call timed, or NULL */
    /* While its race reduces the ranks' times, how many calls that has taken so far; otherwise
     * 0. It goes into the label, so that ranks whose reductions are out of step find out. */
    int time_reduction_calls;
    int error;             /* an MPI error code from examining or choosing */
    enum bad_argument bad; /* which argument, if `reason` is REASON_BAD_ARGUMENT */
    struct view send, receive;
    struct problem problem;
    struct reducer reducer;

    /* plan_create() fills in the remaining fields. */
    struct plan *next; /* in the cache */
    struct plan_key key;
    blocking_function *run_blocking; /* see call/blocking.h; NULL if the host gets the call */
    bool has_user_handles;           /* it uses derived types or a user-defined operation */
    /* Its calls must hold handles, copy data locally or be counted in the report, so they cannot
     * take the fast paths of call/blocking.c. */
    bool has_extra_work;
    bool has_stale_lists; /* resize_lists() has run, so `lists` is out of date */
    bool is_counted;      /* in the report */
    /* The buffer_distance() at which this rank's own block would be aliased, or NO_ALIAS: see
     * alias.h. */
    ptrdiff_t alias_distance;
    struct call_label label; /* what each call adds to the context's history */
    struct relative_cursor input, output;
    struct run *run;            /* the schedule and its state; NULL unless RUN_SCHEDULE */
    struct bounce_plan *bounce; /* see call/bounce.h; NULL where no buffer can be on a GPU */

    struct data_kind kind; /* for the report */
    /* In an allgather, a rank may send less than its own block of the receive buffer holds. Each
     * call then copies `short_bytes` from `short_input` into that block, and runs in place. */
    struct relative_cursor short_input;
    size_t short_bytes;
    /* Room for a copy of the input of an alltoall in place, if its schedule cannot work in
     * place. */
    char *input_copy;
    struct map_store maps;             /* owns the typemaps that were made for this plan */
    struct argument_list lists[LISTS]; /* copies of the program's arrays */
    struct derived_type *types;
    size_t type_count;
    size_t bytes; /* about how much memory it holds */
    /* A reference count: the cache, and each call that may go on after the cache has dropped the
     * plan. */
    atomic_int holders;
};

/* Starts a draft: checks the call's arguments, and works out its shape and its two views. Returns
 * false if choir is not to run the call. Then either draft->error is set, or draft->reason says why
 * the call is left to the host; for a bad argument, see bad_argument_refuse(). */
bool plan_examine(struct plan *draft, const struct arguments *given,
                  struct communicator *communicator);

/* Returns the kind of datatype and operation that the report files an examined call under. */
struct data_kind plan_data_kind(const struct plan *draft, const struct arguments *given);

/* Returns the size that the report files an examined call under. Where no rank knows all sizes,
 * that is the problem's `own_bytes` in a gatherv or scatterv, and otherwise the mean size of this
 * rank's blocks. */
size_t plan_own_bytes(const struct plan *plan);

/* Decides who runs an examined call. Sets the draft's runner, algorithm, reason and budget, or else
 * its `error`. The choice is made for draft->context. In a blocking call this may communicate, and
 * wait for the other ranks. */
void plan_choose(struct plan *draft, const struct arguments *given);

/* Makes a plan from a draft whose choice has been made. The caller holds the only reference.
 * Returns NULL if memory runs out. */
struct plan *plan_create(const struct plan *draft, const struct arguments *given);

/* The step of plan_create() that sets `input`, `output` and the problem's lists of blocks. `blocks`
 * has room for the lists of both sides. Returns false if memory runs out. */
bool plan_bind(struct plan *plan, const struct arguments *given, struct block *blocks);

/* Sets the `label` of a plan or draft, by which the ranks find out if their calls differ. The label
 * covers the choice of algorithm as well as the arguments. */
void plan_label(struct plan *plan);

static inline void plan_hold(struct plan *plan)
{
    job_counter_add(&plan->holders, 1);
}

/* Drops one reference, and frees the plan with the last. */
void plan_release(struct plan *plan);

/* Whether the call's buffers may be GPU memory, for all that choir can tell from the job. */
ALWAYS_INLINE bool may_be_on_gpu(const struct arguments *given)
{
    return job.has_gpus && !given->internal && given->collective != BARRIER;
}

/* Whether the plan reduces with a user-defined operation. */
static inline bool plan_has_user_operation(const struct plan *plan)
{
    return collective_reduces(plan->problem.shape.collective) && plan->reducer.reduction.user;
}

/* Whether the plan's calls run without calling the host, so that the helper thread can run them. A
 * user-defined operation is applied through the host. */
static inline bool plan_needs_no_host(const struct plan *plan)
{
    return plan->runner == RUN_SHM && !plan_has_user_operation(plan);
}

/* Whether one of the plan's datatypes is known to have been freed, so that no call can match the
 * plan any more. */
ALWAYS_INLINE bool plan_is_obsolete(const struct plan *plan)
{
    for (size_t i = 0; i < plan->type_count; i++) {
        const struct datatype *type = handle_find(&datatypes, (uintptr_t)plan->types[i].handle);
        if (!type || type->serial != plan->types[i].serial)
            return true;
    }
    return false;
}

/* Whether the plan's datatype handles still stand for the types that it was made for. Only call
 * this in a call that passes those handles. A type that is not watched (datatype/datatype.h) can be
 * checked only by asking the host, so without `may_ask` it counts as changed. */
ALWAYS_INLINE bool plan_has_its_types(const struct plan *plan, bool may_ask)
{
    int ignored;
    for (size_t i = 0; i < plan->type_count; i++) {
        MPI_Datatype handle = plan->types[i].handle;
        const struct datatype *type =
            may_ask ? datatype_find(handle, &ignored) : handle_find(&datatypes, (uintptr_t)handle);
        if (!type || type->serial != plan->types[i].serial || !(may_ask || type->is_watched))
            return false;
    }
    return true;
}

/* Whether the plan's operation handle still stands for the operation that it was made for. The
 * program may have freed that, and got the same handle for another. */
bool plan_has_its_operation(const struct plan *plan);

/* Reduces a buffer's address to all that a plan depends on: whether it is null or MPI_IN_PLACE,
 * which hosts define as 1 or -1. Returns 0, 1 and 2 for the addresses -1, 0 and 1, and 3 for all
 * others. */
ALWAYS_INLINE unsigned buffer_class(const void *buffer)
{
    return (unsigned)smaller((uintptr_t)buffer + 1, 3);
}

/* Packs the small properties of a call that its plan depends on into one word, so that the cache
 * can check them in one comparison. */
ALWAYS_INLINE unsigned key_flags(const struct arguments *given)
{
    bool lacks_request = given->form != BLOCKING && !given->request;
    bool has_both = given->collective != BARRIER && given->collective != BCAST;
    return buffer_class(given->send.buffer) + 4 * buffer_class(given->receive.buffer) +
           16U * (has_both && given->send.buffer == given->receive.buffer) + 32U * lacks_request +
           64U * given->large_count + 128U * given->internal + 256U * given->form;
}

/* Returns the address of a relative cursor's `base` in a call with these buffers. */
ALWAYS_INLINE char *resolve_base(const struct relative_cursor *relative, const void *send,
                                 void *receive)
{
    return displace(relative->in_receive_buffer ? receive : send, (ptrdiff_t)relative->cursor.base);
}

/* Returns the cursor that a relative cursor stands for in a call with these buffers. */
ALWAYS_INLINE struct cursor resolve_cursor(const struct relative_cursor *relative, const void *send,
                                           void *receive)
{
    struct cursor cursor = relative->cursor;
    cursor.base = resolve_base(relative, send, receive);
    return cursor;
}

#endif
