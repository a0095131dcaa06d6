/* The facts about the whole job and this rank's place in it. They are settled at start-up, and only
 * read until shut-down. */
#ifndef CHOIR_COMMUNICATOR_JOB_H
#define CHOIR_COMMUNICATOR_JOB_H

#include "engine/routes.h"
#include "settings/settings.h"
#include "shm/node.h"
#include "topology/cache_tree.h"

/* Where one world rank runs. */
struct place {
    int node; /* as CHOIR_NODES may have changed it */
    struct locality locality;
};

struct job {
    bool started;               /* MPI_Init has gone through choir */
    bool serving;               /* choir takes calls; if not, the host gets them all */
    enum reason idle_reason;    /* why choir is not serving */
    bool has_gpus;              /* some rank may pass GPU memory */
    bool host_packs_gpu_memory; /* on this rank, MPI_Pack is known to take it */
    bool threads;               /* some rank may call MPI from several threads at once */
    /* A progress hook in the host, or CHOIR_PROGRESS=thread, advances any nonblocking call. */
    bool has_progress_driver;
    /* Each rank that shares memory has a helper thread to drive its nonblocking calls there. Where
     * the host has a progress hook, the thread starts only when it is first needed. */
    bool has_helpers;
    bool oversubscribed; /* the node's ranks outnumber their cores */
    int rank, ranks, nodes;
    int highest_tag;
    struct settings settings; /* those of rank 0, on all ranks */
    struct policy policy;
    /* A bit for each collective that has a tuning rule which may apply on one node. */
    unsigned tuned_on_one_node;
    struct network network;              /* how the nodes are connected */
    const struct loggp *loggp;           /* NULL unless it was measured */
    bool knows_latency, knows_bandwidth; /* where false, `loggp` has a guess */
    struct eager_split eager_split;      /* the lengths that are sent as eager fragments */
    /* These three arrays are indexed by world rank. The last holds the flow control counters, which
     * do change during the job: see struct routes. */
    struct place *places;
    int *local_ranks; /* its rank on its real node, whatever CHOIR_NODES says */
    _Atomic unsigned short *unacknowledged;
    struct node *node; /* NULL without shared memory */
    int local_size;    /* how many ranks this real node has */
};

extern HIDDEN struct job job;

/* Adds `change` to a counter that the helper thread does not touch, and returns the new value. The
 * addition is atomic only if the job has threads, because an atomic one would stall until a call's
 * posts to shared memory have left the core. */
static inline int job_counter_add(atomic_int *count, int change)
{
    if (job.threads)
        return atomic_fetch_add_explicit(count, change, memory_order_acq_rel) + change;
    int sum = atomic_load_explicit(count, memory_order_relaxed) + change;
    atomic_store_explicit(count, sum, memory_order_relaxed);
    return sum;
}

#endif
