/* A plan is what is left of a collective call when all deciding is done. It says "call the host",
 * or names the shared-memory path and its constants, or holds a compiled schedule. The first call
 * with some arguments makes it:
 *
 *   plan_examine   checks the arguments and finds the shape           (examine.c)
 *   plan_choose    picks the algorithm                                (choose.c)
 *   plan_create    works out the buffers' layout and the schedule     (plan.c, bind.c)
 *
 * The first two fill in a draft on the caller's stack. Later calls find the plan in their
 * communicator's cache (cache.h). A plan knows no buffer: each call (call.h) brings its own. */
#ifndef CHOIR_PLAN_PLAN_H
#define CHOIR_PLAN_PLAN_H

#include "communicator/communicator.h"
#include "plan/bad_argument.h"

/* The arguments that a plan was made for, apart from lists. */
struct plan_key {
    unsigned flags; /* see key_flags() */
    int root;
    MPI_Count send_count, receive_count;
    MPI_Datatype send_type, receive_type;
    MPI_Op op;
};

/* One side of the arguments, checked. */
struct view {
    enum spread spread;
    int blocks;            /* where it has several: the ranks, or the neighbours */
    size_t count;          /* of one block; of all, where they are listed */
    size_t bytes;          /* the same */
    struct datatype *type; /* NULL where each block has its own */
};

/* A place in the program's send or receive buffer: the cursor's `base` counts from its start. */
struct relative_cursor {
    struct cursor cursor;
    bool in_receive_buffer;
};

/* The program may free a derived datatype, and get its handle again for another. */
struct derived_type {
    MPI_Datatype handle;
    struct datatype *record;
    uint64_t serial;
};

/* A copy of a list of counts, displacements or datatypes. */
struct argument_list {
    const void *values;
    size_t bytes;
};

enum {
    LISTS = 6 /* three on each side */
};

struct plan;

/* Makes a whole blocking call. An error has been to the communicator's handler. */
typedef int blocking_function(struct plan *plan, const void *send, void *receive, const void *site);

struct plan {
    /* A draft has these. */
    struct communicator *communicator;
    struct context *context;
    enum form form;
    enum runner runner;
    const struct algorithm *algorithm; /* NULL for RUN_LOCAL, and for an allgather at once */
    enum reason reason;
    /* A call may find the plan only while it can pay the price from the credit. So the learner gets
     * a say when it wants one, and otherwise costs a subtraction. */
    uint32_t *credit;
    uint32_t price;
    bool is_elastic; /* it serves other counts and roots too: see refit.h */
    bool is_entered; /* in its context's history, as are all calls that the ranks must make alike */
    bool in_place;
    bool is_internal;   /* see `internal` in arguments.h */
    bool alone;         /* no other rank takes part with this one */
    bool takes_shorter; /* a block may be shorter than the room for it */
    struct race *race;  /* that wants this call timed, or NULL */
    int pooling_calls;  /* how far its race has come in reducing the times; else 0 */
    int error;
    enum bad_argument bad; /* if that is the reason */
    struct view send, receive;
    struct problem problem;
    struct combiner combiner;

    /* plan_create() adds the rest. */
    struct plan *next; /* in the cache */
    struct plan_key key;
    blocking_function *run_blocking; /* see blocking.h; NULL if the host gets the call */
    bool has_user_handles;           /* derived types, or an operation of its own */
    bool has_extra_work;             /* it has something to hold, copy or count beside running */
    bool has_stale_lists;            /* it has been refitted since it copied them */
    bool is_counted;                 /* in the report */
    ptrdiff_t alias_distance;
    struct call_label label;
    struct relative_cursor input, output;
    struct run *run;
    struct bounce_plan *bounce; /* see bounce.h; NULL where no buffer can be on a GPU */

    struct data_kind kind;
    struct relative_cursor
        short_input; /* of an allgather whose own block does not fill its place */
    size_t short_bytes;
    char *input_copy; /* for the input of an alltoall in place, in a schedule that needs it apart */
    struct map_store maps;
    struct argument_list lists[LISTS];
    struct derived_type *types;
    size_t type_count;
    size_t bytes;       /* about how much memory it holds */
    atomic_int holders; /* the cache, and each call that may outlast its place there */
};

/* False if the call is not ours to run: then `error` is set, or else `reason` is why the host gets
 * it. */
bool plan_examine(struct plan *draft, const struct arguments *given,
                  struct communicator *communicator);

/* Of an examined call, for the report. */
struct data_kind plan_data_kind(const struct plan *draft, const struct arguments *given);

/* The size that the report files an examined call under. Where no rank knows all sizes, that is
 * this rank's own mean block. */
size_t plan_own_bytes(const struct plan *plan);

/* Sets the runner, or `error`. It reads draft->context, and may wait for the others in a blocking
 * call. */
void plan_choose(struct plan *draft, const struct arguments *given);

/* Makes a plan of a draft, with one holder. NULL without memory. */
struct plan *plan_create(const struct plan *draft, const struct arguments *given);

/* For plan_create(). `blocks` has room for both sides' lists. False without memory. */
bool plan_bind(struct plan *plan, const struct arguments *given, struct block *blocks);

/* Works out `label`, which covers the choice. */
void plan_label(struct plan *plan);

static inline void plan_hold(struct plan *plan)
{
    job_count(&plan->holders, 1);
}

void plan_release(struct plan *plan);

ALWAYS_INLINE bool may_be_on_gpu(const struct arguments *given)
{
    return job.has_gpus && !given->internal && given->collective != BARRIER;
}

/* Whether a program's own function reduces. */
static inline bool plan_calls_program(const struct plan *plan)
{
    return collective_reduces(plan->problem.shape.collective) && plan->combiner.reduction.user;
}

/* Whether the helper can run its calls. A program's own function is called through the host. */
static inline bool plan_needs_no_host(const struct plan *plan)
{
    return plan->runner == RUN_SHM && !plan_calls_program(plan);
}

/* Whether one of its datatypes is known to be gone, so that no call can match it any more. */
ALWAYS_INLINE bool plan_is_obsolete(const struct plan *plan)
{
    for (size_t i = 0; i < plan->type_count; i++) {
        const struct datatype *type = handle_find(&datatypes, (uintptr_t)plan->types[i].handle);
        if (!type || type->serial != plan->types[i].serial)
            return true;
    }
    return false;
}

/* For a call with the plan's handles: whether they stand for its datatypes. Unless it `may_ask` the
 * host, only watched ones do. */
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

/* The program may also have freed an operation, and got the handle again for another. */
bool plan_has_its_operation(const struct plan *plan);

/* All that a plan needs to know of a buffer's address: whether it is null or MPI_IN_PLACE, which is
 * 1 or -1. */
ALWAYS_INLINE unsigned buffer_class(const void *buffer)
{
    return (unsigned)smaller((uintptr_t)buffer + 1, 3);
}

ALWAYS_INLINE unsigned key_flags(const struct arguments *given)
{
    bool lacks_request = given->form != BLOCKING && !given->request;
    bool has_both = given->collective != BARRIER && given->collective != BCAST;
    return buffer_class(given->send.buffer) + 4 * buffer_class(given->receive.buffer) +
           16U * (has_both && given->send.buffer == given->receive.buffer) + 32U * lacks_request +
           64U * given->large_count + 128U * given->internal + 256U * given->form;
}

ALWAYS_INLINE char *resolve_base(const struct relative_cursor *relative, const void *send,
                                 void *receive)
{
    return displace(relative->in_receive_buffer ? receive : send, (ptrdiff_t)relative->cursor.base);
}

ALWAYS_INLINE struct cursor resolve_cursor(const struct relative_cursor *relative, const void *send,
                                           void *receive)
{
    struct cursor cursor = relative->cursor;
    cursor.base = resolve_base(relative, send, receive);
    return cursor;
}

#endif
