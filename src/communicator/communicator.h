/* What choir keeps for each intracommunicator whose making it saw. */
#ifndef CHOIR_COMMUNICATOR_COMMUNICATOR_H
#define CHOIR_COMMUNICATOR_COMMUNICATOR_H

#include "communicator/context.h"
#include "communicator/graph.h"
#include "learning/learner.h"

struct plan;

/* See plan/cache.h. Zeroed, it is empty. */
struct plan_cache {
    struct plan *of[COLLECTIVES]; /* the most recently chosen first */
    size_t bytes;
    uint32_t dummy_budget; /* the credit of the plans that cost nothing */
};

/* The next calls of that collective choose again, and keep their plans if they choose alike. */
void cache_expire(struct plan_cache *cache, enum collective collective);

/* After a change to anything else that plans rest on. */
void cache_clear(struct plan_cache *cache);

struct communicator {
    int rank, size;
    struct context *context;     /* NULL for a single rank */
    const struct layout *layout; /* these two are its context's */
    const struct cache_tree *tree;
    struct plan_cache plans;
    unsigned char packed_calls; /* see serve.c */
    bool exact;
    enum {
        LEADERS_UNASKED,
        LEADERS_READY,
        LEADERS_REFUSED
    } offload;
    MPI_Comm leaders;
    struct policy *policy; /* its own, or NULL for the job's */
    MPI_Comm handle;       /* null once the program has freed it */
    atomic_int holders;    /* the program, and each nonblocking or persistent call */
    struct graph graph;
    struct learner learner;
};

extern HIDDEN struct handle_map communicators;

/* False if the host fails. */
bool communicators_open(void);

/* Abandons all races. From now on no handle finds a communicator. */
void communicators_close(void);

ALWAYS_INLINE struct communicator *communicator_find(MPI_Comm handle)
{
    return handle_find(&communicators, (uintptr_t)handle);
}

/* The first half of making one: the caller then gathers its context's endpoints, if it has a
 * context. NULL without memory. */
struct communicator *communicator_create(int rank, int size);

/* The second half. On failure the communicator is released. */
int communicator_open(struct communicator *communicator, MPI_Comm handle);

void communicator_hold(struct communicator *communicator);
void communicator_release(struct communicator *communicator);

/* Passes a failure of ours to the communicator's error handler, and returns it. */
int communicator_fail(const struct communicator *communicator, int error);

/* False without memory. */
bool communicator_force(struct communicator *communicator, const struct forcing *forcing);

ALWAYS_INLINE const struct policy *communicator_policy(const struct communicator *communicator)
{
    return communicator->policy ? communicator->policy : &job.policy;
}

/* Whether the ranks' helpers can drive its calls in shared memory. */
ALWAYS_INLINE bool communicator_has_helpers(const struct communicator *communicator)
{
    return job.has_helpers && communicator->layout && communicator->layout->nodes == 1;
}

ALWAYS_INLINE bool communicator_forces_host(const struct communicator *communicator,
                                            enum collective collective)
{
    const struct forced *forced = &communicator_policy(communicator)->forced.of[collective];
    return forced->set && algorithms[forced->algorithm].runner == RUN_HOST && communicator->context;
}

#endif
