/* The one path behind all entry points of the collectives. */
#ifndef CHOIR_CALL_SERVE_H
#define CHOIR_CALL_SERVE_H

#include "call/arguments.h"
#include "communicator/job.h"
#include "diagnosis/status.h"
#include "pack/kind.h"

struct context;
struct communicator;

struct verdict {
    int error; /* the call's result, if we served it */
    /* For a call that goes to the host: */
    enum reason reason;
    size_t bytes;
    struct data_kind kind;
    bool inexact;
    double entered;
    struct race *race; /* that wants its time, or NULL */
};

/* False if the host is to get the call; then pass the host's result through handed_over(). */
bool serve(const struct arguments *given, struct verdict *verdict);

void count_handed_over(const struct arguments *given, const struct verdict *verdict);

/* Before the host gets a call of which nothing more is known, and after it has had any. */
static inline void serve_unexamined(enum collective collective, enum form form, MPI_Comm comm)
{
    if (form == BLOCKING)
        status_enter_host(comm, NULL,
                          (struct signature){.call = signature_call(collective, form, 0, 0)}, 0);
}

static inline int host_returned(enum form form, int error)
{
    return form == BLOCKING ? status_leave_host(error) : error;
}

static inline int handed_over(const struct arguments *given, const struct verdict *verdict,
                              int error)
{
    if (job.settings.report || verdict->race)
        count_handed_over(given, verdict);
    return host_returned(given->form, error);
}

/* Why a call on a communicator that we do not know goes to the host. */
enum reason reason_for_unmanaged(MPI_Comm comm);

/* Whether an allgather of choir's own can do without the host's. If not, it must be a blocking one
 * on a communicator that the program does not have yet: Open MPI's MPI_Comm_idup makes collective
 * calls as it goes, and one more among them would have another place on each rank. */
bool serve_can_gather(const struct communicator *on, enum form form);

/* That allgather. With a `request` it only starts. The caller passes an error to the handler. */
int serve_allgather(const void *own, int bytes, void *all, struct communicator *on,
                    MPI_Request *request);

/* That of a new context's endpoints, over a communicator with the same ranks. */
int serve_endpoints(struct context *context, MPI_Comm comm, MPI_Request *request);

#endif
