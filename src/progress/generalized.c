/* The callbacks of choir's generalized requests. On MPICH they also advance choir's tasks from
 * inside the host's Wait and Test. */
#include "progress/generalized.h"

#include "diagnosis/query.h"
#include "progress/progress.h"

/* MPICH's MPIX_Grequest_start, or NULL. It takes two more callbacks, which MPICH's Wait and Test
 * call while the request is incomplete. It is looked up by that name because MPICH's library for
 * the MPI-5 ABI has no profiling name for it. */
static int (*start_with_polls)(MPI_Grequest_query_function *, MPI_Grequest_free_function *,
                               MPI_Grequest_cancel_function *, int (*poll)(void *, MPI_Status *),
                               int (*wait)(int, void **, double, MPI_Status *), void *,
                               MPI_Request *);

_Thread_local bool generalized_skips_polls;

/* This counter exists only for ThreadSanitizer. The host orders the writes of a call's output
 * before the completion of its request, but ThreadSanitizer cannot see that. */
static atomic_int completions;

void generalized_open(void)
{
    *(void **)&start_with_polls = host_function("MPIX_Grequest_start");
}

void status_clear(MPI_Status *status)
{
    if (status == MPI_STATUS_IGNORE)
        return;
    status->MPI_SOURCE = MPI_ANY_SOURCE;
    status->MPI_TAG = MPI_ANY_TAG;
    host.Status_set_cancelled(status, 0);
    host.Status_set_elements(status, host.byte, 0);
}

static int query_generalized(void *error, MPI_Status *status)
{
    (void)atomic_load_explicit(&completions, memory_order_acquire);
    status_clear(status);
    return error ? atomic_load_explicit((atomic_int *)error, memory_order_acquire) : MPI_SUCCESS;
}

static int free_generalized(void *error)
{
    free(error);
    return MPI_SUCCESS;
}

static int cancel_generalized(void *error, int complete)
{
    (void)error, (void)complete;
    return MPI_ERR_REQUEST; /* MPI does not let a collective be cancelled */
}

/* Advances the tasks for a program that calls the host's Wait or Test without passing through
 * choir's wrappers. The host's Wait makes no progress of its own while it polls such a request, so
 * this also tests the host when no task has moved. */
static int poll_generalized(void *error, MPI_Status *status)
{
    (void)error, (void)status;
    if (progress_pending() && !generalized_skips_polls && !progress_poll())
        query_poll();
    return MPI_SUCCESS;
}

/* The host repeats this until the request is complete. */
static int await_generalized(int count, void **errors, double seconds, MPI_Status *status)
{
    (void)count, (void)seconds;
    return poll_generalized(*errors, status);
}

int generalized_create(atomic_int *error, MPI_Request *handle)
{
    return start_with_polls
               ? start_with_polls(query_generalized, free_generalized, cancel_generalized,
                                  poll_generalized, await_generalized, error, handle)
               : host.Grequest_start(query_generalized, free_generalized, cancel_generalized, error,
                                     handle);
}

void generalized_complete(MPI_Request handle)
{
    job_counter_add(&completions, 1);
    host.Grequest_complete(handle);
}
