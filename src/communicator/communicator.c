/* Creates, registers and frees choir's state for a communicator. An attribute on the host's
 * communicator tells choir when the program frees it. */
#include "communicator/communicator.h"

#include "communicator/channels.h"
#include "diagnosis/query.h"
#include "host/host.h"

#include <stdlib.h>

_Static_assert(sizeof(struct communicator) + sizeof(struct context) +
                       sizeof(struct context_record) <=
                   4 * KIB,
               "a duplicate without a channel takes at most 4 KiB");

struct handle_map communicators;

static int keyval = MPI_KEYVAL_INVALID;

/* The attribute's delete callback. It drops the program's reference; calls in flight keep
 * theirs. */
static int on_communicator_freed(MPI_Comm handle, int freed_keyval, void *value, void *state)
{
    (void)freed_keyval, (void)value, (void)state;
    struct communicator *communicator = handle_remove(&communicators, (uintptr_t)handle);
    if (!communicator)
        return MPI_SUCCESS;
    communicator->handle = host.comm_null;
    if (communicator->graph.inner)
        communicator->graph.inner->handle = host.comm_null;
    if (communicator->context)
        communicator->context->record->comm = host.comm_null;
    communicator_release(communicator);
    return MPI_SUCCESS;
}

bool communicators_open(void)
{
    return !host.Comm_create_keyval(copy_no_comm_attribute, on_communicator_freed, &keyval, NULL);
}

static bool abandon_races(void *record)
{
    struct communicator *communicator = record;
    cache_clear(&communicator->plans);
    learner_close(&communicator->learner);
    return !communicator->graph.inner || abandon_races(communicator->graph.inner);
}

void communicators_close(void)
{
    handle_remove_if(&communicators, abandon_races);
    if (keyval != MPI_KEYVAL_INVALID)
        host.Comm_free_keyval(&keyval);
}

struct communicator *communicator_create(int rank, int size)
{
    struct communicator *communicator = calloc(1, sizeof *communicator);
    if (!communicator)
        return NULL;
    communicator->rank = rank;
    communicator->size = size;
    communicator->exact = job.settings.reproducible;
    atomic_init(&communicator->holders, 1);
    learner_open(&communicator->learner);
    if (size > 1 && !(communicator->context = context_create(rank, size))) {
        free(communicator);
        return NULL;
    }
    return communicator;
}

int communicator_open(struct communicator *communicator, MPI_Comm handle)
{
    communicator->handle = handle;
    if (communicator->context)
        graph_survey(communicator);
    bool ready = !communicator->context || context_open(communicator->context);
    if (ready && communicator->context) {
        communicator->layout = communicator->context->membership->layout;
        communicator->tree = communicator->context->membership->tree;
        context_belongs_to(communicator->context, handle);
        if (context_whole_team(communicator->context))
            channels_note_holder(communicator);
    }
    /* The program cannot free these two, so they need no attribute. */
    bool lasts = handle == host.world || handle == host.self;
    if (ready && (lasts || host.Comm_set_attr(handle, keyval, NULL) == MPI_SUCCESS) &&
        handle_add(&communicators, (uintptr_t)handle, communicator))
        return MPI_SUCCESS;
    communicator_release(communicator);
    return MPI_ERR_NO_MEM;
}

void communicator_hold(struct communicator *communicator)
{
    job_counter_add(&communicator->holders, 1);
}

void communicator_release(struct communicator *communicator)
{
    if (job_counter_add(&communicator->holders, -1))
        return;
    cache_clear(&communicator->plans);
    channels_forget_holder(communicator);
    context_destroy(communicator->context);
    if (communicator->graph.inner)
        communicator_release(communicator->graph.inner);
    free(communicator->graph.neighbourhood);
    learner_close(&communicator->learner);
    free(communicator->policy);
    free(communicator);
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
    cache_clear(&communicator->plans);
    /* An inner communicator ignores tuning rules. The ranks without neighbours could not tell
     * whether a rule sends the others to the host. */
    if (communicator->graph.state == GRAPH_INNER)
        communicator->policy->tuning_count = 0;
    return communicator->graph.state != GRAPH_SERVED || !communicator->graph.inner ||
           communicator_force(communicator->graph.inner, forcing);
}
