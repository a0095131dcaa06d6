/* One rank's part in a collective, as steps on named buffers with dependencies.
 *
 * A step starts once the steps that it is `after` have finished. Besides, sends to one peer on one
 * stream start in the order in which they were added, and so do receives: that order matches them,
 * across calls too. Use separate streams for traffic that must not wait on other traffic.
 *
 * Builders check no errors: a schedule remembers a failed allocation in `failed`. */
#ifndef CHOIR_SCHEDULE_SCHEDULE_H
#define CHOIR_SCHEDULE_SCHEDULE_H

#include "schedule/problem.h"

typedef int step; /* an index into `steps` */

/* Scratch space is at most twice the data of the call, plus this. */
#define SCRATCH_ALLOWANCE ((size_t)1 << 20)

enum {
    AT_START = -1,   /* the step that has always finished */
    ANY_PEER = -1,   /* for a receive on STREAM_ANY */
    STREAM_ANY = 62, /* the only stream for receives from ANY_PEER, and for nothing else */
    STREAMS = 63
};

enum buffer {
    BUFFER_INPUT,
    BUFFER_OUTPUT,
    BUFFER_SCRATCH,
    BUFFER_NOTES /* what the builder itself writes and reads: lists of ranks, sizes */
};

struct span {
    enum buffer buffer;
    ptrdiff_t offset;
    size_t bytes;
};

enum step_kind {
    STEP_SEND,    /* `from` to `peer` */
    STEP_RECEIVE, /* `to` from `peer`, of exactly the size sent; 0 bytes is a signal */
    STEP_COPY,    /* to = from, which are apart or the same */
    STEP_REDUCE,  /* to = from op with; `to` is apart from, or exactly, either */
    STEP_FOLD,    /* to = all ranks' inputs at once: see schedule_fold() */
    STEP_OFFLOAD, /* the host's allreduce of `to`, in place, among each node's lowest rank */
    STEP_JOIN,    /* nothing: it has two predecessors */
    STEP_EXTEND   /* the builder adds steps: see schedule_extend() */
};

struct schedule;

/* Adds the steps of s->problem->rank to a schedule that has just begun. */
typedef void builder(struct schedule *s);

/* `finished` tells for each step so far whether it has. */
typedef void extender(struct schedule *s, const bool *finished);

struct step_record {
    enum step_kind kind;
    step after[2];
    step behind; /* the send or receive that must start first, or AT_START */
    int peer;
    int stream;
    bool synchronous; /* a send that finishes only once its receive has started */
    struct span from, with, to;
    extender *extend;
    step watch_first;
    int watch_count, watch_needed;
};

struct schedule {
    const struct problem *problem;
    struct step_record *steps;
    int count;
    size_t scratch_bytes;
    void *notes;
    size_t notes_bytes;
    bool extends; /* it depends on what happened in a run, so each run builds it anew */
    bool failed;
    int stream; /* that the next sends and receives use; builders set it, and it starts at 0 */

    struct allocation *allocations; /* see schedule_memory() */
    int capacity;
    step *latest; /* a hash table of the last step for each direction, peer and stream */
    int latest_size, latest_used;
};

/* Empties a zeroed or used schedule and keeps its memory. `problem` must outlive it. */
void schedule_begin(struct schedule *s, const struct problem *problem);
void schedule_destroy(struct schedule *s);

/* The first `bytes` of a buffer. The input of a call in place is its output. */
struct span schedule_input(const struct schedule *s, size_t bytes);
struct span schedule_output(const struct schedule *s, size_t bytes);

/* Fresh scratch space, aligned for any element. A span stays inside one such reservation. */
struct span schedule_scratch(struct schedule *s, size_t bytes);

/* Zeroed memory at s->notes (NULL on failure). Once for a schedule, before it runs. */
struct span schedule_notes(struct schedule *s, size_t bytes);

/* Zeroed memory for a builder's tables (NULL on failure). It lasts until the next begin. */
void *schedule_memory(struct schedule *s, size_t bytes);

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

/* Combines one input from each rank. `own` is this rank's; `others` holds the rest, each of
 * own.bytes, in rank order with none for this rank. `to` is apart from them, or exactly `own`. */
step schedule_fold(struct schedule *s, struct span own, struct span others, struct span to,
                   step after);

step schedule_offload(struct schedule *s, struct span data, step after);

/* A step that finishes when both have. */
step schedule_join(struct schedule *s, step a, step b);

/* Calls `extend` once `after` and at least `needed` of the `count` steps from `first` on have
 * finished. It may read the notes that finished receives wrote, reserve scratch space and add any
 * steps, another extension too. */
step schedule_extend(struct schedule *s, extender *extend, step first, int count, int needed,
                     step after);

#endif
