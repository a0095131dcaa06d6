/* A context is one sequence of calls that all ranks make in the same order, with the tags and the
 * lane that keep it apart from every other. A communicator has one, and so has each persistent
 * call, since those may be started in any order. Its calls run one at a time.
 *
 * Each rank picks a free name and channel of its own, and the ranks exchange those once. */
#ifndef CHOIR_CALL_CONTEXT_H
#define CHOIR_CALL_CONTEXT_H

#include "call/progress.h"
#include "engine/run.h"
#include "node/lane.h"

enum {
    KEPT_RUNS = 16
};

/* What a rank sends to the others, as bytes. */
struct greeting {
    struct lane_end end; /* `tag` is 0 if the rank has run out */
    uint64_t identity;   /* rank 0's names the context in the report */
};

struct call;

struct context {
    struct task task;
    struct lane *lane;  /* NULL unless all ranks share memory and had a channel */
    atomic_uint queued; /* nonblocking calls that have not finished */
    struct call *first, *last;
    uint64_t identity, calls;
    bool usable; /* every rank had a name for it */
    int rank, size;
    struct greeting own;
    struct greeting *greetings;  /* by rank, until it is open */
    struct run *runs[KEPT_RUNS]; /* the most recently used first */
    struct route routes[];
};

/* Fills in `own`; the caller gathers everybody's into `greetings`. NULL without memory. */
struct context *context_create(int rank, int size);

/* `tree` must outlive the context. */
void context_open(struct context *context, const struct layout *layout,
                  const struct cache_tree *tree);

void context_destroy(struct context *context);

/* A run for the problem, from an earlier call if there is one. NULL without memory. */
struct run *context_run(struct context *context, const struct algorithm *algorithm,
                        const struct problem *problem, bool keeps);

#endif
