/* What choir keeps for each intracommunicator whose making it saw. */
#ifndef CHOIR_COMMUNICATOR_COMMUNICATOR_H
#define CHOIR_COMMUNICATOR_COMMUNICATOR_H

#include "communicator/context.h"
#include "communicator/graph.h"
#include "learning/learner.h"

enum {
    REMEMBERED_BITS = 4
};

/* A choice, with the shape that it was made for. */
struct remembered {
    size_t bytes;
    uint64_t traits; /* 0 while empty */
    struct choice choice;
};

struct communicator {
    int rank, size;
    struct context *context;     /* NULL for a single rank */
    const struct layout *layout; /* these two are its context's */
    const struct cache_tree *tree;
    unsigned shortcuts; /* a bit for each collective for which the choice is always `shm` */
    unsigned handed;    /* and for each that is forced to the host */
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
    struct remembered remembered[1 << REMEMBERED_BITS];
};

extern struct handle_map communicators;

/* False if the host fails. */
bool communicators_open(void);

/* Abandons all races. From now on no handle finds a communicator. */
void communicators_close(void);

static inline struct communicator *communicator_find(MPI_Comm handle)
{
    return handle_find(&communicators, (uintptr_t)handle);
}

/* The first half of making one: the caller then gathers its context's endpoints, if it has a
 * context. NULL without memory. */
struct communicator *communicator_create(int rank, int size);

/* The second half. On failure the communicator is released. */
int communicator_open(struct communicator *communicator, MPI_Comm handle);

/* After a change to its team or its policy. */
void communicator_find_shortcuts(struct communicator *communicator);

void communicator_hold(struct communicator *communicator);
void communicator_release(struct communicator *communicator);

/* Passes a failure of ours to the communicator's error handler, and returns it. */
int communicator_fail(const struct communicator *communicator, int error);

/* False without memory. */
bool communicator_force(struct communicator *communicator, const struct forcing *forcing);

static inline const struct policy *communicator_policy(const struct communicator *communicator)
{
    return communicator->policy ? communicator->policy : &job.policy;
}

/* select_by_policy(), remembered. Only for the thread whose turn it is to call a collective. */
static inline const struct choice *communicator_choose(struct communicator *communicator,
                                                       const struct shape *shape)
{
    uint64_t traits = shape->element << 13 | (uint64_t)shape->swaps << 12 |
                      (uint64_t)shape->persists << 11 | (uint64_t)shape->arithmetic << 9 |
                      (uint64_t)shape->collective << 4 | (uint64_t)shape->commutative << 3 |
                      (uint64_t)shape->rounds_once << 2 | (uint64_t)shape->shared << 1 |
                      (uint64_t)shape->may_offload;
    uint64_t hash = (shape->bytes * 31 + traits) * 0x9e3779b97f4a7c15U;
    struct remembered *entry = &communicator->remembered[hash >> (64 - REMEMBERED_BITS)];
    if (entry->traits != traits || entry->bytes != shape->bytes)
        *entry = (struct remembered){shape->bytes, traits,
                                     select_by_policy(communicator_policy(communicator), shape)};
    return &entry->choice;
}

#endif
