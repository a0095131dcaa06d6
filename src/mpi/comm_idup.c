/* The entry points of MPI_Comm_idup and MPI_Comm_idup_with_info. They start the host's duplication
 * and a nonblocking allgather of the new context's endpoints, and give the program one generalized
 * request for both. Nothing here may block, so graph_connect() is not called: if only some ranks
 * have neighbours, the host gets the duplicate's neighbourhood collectives. */
#include "call/serve.h"
#include "communicator/communicator.h"
#include "communicator/leaders.h"
#include "mpi/constructors.h"
#include "mpi/entry.h"
#include "progress/request.h"

#include <stdlib.h>

/* An MPI_Comm_idup in flight. It is complete when the host's duplication is and the ranks know each
 * other's endpoints. It needs no progress hook: whoever waits for it drives the task, and the host
 * alone can move the two subrequests. */
struct duplication {
    struct task task;
    struct communicator *communicator;
    MPI_Comm child;
    int outstanding;            /* how many subrequests are incomplete */
    MPI_Request subrequests[2]; /* choir's allgather, if there is one, and the host's duplication */
    MPI_Request request;        /* the program's */
    atomic_int *error;          /* the result; it belongs to `request` */
};

/* Tests one subrequest. If choir's allgather has failed, the host would take it for incomplete, so
 * it is looked up first. */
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

/* Creates choir's state for a duplicate of `comm`, and starts to gather its endpoints. Where that
 * is not possible, it leaves `*begun` NULL, and the host gets all calls on the duplicate. Returns
 * an MPI error code, after passing any error to the handler. */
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
/* Replaces the request of the host's duplication, which was started with the result `error`, by one
 * that also waits for the endpoints. After an error the allgather may still be in flight, so its
 * memory is not freed. The new communicator's handle is read here, since a Fortran binding's
 * variable for it is gone by the time the request completes. */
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
