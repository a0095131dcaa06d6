#include "call/communicator.h"

#include <stdlib.h>
#include <string.h>

struct handle_map communicators;

struct communicator *communicator_create(int rank, int size)
{
    struct communicator *communicator = calloc(1, sizeof *communicator);
    if (!communicator)
        return NULL;
    communicator->rank = rank;
    communicator->size = size;
    communicator->exact = job.settings.reproducible;
    atomic_init(&communicator->holders, 1);
    if (size > 1 && !(communicator->context = context_create(rank, size))) {
        free(communicator);
        return NULL;
    }
    return communicator;
}

static const struct place *place_of(const struct communicator *communicator, int rank)
{
    return &job.places[communicator->context->greetings[rank].end.peer];
}

static bool find_layout(struct communicator *communicator)
{
    int *nodes = malloc((size_t)communicator->size * sizeof *nodes);
    if (!nodes)
        return false;
    for (int rank = 0; rank < communicator->size; rank++)
        nodes[rank] = place_of(communicator, rank)->node;
    communicator->layout = layout_create(communicator->size, nodes, &job.network);
    free(nodes);
    return communicator->layout;
}

static bool find_tree(struct communicator *communicator)
{
    if (communicator->layout->nodes > 1 || communicator->size <= TREE_FAN)
        return true;
    struct locality *localities = malloc((size_t)communicator->size * sizeof *localities);
    if (!localities)
        return false;
    for (int rank = 0; rank < communicator->size; rank++)
        localities[rank] = place_of(communicator, rank)->locality;
    communicator->tree = cache_tree_create(communicator->size, localities);
    free(localities);
    return communicator->tree;
}

static void find_shortcuts(struct communicator *communicator)
{
    const struct policy *policy = communicator_policy(communicator);
    unsigned decided = 0;
    communicator->handed = 0;
    for (enum collective collective = 0; collective < COLLECTIVES; collective++) {
        const struct forced *forced = &policy->forced.of[collective];
        decided |= (unsigned)forced->set << collective;
        if (forced->set && algorithms[forced->algorithm].runner == RUN_HOST &&
            communicator->context)
            communicator->handed |= 1U << collective;
    }
    bool shared = communicator->context && communicator->context->lane;
    communicator->shortcuts = shared ? ~(decided | job.tuned_on_one_node) : 0;
}

int communicator_open(struct communicator *communicator, MPI_Comm handle)
{
    communicator->handle = handle;
    bool ready = !communicator->context || (find_layout(communicator) && find_tree(communicator));
    if (ready && communicator->context)
        context_open(communicator->context, communicator->layout, communicator->tree);
    find_shortcuts(communicator);
    /* A record may be left from a communicator that the host freed on its own. */
    communicator_forget(handle);
    if (ready && handle_add(&communicators, (uintptr_t)handle, communicator))
        return MPI_SUCCESS;
    communicator_release(communicator);
    return MPI_ERR_NO_MEM;
}

void communicator_hold(struct communicator *communicator)
{
    atomic_fetch_add_explicit(&communicator->holders, 1, memory_order_relaxed);
}

void communicator_release(struct communicator *communicator)
{
    if (atomic_fetch_sub_explicit(&communicator->holders, 1, memory_order_acq_rel) > 1)
        return;
    context_destroy(communicator->context);
    if (communicator->layout)
        layout_destroy(communicator->layout);
    free(communicator->tree);
    free(communicator->policy);
    free(communicator);
}

void communicator_forget(MPI_Comm handle)
{
    struct communicator *communicator = handle_remove(&communicators, (uintptr_t)handle);
    if (!communicator)
        return;
    communicator->handle = host.comm_null;
    communicator_release(communicator);
}

int communicator_fail(const struct communicator *communicator, int error)
{
    return host_raise(communicator->handle == host.comm_null ? host.world : communicator->handle,
                      error);
}

bool communicator_force(struct communicator *communicator, const struct forcing *forcing)
{
    if (!communicator->policy && !(communicator->policy = malloc(sizeof job.policy)))
        return false;
    *communicator->policy = job.policy;
    for (enum collective collective = 0; collective < COLLECTIVES; collective++)
        if (forcing->of[collective].set)
            communicator->policy->forced.of[collective] = forcing->of[collective];
    memset(communicator->remembered, 0, sizeof communicator->remembered);
    find_shortcuts(communicator);
    return true;
}
