/* What is settled once, at start-up, and only read afterwards. */
#ifndef CHOIR_COMMUNICATOR_JOB_H
#define CHOIR_COMMUNICATOR_JOB_H

#include "engine/routes.h"
#include "settings/settings.h"
#include "shm/node.h"
#include "topology/cache_tree.h"

/* Where one world rank runs. */
struct place {
    int node; /* after CHOIR_NODES */
    struct locality locality;
};

struct job {
    bool started;               /* Init has run through us */
    bool serving;               /* if not, the host gets every call ... */
    enum reason idle_reason;    /* ... for this reason */
    bool has_gpus;              /* some rank may pass GPU memory */
    bool host_packs_gpu_memory; /* on this rank, MPI_Pack is known to take it */
    bool threads;               /* some rank may call MPI from several threads at once */
    bool driven;                /* a hook or CHOIR_PROGRESS=thread advances any nonblocking call */
    bool has_helpers; /* each rank that shares memory has a helper, or a hook until it starts one */
    bool oversubscribed; /* the node's ranks outnumber their cores */
    int rank, ranks, nodes;
    int highest_tag;
    struct settings settings; /* rank 0's */
    struct policy policy;
    unsigned tuned_on_one_node; /* a bit for each collective that has such a rule */
    struct network network;
    const struct loggp *loggp;           /* NULL unless it was measured */
    bool knows_latency, knows_bandwidth; /* else `loggp` has a guess */
    struct eager_cut eager_cut;
    /* These three are by world rank. The last does change: see struct routes. */
    struct place *places;
    int *local_ranks; /* on its real node */
    _Atomic unsigned short *unconfirmed;
    struct node *node; /* NULL without shared memory */
    int local_size;
};

extern HIDDEN struct job job;

/* Adds to a count that the helper leaves alone, and returns the sum. An atomic addition would wait
 * until a call's posts have left the core. */
static inline int job_count(atomic_int *count, int change)
{
    if (job.threads)
        return atomic_fetch_add_explicit(count, change, memory_order_acq_rel) + change;
    int sum = atomic_load_explicit(count, memory_order_relaxed) + change;
    atomic_store_explicit(count, sum, memory_order_relaxed);
    return sum;
}

#endif
