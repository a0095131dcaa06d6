/* All ranks' steps in one compact array, with each send joined to its receive. */
#ifndef CHOIR_COST_PLAN_H
#define CHOIR_COST_PLAN_H

#include "cost/cost.h"

enum {
    NO_TASK = -1
};

enum task_kind {
    TASK_EAGER_SEND,
    TASK_WAITING_SEND, /* moves nothing until its receive has started, and ends with it */
    TASK_RECEIVE,
    TASK_WORK
};

struct task {
    union {
        double bytes;   /* of a send */
        double seconds; /* of work */
    };
    double started; /* negative until it has */
    int rank, peer;
    int partner;  /* the other end of a message */
    int follower; /* the next message in the same queue */
    /* The tasks that wait for this one are a list of edges. Edge e leads to task e / 2, and the
     * next edge is that task's next_edge[e % 2]. */
    int first_edge, next_edge[2];
    int pending; /* predecessors before it starts; for a send, then, links that still carry it */
    unsigned char kind, stream;
    bool arrived; /* a receive's message, before the receive has started */
};

/* Zeroed, it is empty. */
struct plan {
    struct task *tasks;
    int count, capacity;
    struct schedule schedule;
};

/* COST_KNOWN, with a lower bound in `seconds`, if the plan is whole and worth playing. */
struct cost plan_build(struct plan *plan, const struct cost_question *question);

void plan_destroy(struct plan *plan);

#endif
