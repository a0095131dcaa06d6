/* One rank's part in a collective, as steps on named buffers with dependencies.
 *
 * A step starts once the steps that it is `after` have finished. Besides, sends to one peer on one
 * stream start in the order in which they were added, and so do receives: that order matches them,
 * across calls too. Use separate streams for traffic that must not wait on other traffic.
 *
 * A long call is a loop: the builder makes one part of it, and says where the next begins. A part
 * starts when the last has finished on this rank, and takes over its steps' memory and its scratch
 * space.
 *
 * Builders check no errors: a schedule remembers a failed allocation in `failed`. */
#ifndef CHOIR_SCHEDULE_SCHEDULE_H
#define CHOIR_SCHEDULE_SCHEDULE_H

#include "collective/signature.h"
#include "schedule/problem.h"

typedef int step; /* an index into `steps` */

/* Each stage of a call takes scratch space of at most twice its data, and all together this
 * more. */
#define SCRATCH_ALLOWANCE ((size_t)1 << 20)

/* The most data in one part. */
#define PART_BYTES ((size_t)4 << 20)

enum {
    AT_START = -1,    /* the step that has always finished */
    ANY_PEER = -1,    /* for a receive on STREAM_ANY */
    STREAM_NODE = 13, /* for the stages of a node that has no shared memory */
    STREAM_ANY = 14,  /* the only stream for receives from ANY_PEER, and for nothing else */
    STREAMS = 15
};

enum buffer {
    BUFFER_INPUT,
    BUFFER_OUTPUT,
    BUFFER_SCRATCH,
    BUFFER_NOTES, /* what the builder itself writes and reads: lists of ranks, sizes */
    BUFFERS
};

struct span {
    enum buffer buffer;
    ptrdiff_t offset;
    size_t bytes;
};

enum step_kind {
    STEP_SEND,      /* `from` to `peer` */
    STEP_RECEIVE,   /* `to` from `peer`, of exactly the size sent; 0 bytes is a signal */
    STEP_COPY,      /* to = from, which are apart or the same */
    STEP_REDUCE,    /* to = from op with; `to` is apart from, or exactly, either */
    STEP_FOLD,      /* to = all ranks' inputs at once: see schedule_fold() */
    STEP_OFFLOAD,   /* the host's allreduce of the whole output, in place, among each node's lowest
                       rank */
    STEP_NODE,      /* a collective of this node's ranks, in shared memory: see schedule_node() */
    STEP_ARRANGE,   /* between the call's blocks and scratch space: see schedule_arrange() */
    STEP_TRANSPOSE, /* to = from, both matrices in scratch space, with rows for columns */
    STEP_WIDEN,     /* to = the elements of `from` as exact partial sums */
    STEP_ROUND,     /* and back */
    STEP_JOIN,      /* nothing: it has two predecessors */
    STEP_EXTEND     /* the builder adds steps: see schedule_extend() */
};

struct schedule;

/* Adds the steps of s->problem->rank to a schedule that has just begun. */
typedef void builder(struct schedule *s);

/* `finished` tells for each step so far whether it has. */
typedef void extender(struct schedule *s, const bool *finished);

#define WHOLE_RANGE ((struct block){0, SIZE_MAX})

/* The same window of every rank's block, side by side. */
struct arrangement {
    struct block range;  /* from the start of each block, which may end before it does */
    bool in_level_order; /* else in rank order */
};

struct step_record {
    enum step_kind kind;
    step after[2];
    step behind; /* the send or receive that must start first, or AT_START */
    int peer;
    unsigned char stream;
    bool synchronous;     /* a send that finishes only once its receive has started */
    bool followed;        /* another step is after it */
    bool holds_back_send; /* so is a send, if only through others: see schedule_relax_sends() */
    struct span from, with, to;
    union {
        struct {
            extender *extend;
            step watch_first;
            int watch_count, watch_needed;
        };
        const struct problem *node;
        struct arrangement arrangement;
        struct {
            int rows, columns; /* of `from` */
        };
    };
};

/* Where a part of a call begins. Its meaning is the builder's, and the first is all zeros. */
struct part {
    int turn;
    size_t start;
};

/* What a builder that serves as a stage of another takes for the call's buffers and ranks. */
struct frame {
    struct span input, output;
    const int *ranks; /* NULL for the call's own */
    step start;       /* stands for AT_START */
};

struct schedule {
    const struct problem *problem;
    struct step_record *steps;
    int count;
    size_t scratch_bytes;
    void *notes;
    size_t notes_bytes;
    /* If set, a persistent call's later runs need only what this builds from the notes. */
    builder *settled;
    struct part part, next_part;
    bool continues; /* set by a builder, with `next_part` */
    bool extends;   /* it depends on what happened in a run, so each run builds it anew */
    bool failed;
    struct mismatch mismatch; /* an extension ends the call by setting its `bytes` */
    /* Where only a block's sender knows its size, a rank with a wrong count may wait for a message
     * that is never sent. These two let the sender tell it so. The first has a bit for each stream
     * on which that cannot happen. With the second, the steps yet to be added send on the other
     * streams only to ranks that the call has a block for. */
    unsigned agreed_streams;
    bool knows_receivers;
    int stream; /* that the next sends and receives use; builders set it, and it starts at 0 */

    struct frame frame;
    step last_node_step;
    struct allocation *allocations, *last_used; /* see schedule_memory() */
    size_t table_bytes;                         /* in those */
    struct schedule *dry_run;                   /* see schedule_sketch() */
    int capacity;
    step *latest; /* a hash table of the last step for each direction, peer and stream */
    int latest_size, latest_used;
};

/* Empties a zeroed or used schedule and keeps its memory. `problem` must outlive it. */
void schedule_begin(struct schedule *s, const struct problem *problem);
void schedule_destroy(struct schedule *s);

/* Makes way for the next part, in place of the steps so far or, to look at all parts at once, after
 * them. */
void schedule_replace_part(struct schedule *s);
void schedule_append_part(struct schedule *s);

/* A synchronous send costs a round trip, and serves only to keep later sends off the link. This
 * makes a plain send of each that no other waits for. */
void schedule_relax_sends(struct schedule *s);

/* Lets each send of what has just been copied from the input read the input itself. Memory that one
 * core has just written is slow for another to read, and for a network card. */
void schedule_send_originals(struct schedule *s);

/* Replaces the steps of a schedule that has run by those of `settled`. */
void schedule_settle(struct schedule *s);

static inline size_t schedule_part_bytes(const struct schedule *s)
{
    return s->problem->part_bytes ? s->problem->part_bytes : PART_BYTES;
}

/* Builds `problem` as a stage: `frame` is in the terms of the builder that calls this. The stage
 * must not extend itself. Returns its first step, for schedule_join_since(). */
step schedule_nest(struct schedule *s, builder *build, const struct problem *problem,
                   struct frame frame);

/* A step that finishes when `also` and all steps from `first` on have. */
step schedule_join_since(struct schedule *s, step first, step also);

/* The first `bytes` of a buffer. The input of a call in place is its output. */
struct span schedule_input(const struct schedule *s, size_t bytes);
struct span schedule_output(const struct schedule *s, size_t bytes);

/* Fresh scratch space, aligned for any element. A span stays inside one such reservation. */
struct span schedule_scratch(struct schedule *s, size_t bytes);

/* Zeroed memory at s->notes (NULL on failure). Once for a schedule, before it runs. */
struct span schedule_notes(struct schedule *s, size_t bytes);

/* Zeroed memory for a builder's tables (NULL on failure). It lasts until the next begin. */
void *schedule_memory(struct schedule *s, size_t bytes);

/* A second schedule that has just begun (NULL on failure), in which a builder can see what another
 * rank does. It lasts until the next sketch. */
struct schedule *schedule_dry_run(struct schedule *s, const struct problem *problem);

static inline struct span span_part(struct span whole, size_t offset, size_t bytes)
{
    return (struct span){whole.buffer, whole.offset + (ptrdiff_t)offset, bytes};
}

step schedule_send(struct schedule *s, int peer, struct span from, step after);
step schedule_send_synchronous(struct schedule *s, int peer, struct span from, step after);
step schedule_receive(struct schedule *s, int peer, struct span to, step after);
step schedule_copy(struct schedule *s, struct span from, struct span to, step after);

/* `left` holds the contributions of the lower ranks, where order matters. */
step schedule_reduce(struct schedule *s, struct span left, struct span right, struct span to,
                     step after);

/* Combines one input from each rank. `own` is this rank's; `others`, in scratch space, holds the
 * rest, each of own.bytes, in rank order with none for this rank. `to` is apart from them, or
 * exactly `own`. */
step schedule_fold(struct schedule *s, struct span own, struct span others, struct span to,
                   step after);

step schedule_offload(struct schedule *s, struct span data, step after);

/* `problem` is this rank's view of a call among its node's ranks, numbered from 0. Its offsets
 * count from those of `from` and `to`, and its lists must last. All of them must add these in one
 * order, in which they run. */
step schedule_node(struct schedule *s, const struct problem *problem, struct span from,
                   struct span to, step after);

/* Copies from the call's input into `packed`, or from there into its output. Not in a frame. */
step schedule_arrange(struct schedule *s, struct arrangement arrangement, enum buffer buffer,
                      struct span packed, step after);

step schedule_transpose(struct schedule *s, struct span from, int rows, int columns, struct span to,
                        step after);

/* `kind` is STEP_WIDEN or STEP_ROUND. */
step schedule_convert(struct schedule *s, enum step_kind kind, struct span from, struct span to,
                      step after);

/* A step that finishes when both have. */
step schedule_join(struct schedule *s, step a, step b);

/* Calls `extend` once `after` and at least `needed` of the `count` steps from `first` on have
 * finished. It may read the notes that finished receives wrote, reserve scratch space and add any
 * steps, another extension too. */
step schedule_extend(struct schedule *s, extender *extend, step first, int count, int needed,
                     step after);

#endif
