/* The slow path of a collective call. An entry point (mpi/collectives.c) comes here when it finds
 * no plan that it may run straight away. serve() then examines the call, chooses an algorithm,
 * makes a plan and runs it, or else prepares the call for the host.
 *
 * The allgather and barrier that choir uses for its own set-up take the same path, and are declared
 * at the end. */
#ifndef CHOIR_CALL_SERVE_H
#define CHOIR_CALL_SERVE_H

#include "datatype/float16.h"
#include "plan/cache.h"

/* What serve() tells its caller. */
struct serve_result {
    int error; /* the call's result, if serve() returned true */
    /* The rest is for a call that goes to the host. handed_over() needs it afterwards. */
    enum reason reason;
    size_t bytes;
    struct data_kind kind;
    bool inexact;               /* the program asked for an exact sum, which the host cannot give */
    double entered;             /* when the host got the call, if `race` is set */
    struct race *race;          /* the race that wants the call timed, or NULL */
    struct open_record *record; /* for the report, or NULL */
};

/* Serves one call of any form. `was_found` says that the cache has a plan for these arguments,
 * which may be worth reusing. A caller that has not looked may pass true, which costs only a
 * search.
 *
 * Returns true if choir has dealt with the call. Its result is then in result->error, and an error
 * has been passed to the handler unless the call is internal. Returns false if the caller must make
 * the call on the host, and pass the host's result through handed_over(). */
bool serve(const struct arguments *given, bool was_found, struct serve_result *result);

/* Starts a nonblocking call of a plan that has been found and admitted. Returns an MPI error code,
 * after passing any error to the communicator's handler. */
int serve_nonblocking(struct plan *plan, const struct arguments *given);

/* The slow path of handed_over(): gives the host's time to the race and to the report. */
void count_handed_over(const struct arguments *given, const struct serve_result *result, int error);

/* Whether the call is known to need no attention from choir before the host gets it. Two kinds of
 * reduction do: an exact sum, about which the user must be warned, and one of 16-bit floats, for
 * which the host needs an operation of choir's. `communicator` may be NULL. */
ALWAYS_INLINE bool host_needs_no_help(const struct communicator *communicator,
                                      const struct arguments *given)
{
    if (!collective_reduces(given->collective) || !job.started)
        return true;
    const struct datatype *type = handle_find(&datatypes, (uintptr_t)given->send.type);
    return type && !float16_is(type) &&
           !(communicator ? communicator->exact : job.settings.reproducible);
}

/* Whether the host gets the call whatever its arguments, with nothing for choir to count, replace
 * or warn about. Such a call needs no plan, and is not entered in its context's history. All ranks
 * get the same answer, since it depends on settings and on the type signature of a reduction.
 * `communicator` is NULL if choir does not know it. */
ALWAYS_INLINE bool passes_through(const struct communicator *communicator,
                                  const struct arguments *given)
{
    bool follows_edges = collective_follows_edges(given->collective);
    bool goes_to_host = !communicator ||
                        (given->form == NONBLOCKING && !job.has_progress_driver &&
                         !communicator_has_helpers(communicator) && !follows_edges) ||
                        (follows_edges && communicator->graph.state == GRAPH_PARTIAL) ||
                        communicator_forces_host(communicator, given->collective);
    return goes_to_host && !job.settings.report && host_needs_no_help(communicator, given);
}

/* Shows in the status table that the host is about to get a call, and enters the call in its
 * context's history if its plan belongs there. `plan` is NULL if the call has none. */
ALWAYS_INLINE void enter_host(const struct plan *plan, const struct arguments *given)
{
    if (plan && plan->is_in_history) {
        uint32_t digest;
        uint64_t number = context_enter(plan->context, &plan->label, &digest);
        status_enter_host(given->comm, given->form, plan->context->status.index, &plan->label,
                          number);
    } else {
        const struct call_label label = {.call =
                                             signature_call(given->collective, given->form, 0, 0)};
        status_enter_host(given->comm, given->form, HOST_ROW, &label, 0);
    }
}

/* Ends a call that the host has made after serve() returned false. Returns `error`, the host's
 * result. */
static inline int handed_over(const struct arguments *given, const struct serve_result *result,
                              int error)
{
    if (result->record || result->race)
        count_handed_over(given, result, error);
    return status_leave_host(given->form, error);
}

/* Returns the reason why the host gets the calls on a communicator that choir does not know. */
enum reason reason_for_unmanaged(MPI_Comm comm);

/* Whether choir can run an allgather of its own on the communicator without falling back on the
 * host's. If not, only a blocking one is allowed, and only on a communicator that the program does
 * not have yet. Open MPI's MPI_Comm_idup makes collective calls as it goes, and one more among them
 * would come at a different position on each rank. */
bool serve_can_gather(const struct communicator *on, enum form form);

/* An allgather for choir's own use, of `bytes` from each rank: see serve_can_gather(). With a
 * `request` it only starts. Returns an MPI error code, which the caller passes to the handler. */
int serve_allgather(const void *own, int bytes, void *all, struct communicator *on,
                    MPI_Request *request);

/* A barrier for choir's own use, which never matches one of the program's. It requires
 * serve_can_gather(), and returns as serve_allgather() does. */
int serve_barrier(struct communicator *on);

/* Gathers the endpoints of a new context, like serve_allgather(). `comm` must have the same ranks
 * as the context, in the same order. */
int serve_endpoints(struct context *context, MPI_Comm comm, MPI_Request *request);

#endif
