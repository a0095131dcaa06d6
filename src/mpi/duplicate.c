/* MPI_Comm_idup. */
#include "call/serve.h"
#include "communicator/communicator.h"
#include "communicator/leaders.h"
#include "mpi/constructors.h"
#include "mpi/entry.h"
#include "progress/request.h"

#include <stdlib.h>

/* A nonblocking duplicate is complete when the host's is and the ranks know each other's endpoints.
 * Whoever waits for it drives it, and the host alone moves the two requests, so it needs no
 * progress hook. */
struct duplication {
    struct task task;
    struct communicator *communicator;
    MPI_Comm child;
    int outstanding;
    MPI_Request subrequests[2];
    MPI_Request request;
    atomic_int *error; /* belongs to the request */
};

/* Our own allgather is incomplete for the host if it has failed. */
static int test_subrequest(MPI_Request *handle, int *done)
{
    struct request *failed = request_find(*handle);
    return failed ? request_retire(failed, handle) : host.Test(handle, done, MPI_STATUS_IGNORE);
}

static enum progress advance_duplication(struct task *task, enum driver driver)
{
    (void)driver;
    struct duplication *duplication = (struct duplication *)task;
    int error = MPI_SUCCESS;
    while (duplication->outstanding && !error) {
        int done = 0;
        error = test_subrequest(&duplication->subrequests[duplication->outstanding - 1], &done);
        if (!error && !done)
            return PROGRESS_NONE;
        duplication->outstanding--;
    }
    error = error ? error : communicator_open(duplication->communicator, duplication->child);
    atomic_store_explicit(duplication->error, error, memory_order_release);
    generalized_complete(duplication->request);
    free(duplication);
    return PROGRESS_DONE;
}

/* The host gets the calls of a duplicate whose endpoints we cannot gather. */
static int begin_duplication(MPI_Comm comm, struct duplication **begun)
{
    *begun = NULL;
    struct communicator *parent = communicator_find(comm);
    leaders_make_no_more();
    if (parent)
        learner_bar_host(parent);
    if (!parent || !serve_can_gather(parent, NONBLOCKING))
        return MPI_SUCCESS;
    struct duplication *duplication = calloc(1, sizeof *duplication);
    struct communicator *communicator = duplication ? communicator_like(comm) : NULL;
    atomic_int *outcome = communicator ? calloc(1, sizeof *outcome) : NULL;
    int error = outcome ? MPI_SUCCESS : MPI_ERR_NO_MEM;
    if (outcome && communicator->context)
        error = serve_endpoints(communicator->context, comm,
                                &duplication->subrequests[duplication->outstanding++]);
    if (error || !outcome) {
        if (communicator)
            communicator_release(communicator);
        free(duplication);
        free(outcome);
        return host_raise(comm, error);
    }
    duplication->task.advance = advance_duplication;
    duplication->task.duplicate = &duplication->request;
    duplication->task.behind_duplicate = &duplication->subrequests[0];
    duplication->communicator = communicator;
    duplication->error = outcome;
    *begun = duplication;
    return MPI_SUCCESS;
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc)
/* After an error the endpoints may still be in flight, so their memory stays. The new handle is
 * read now, since a Fortran binding's variable for it is gone by the end. */
static int follow_duplication(struct duplication *duplication, const MPI_Comm *child,
                              MPI_Request *request, int error)
{
    if (!duplication || error)
        return error;
    duplication->child = *child;
    duplication->subrequests[duplication->outstanding++] = *request;
    error = generalized_create(duplication->error, request);
    if (error)
        return error;
    duplication->request = *request;
    progress_lock();
    progress_add(&duplication->task);
    progress_unlock();
    return MPI_SUCCESS;
}

ENTRY(Comm_idup, (MPI_Comm comm, MPI_Comm *child, MPI_Request *request), (comm, child, request))
{
    struct duplication *duplication;
    int error = begin_duplication(comm, &duplication);
    return error ? error
                 : follow_duplication(duplication, child, request,
                                      host.Comm_idup(comm, child, request));
}

ENTRY(Comm_idup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm *child, MPI_Request *request),
      (comm, info, child, request))
{
    struct duplication *duplication;
    int error = begin_duplication(comm, &duplication);
    return error ? error
                 : follow_duplication(
                       duplication, child, request,
                       HOST_VERSION_OF(Comm_idup_with_info)(comm, info, child, request));
}
// NOLINTEND(clang-analyzer-unix.Malloc)
