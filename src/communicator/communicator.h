/* choir's state for an intracommunicator, and the lookup from an MPI handle to it. Only
 * communicators that were made through choir's constructors have one; the host gets the calls on
 * all others. The state is reference counted, so it outlives MPI_Comm_free while calls are in
 * flight. */
#ifndef CHOIR_COMMUNICATOR_COMMUNICATOR_H
#define CHOIR_COMMUNICATOR_COMMUNICATOR_H

#include "communicator/context.h"
#include "communicator/graph.h"
#include "learning/learner.h"

struct plan;

/* A communicator's plans: see plan/cache.h. A zeroed cache is empty. */
struct plan_cache {
    struct plan *of[COLLECTIVES]; /* the most recently chosen first */
    size_t bytes;
    uint32_t dummy_budget; /* see plan_clear_charge() */
};

/* Makes the next calls of that collective choose again. They reuse their plans if they come to the
 * same choice. */
void cache_expire(struct plan_cache *cache, enum collective collective);

/* Drops all plans. Call this when something that they were built on has changed, such as the team
 * or the communicator's settings. */
void cache_clear(struct plan_cache *cache);

struct communicator {
    int rank, size;
    struct context *context;     /* NULL for a single rank */
    const struct layout *layout; /* this and `tree` belong to the context's membership */
    const struct cache_tree *tree;
    struct plan_cache plans;
    unsigned char packed_calls; /* counts modulo 256: see bytes_to_pack() in call/serve.c */
    bool exact;                 /* its sums are to be exact */
    /* Whether the algorithm `offload` has a communicator of node leaders: see leaders.h. */
    enum {
        LEADERS_UNASKED,
        LEADERS_READY,
        LEADERS_REFUSED
    } offload;
    MPI_Comm leaders;      /* that communicator, on the ranks that lead a node */
    struct policy *policy; /* its own, or NULL for the job's */
    MPI_Comm handle;       /* null once the program has freed it */
    atomic_int holders;    /* references: the program, and each nonblocking or persistent call */
    struct graph graph;
    struct learner learner;
};

/* Maps each MPI handle to its `struct communicator`. */
extern HIDDEN struct handle_map communicators;

/* Creates the attribute key by which choir learns that a communicator is freed. Returns false if
 * the host fails. */
bool communicators_open(void);

/* Drops the plans and abandons the races of all communicators, at the end of the job. Afterwards
 * communicator_find() finds none. */
void communicators_close(void);

/* Returns NULL for a communicator that choir does not know. */
ALWAYS_INLINE struct communicator *communicator_find(MPI_Comm handle)
{
    return handle_find(&communicators, (uintptr_t)handle);
}

/* Allocates a communicator, with one reference. If it has a context, the caller then gathers the
 * context's endpoints. communicator_open() completes it. Returns NULL if memory runs out. */
struct communicator *communicator_create(int rank, int size);

/* Opens the communicator's context, and registers the communicator under `handle`. Returns an MPI
 * error code. On failure the communicator has been released. */
int communicator_open(struct communicator *communicator, MPI_Comm handle);

void communicator_hold(struct communicator *communicator);
void communicator_release(struct communicator *communicator);

/* Passes an error of choir's to the communicator's error handler, or to that of MPI_COMM_WORLD if
 * the program has freed the communicator. Returns the error. */
int communicator_fail(const struct communicator *communicator, int error);

/* Sets the communicator's policy to the job's, with the algorithms that `forcing` names on top.
 * Its inner communicator (graph.h) gets the same, but no tuning rules. Returns false if memory runs
 * out. */
bool communicator_force(struct communicator *communicator, const struct forcing *forcing);

ALWAYS_INLINE const struct policy *communicator_policy(const struct communicator *communicator)
{
    return communicator->policy ? communicator->policy : &job.policy;
}

/* Whether the ranks' helper threads can drive the communicator's calls in shared memory. */
ALWAYS_INLINE bool communicator_has_helpers(const struct communicator *communicator)
{
    return job.has_helpers && communicator->layout && communicator->layout->nodes == 1;
}

/* Whether the user has forced the collective to the host. That does not apply to a single rank. */
ALWAYS_INLINE bool communicator_forces_host(const struct communicator *communicator,
                                            enum collective collective)
{
    const struct forced *forced = &communicator_policy(communicator)->forced.of[collective];
    return forced->set && algorithms[forced->algorithm].runner == RUN_HOST && communicator->context;
}

#endif
