/* Schedules: what one rank does in a collective call, written down as steps with dependencies.
 *
 * An algorithm is a builder: a function that reads `s->problem` (see problem.h) and adds this
 * rank's sends, receives, copies and reductions to the schedule `s`. It moves no data and never
 * calls MPI. The engine runs the schedule later, for a blocking, nonblocking or persistent call,
 * and the verifier checks the same schedule. docs/contributing/adding-an-algorithm.md has an
 * example.
 *
 * Dependencies. Each function that adds a step takes the step to wait for, `after`, and returns the
 * new step. Pass AT_START to wait for nothing, and use schedule_join() to wait for several steps. A
 * step waits only for what it is told to, so two steps that touch the same bytes need a dependency
 * if either writes them. The call is complete when all steps have finished.
 *
 * Streams. Every message travels on one of STREAMS streams, which act like tags. Sends to one peer
 * on one stream start in the order in which they were added, and so do receives. That order matches
 * sends with receives, also from one call to the next. Use separate streams for traffic that must
 * not wait for other traffic.
 *
 * Parts. A long call runs as a sequence of parts, each with a schedule of its own, which bounds its
 * memory. The builder makes the part `s->part`, and says in `s->continues` and `s->next_part` where
 * the next begins. That starts when this one has finished on this rank, and reuses the memory of
 * its steps and its scratch space. For an algorithm with the flag COMPOSED or IN_PARTS,
 * hierarchy/compose.h does all this.
 *
 * Errors. Builders need not check for errors when they add steps: a schedule records a failed
 * allocation in `failed`, and ignores later steps. */
#ifndef CHOIR_SCHEDULE_SCHEDULE_H
#define CHOIR_SCHEDULE_SCHEDULE_H

#include "collective/signature.h"
#include "schedule/problem.h"

typedef int step; /* an index into `steps` */

/* The bound on scratch space: each stage of a call may take twice the size of its data, and all
 * stages together may take this much more. */
#define SCRATCH_ALLOWANCE ((size_t)1 << 20)

/* About the most data that one part moves, in a call that is cut into parts by size. */
#define PART_BYTES ((size_t)4 << 20)

enum {
    /* As a dependency, a step that has always finished. */
    AT_START = -1,
    /* As the peer of a receive on STREAM_ANY, whichever rank sends. */
    ANY_PEER = -1,
    /* Reserved for the collectives within a node that cannot use its shared memory: see
     * hierarchy/node_stage.h. */
    STREAM_NODE = 13,
    /* Reserved for messages that are received from ANY_PEER, which no other stream allows. */
    STREAM_ANY = 14,
    STREAMS = 15
};

/* The buffers that steps work on. They get their addresses only when the schedule runs. */
enum buffer {
    BUFFER_INPUT,   /* the call's send buffer */
    BUFFER_OUTPUT,  /* the call's receive buffer */
    BUFFER_SCRATCH, /* temporary space: see schedule_scratch() */
    BUFFER_NOTES,   /* the builder's own data, such as lists of sizes: see schedule_notes() */
    BUFFERS
};

/* A range of bytes in one of those buffers. */
struct span {
    enum buffer buffer;
    ptrdiff_t offset;
    size_t bytes;
};

/* What a step does, in terms of the fields of its `struct step_record`. */
enum step_kind {
    STEP_SEND,      /* sends `from` to `peer` */
    STEP_RECEIVE,   /* receives `to` from `peer` */
    STEP_COPY,      /* to = from */
    STEP_REDUCE,    /* to = from op with */
    STEP_FOLD,      /* to = the reduction of all ranks' inputs: see schedule_fold() */
    STEP_OFFLOAD,   /* the host's allreduce of `to`: see schedule_offload() */
    STEP_NODE,      /* a collective in this node's shared memory: see schedule_node() */
    STEP_ARRANGE,   /* packs or unpacks the call's blocks: see schedule_arrange() */
    STEP_TRANSPOSE, /* to = the transpose of the matrix `from` */
    STEP_WIDEN,     /* to = the elements of `from` as exact partial sums */
    STEP_ROUND,     /* to = the exact partial sums of `from`, rounded to elements */
    STEP_JOIN,      /* does nothing but wait for two steps */
    STEP_EXTEND     /* calls back to add more steps: see schedule_extend() */
};

struct schedule;

/* An algorithm. It adds the steps of the rank s->problem->rank to `s`. */
typedef void builder(struct schedule *s);

/* The callback of schedule_extend(), which adds steps to a running schedule. `finished` says, for
 * each step so far, whether it has finished. */
typedef void extender(struct schedule *s, const bool *finished);

/* The range that takes all of every block. */
#define WHOLE_RANGE ((struct block){0, SIZE_MAX})

/* Describes a packed copy of a buffer that has a block for each rank: the same range of every
 * block, one after another without gaps. */
struct arrangement {
    struct block range;  /* counts from the start of each block, and is cut off at its end */
    bool in_level_order; /* ranks go node by node in level order; if false, in rank order */
};

/* One step. Builders make these only through the functions below. */
struct step_record {
    enum step_kind kind;
    step after[2]; /* the steps that must finish first, or AT_START */
    /* For a send or receive, the previous one with the same peer and stream, which must start
     * first. It is AT_START if there is none. */
    step behind;
    int peer;
    unsigned char stream;
    bool synchronous; /* a send that finishes only once its receive has started */
    bool followed;    /* another step has this one in its `after` */
    /* A send depends on this step, directly or through others: see schedule_relax_sends(). */
    bool holds_back_send;
    struct span from, with, to;
    union {
        struct {
            /* For STEP_EXTEND, the arguments of schedule_extend(). */
            extender *extend;
            step watch_first;
            int watch_count, watch_needed;
        };
        const struct problem *node;     /* for STEP_NODE */
        struct arrangement arrangement; /* for STEP_ARRANGE */
        struct {
            int rows, columns; /* for STEP_TRANSPOSE, those of `from` */
        };
    };
};

/* Where a part of a call begins. The first part is all zeros, and the rest is up to the builder.
 * Usually `turn` counts the peers that are done, and `start` the bytes of each block. */
struct part {
    int turn;
    size_t start;
};

/* Maps the buffers and ranks that a nested builder sees to those of the call: see
 * schedule_nest(). */
struct frame {
    struct span input, output; /* where its BUFFER_INPUT and BUFFER_OUTPUT begin */
    const int *ranks; /* the call's rank for each of its ranks; NULL to keep the numbering */
    step start;       /* the step that it waits for where it says AT_START */
};

/* A builder reads `problem` and `part`, and sets `stream`. Few builders need any other field. */
struct schedule {
    const struct problem *problem;
    struct step_record *steps;
    int count;            /* of `steps` */
    size_t scratch_bytes; /* the scratch space reserved so far */
    void *notes;          /* the memory of BUFFER_NOTES */
    size_t notes_bytes;
    /* A builder that extends its schedule may set this once the notes hold all that it had to
     * learn. Later runs of a persistent call then use the steps that this function builds from the
     * notes. */
    builder *settled;
    struct part part, next_part; /* where this part and the next begin */
    bool continues; /* another part follows; a builder sets this together with `next_part` */
    bool extends;   /* it has a STEP_EXTEND, so each run must build it anew */
    bool failed;    /* memory ran out, and the schedule must not run */
    /* An extender that finds that the ranks' counts disagree describes that here. A `bytes` other
     * than 0 ends the call with an error. */
    struct mismatch mismatch;
    /* Where only a block's sender knows its size, a rank with a wrong count may wait for a message
     * that is never sent. The next two fields let the code in diagnosis/ find that mistake, by
     * asking the sender whether it sends to the waiting rank at all.
     *
     * This one has a bit for each stream on which it cannot happen, because both ends always agree
     * on the messages. */
    unsigned agreed_streams;
    /* The builder promises that the steps it has yet to add send, on the other streams, only to
     * ranks for which the call has a block that is not empty. */
    bool knows_receivers;
    int stream; /* the stream of the sends and receives that are added next; 0 at first */

    /* The remaining fields are managed by schedule.c. */
    struct frame frame;
    step last_node_step; /* the latest STEP_NODE, for which the next one waits */
    struct allocation *allocations, *last_used; /* see schedule_memory() */
    size_t table_bytes;                         /* the bytes handed out from `allocations` */
    struct schedule *dry_run;                   /* see schedule_dry_run() */
    int capacity;                               /* of `steps` */
    step *latest; /* a hash table of the last message for each direction, peer and stream */
    int latest_size, latest_used;
};

/* Empties a zeroed or used schedule for a new build, and keeps its memory for reuse. `problem` must
 * outlive the schedule. */
void schedule_begin(struct schedule *s, const struct problem *problem);
void schedule_destroy(struct schedule *s);

/* Empties the schedule and moves `part` on to `next_part`, ready for the builder. */
void schedule_replace_part(struct schedule *s);
/* Moves on to `next_part` but keeps the steps so far, and makes all new steps wait for them. This
 * lets the verifier look at all parts of a call at once. */
void schedule_append_part(struct schedule *s);

/* Turns each synchronous send that no other send depends on into a plain one. A synchronous send
 * costs a round trip, and its only purpose is to keep later sends off the link. */
void schedule_relax_sends(struct schedule *s);

/* Where a send waits for a copy from the input and sends the copied bytes, makes it send from the
 * input itself. Memory that one core has just written is slow to read for another core, and for a
 * network card. */
void schedule_send_originals(struct schedule *s);

/* Replaces the steps of a schedule that has run with those that its `settled` builder makes. The
 * notes are kept. */
void schedule_settle(struct schedule *s);

static inline size_t schedule_part_bytes(const struct schedule *s)
{
    return s->problem->part_bytes ? s->problem->part_bytes : PART_BYTES;
}

/* Runs another builder on `problem`, as one stage of this schedule. `frame` gives the stage's
 * buffers, ranks and start in the caller's terms. The stage must not use schedule_extend(). Returns
 * the stage's first step, to pass to schedule_join_since(). */
step schedule_nest(struct schedule *s, builder *build, const struct problem *problem,
                   struct frame frame);

/* Returns a step that finishes when `also` and all steps from `first` on have finished. */
step schedule_join_since(struct schedule *s, step first, step also);

/* These two return the first `bytes` of the call's input or output. If the problem is `in_place`,
 * the input is the output buffer. */
struct span schedule_input(const struct schedule *s, size_t bytes);
struct span schedule_output(const struct schedule *s, size_t bytes);

/* Reserves fresh scratch space, aligned for any element. A span that a step uses must lie inside
 * one such reservation. */
struct span schedule_scratch(struct schedule *s, size_t bytes);

/* Allocates the notes: zeroed memory that the builder reads and writes through s->notes, and that
 * steps can send and receive through the returned span. Call it at most once for a schedule, and
 * not from an extender. s->notes is NULL if memory runs out. */
struct span schedule_notes(struct schedule *s, size_t bytes);

/* Returns zeroed memory for a builder's own tables, or NULL if memory runs out. It lasts until the
 * schedule is begun again, and the builder does not free it. */
void *schedule_memory(struct schedule *s, size_t bytes);

/* Returns a second, empty schedule for `problem`, which is never run. By building into it, a rank
 * can see what another rank will do. It lasts until the next dry run. Returns NULL if memory runs
 * out. */
struct schedule *schedule_dry_run(struct schedule *s, const struct problem *problem);

/* Returns the `bytes` that begin `offset` bytes into `whole`. */
static inline struct span subspan(struct span whole, size_t offset, size_t bytes)
{
    return (struct span){whole.buffer, whole.offset + (ptrdiff_t)offset, bytes};
}

/* Sends `from` to the rank `peer` on the stream s->stream. The step finishes when `from` may be
 * overwritten, which may be only once the receive has started: do not count on buffering. A message
 * of 0 bytes is sent too, and serves as a signal. */
step schedule_send(struct schedule *s, int peer, struct span from, step after);
/* Adds a send that finishes only once its receive has started. Use it to keep later sends from
 * competing with this one for the link. */
step schedule_send_synchronous(struct schedule *s, int peer, struct span from, step after);
/* Receives from the rank `peer` on the stream s->stream. `to` must have exactly the size that is
 * sent. */
step schedule_receive(struct schedule *s, int peer, struct span to, step after);
/* Copies `from` to `to`. They must be the same bytes or not overlap. */
step schedule_copy(struct schedule *s, struct span from, struct span to, step after);

/* Computes to = left op right with the call's operation. Where order matters, `left` must hold the
 * contributions of the lower ranks. `to` may be exactly either operand, but must not otherwise
 * overlap them. */
step schedule_reduce(struct schedule *s, struct span left, struct span right, struct span to,
                     step after);

/* Reduces one input from each rank in a single step, so that a sum can be rounded only once. `own`
 * is this rank's input. `others`, in scratch space, holds the other ranks' inputs, each of
 * own.bytes, in rank order and with no gap for this rank. `to` may be exactly `own`, but must not
 * otherwise overlap the inputs. */
step schedule_fold(struct schedule *s, struct span own, struct span others, struct span to,
                   step after);

/* Runs the host's allreduce, in place, among the lowest ranks of all nodes. `data` is the builder's
 * whole output. */
step schedule_offload(struct schedule *s, struct span data, step after);

/* Runs a collective among this node's ranks, in shared memory. Builders use it through
 * hierarchy/node_stage.h.
 *
 * `problem` is this rank's view of that collective, with the node's ranks numbered from 0 and with
 * offsets that count from the start of `from` and `to`. It is copied, but its lists must last as
 * long as the schedule. These steps run in the order in which they were added, which must be the
 * same on all ranks of the node. */
step schedule_node(struct schedule *s, const struct problem *problem, struct span from,
                   struct span to, step after);

/* With BUFFER_INPUT, packs the blocks of the call's input into `packed`. With BUFFER_OUTPUT,
 * unpacks `packed` into the blocks of the call's output. A nested builder must not use this. */
step schedule_arrange(struct schedule *s, struct arrangement arrangement, enum buffer buffer,
                      struct span packed, step after);

/* Transposes `from`, a matrix of rows * columns blocks of equal size, into `to`. Both lie in
 * scratch space. */
step schedule_transpose(struct schedule *s, struct span from, int rows, int columns, struct span to,
                        step after);

/* Converts elements to exact partial sums if `kind` is STEP_WIDEN, and back if it is STEP_ROUND. */
step schedule_convert(struct schedule *s, enum step_kind kind, struct span from, struct span to,
                      step after);

/* Returns a step that finishes when both `a` and `b` have finished. */
step schedule_join(struct schedule *s, step a, step b);

/* Lets an algorithm act on what it learns at run time, such as who arrived first or how long a
 * block is. The engine calls `extend` once `after` has finished, and so have at least `needed` of
 * the `count` steps from `first` on. `extend` may read what finished receives wrote into the notes,
 * reserve scratch space, and add any steps, including another of this kind. */
step schedule_extend(struct schedule *s, extender *extend, step first, int count, int needed,
                     step after);

#endif
