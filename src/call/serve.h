/* What an entry point of a collective does when it finds no plan that it may run at once. */
#ifndef CHOIR_CALL_SERVE_H
#define CHOIR_CALL_SERVE_H

#include "datatype/float16.h"
#include "plan/cache.h"

/* What serve() has to say. */
struct serve_result {
    int error; /* the call's result, if we served it */
    /* For a call that goes to the host: */
    enum reason reason;
    size_t bytes;
    struct data_kind kind;
    bool inexact;
    double entered;
    struct race *race;          /* that wants its time, or NULL */
    struct open_record *record; /* for the report, or NULL */
};

/* Examines the call, chooses, and runs the plan. `was_found` tells that the cache has one for these
 * arguments. False if the host is to get the call; then pass the host's result through
 * handed_over(). */
bool serve(const struct arguments *given, bool was_found, struct serve_result *result);

/* Starts a nonblocking call whose plan has been found. The error has been to the handler. */
int serve_nonblocking(struct plan *plan, const struct arguments *given);

void count_handed_over(const struct arguments *given, const struct serve_result *result, int error);

/* Whether the host is known to take a reduction as it is. It can neither keep a sum exact nor,
 * without an operation of ours, reduce 16-bit floats. */
ALWAYS_INLINE bool host_needs_no_help(const struct communicator *communicator,
                                      const struct arguments *given)
{
    if (!collective_reduces(given->collective) || !job.started)
        return true;
    const struct datatype *type = handle_find(&datatypes, (uintptr_t)given->send.type);
    return type && !float16_is(type) &&
           !(communicator ? communicator->exact : job.settings.reproducible);
}

/* Whether the host gets the call whatever its arguments, with nothing for us to count, replace or
 * say. Such a call needs no plan, and is not entered in its context. Ranks agree on this, since it
 * rests on settings and on the type signature of a reduction. */
ALWAYS_INLINE bool passes_through(const struct communicator *communicator,
                                  const struct arguments *given)
{
    bool follows_edges = collective_follows_edges(given->collective);
    bool goes_to_host = !communicator ||
                        (given->form == NONBLOCKING && !job.driven &&
                         !communicator_has_helpers(communicator) && !follows_edges) ||
                        (follows_edges && communicator->graph.state == GRAPH_PARTIAL) ||
                        communicator_forces_host(communicator, given->collective);
    return goes_to_host && !job.settings.report && host_needs_no_help(communicator, given);
}

/* Before the host gets a call. `plan` is NULL if it has none. */
ALWAYS_INLINE void enter_host(const struct plan *plan, const struct arguments *given)
{
    if (plan && plan->is_entered) {
        uint32_t digest;
        uint64_t number = context_enter(plan->context, &plan->label, &digest);
        status_enter_host(given->comm, given->form, plan->context->status.index, &plan->label,
                          number);
    } else {
        const struct call_label label = {.call =
                                             signature_call(given->collective, given->form, 0, 0)};
        status_enter_host(given->comm, given->form, HOSTS_ROW, &label, 0);
    }
}

static inline int handed_over(const struct arguments *given, const struct serve_result *result,
                              int error)
{
    if (result->record || result->race)
        count_handed_over(given, result, error);
    return status_leave_host(given->form, error);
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

/* A barrier under the same condition, which matches no barrier of the program's. */
int serve_barrier(struct communicator *on);

/* That of a new context's endpoints, over a communicator with the same ranks. */
int serve_endpoints(struct context *context, MPI_Comm comm, MPI_Request *request);

#endif
