/* Takes a call from its arguments to a running plan, or prepares it for the host. serve(), near the
 * end, ties the steps together. */
#include "call/serve.h"

#include "call/preposted.h"
#include "diagnosis/mismatch.h"
#include "progress/request.h"
#include "progress/request_timing.h"
#include "recording/record.h"

#include <stdlib.h>

/* Gives a persistent call a context of its own, in draft->context. This is collective, which is
 * allowed: MPI lets the initialisation of a persistent collective wait for the other ranks. */
static int make_context(struct plan *draft, MPI_Comm comm)
{
    struct communicator *communicator = draft->communicator;
    struct context *context = draft->context =
        context_create(communicator->rank, communicator->size);
    if (!context)
        return MPI_ERR_NO_MEM;
    int error =
        serve_allgather(&context->own, sizeof context->own, context->endpoints, communicator, NULL);
    if (error)
        return error;
    if (!context_open(context))
        return MPI_ERR_NO_MEM;
    context_belongs_to(context, comm == host.world ? comm : host.comm_null);
    return MPI_SUCCESS;
}

/* Makes the plan and the request of a persistent call. The plan belongs to the request, and is not
 * cached. The call chooses twice: the caller's choice has told whether it needs a context, and the
 * second one depends on what that context got, such as a team and a tag range. */
static void make_persistent(struct plan *draft, const struct arguments *given)
{
    draft->context = NULL;
    if (draft->runner != RUN_LOCAL && !(draft->error = make_context(draft, given->comm)))
        plan_choose(draft, given);
    bool is_ours = !draft->error && draft->runner != RUN_HOST;
    if (is_ours) {
        struct plan *plan = plan_create(draft, given);
        draft->error = plan ? request_create(plan, given) : MPI_ERR_NO_MEM;
        if (plan)
            plan_release(plan);
    }
    if (!is_ours || draft->error)
        context_destroy(draft->context);
    draft->context = draft->communicator->context;
}

/* Starts a nonblocking call, or makes a blocking one and times it if there is a `race`. */
static int run(struct plan *plan, struct race *race, const struct arguments *given)
{
    if (given->form == NONBLOCKING)
        return request_create(plan, given);
    double entered = race ? record_clock() : 0;
    int error = call_run(plan, given->send.buffer, (void *)given->receive.buffer, given->site);
    if (race)
        race_record_time(race, record_clock() - entered, plan_own_bytes(plan));
    return error;
}

/* Makes and caches the draft's plan, and runs it unless it says to call the host. Leaves the result
 * in draft->error. */
static void plan_and_run(struct plan *draft, const struct arguments *given, bool was_found)
{
    bool goes_to_host = draft->runner == RUN_HOST;
    /* An entry point that finds a plan for the host calls the host directly. Calls that need
     * hand_over() first must come here each time. */
    if (goes_to_host && (job.settings.report || !host_needs_no_help(draft->communicator, given)))
        plan_expire(draft);
    struct plan *plan = cache_provide(draft, given, was_found);
    if (!goes_to_host)
        draft->error = plan ? run(plan, draft->race, given) : MPI_ERR_NO_MEM;
    else if (!plan) /* The host needs no plan, but an older one with another choice must not run. */
        cache_expire(&draft->communicator->plans, given->collective);
    if (plan)
        plan_release(plan);
}

int serve_nonblocking(struct plan *plan, const struct arguments *given)
{
    int error = request_create(plan, given);
    return error ? communicator_fail(plan->communicator, error) : MPI_SUCCESS;
}

enum reason reason_for_unmanaged(MPI_Comm comm)
{
    int inter = 0;
    if (!job.serving)
        return job.idle_reason;
    if (!comm || comm == host.comm_null)
        return REASON_BAD_ARGUMENT;
    host.Comm_test_inter(comm, &inter);
    return inter ? REASON_INTERCOMMUNICATOR : REASON_UNKNOWN_COMMUNICATOR;
}

/* Whether this rank is the one that prints a warning about a call on `comm`. That is rank 0 or, on
 * an intercommunicator, that rank 0 of the two which comes first in MPI_COMM_WORLD. */
static bool prints_for(MPI_Comm comm)
{
    int rank = 0, inter = 0, other = MPI_UNDEFINED;
    host.Comm_rank(comm, &rank);
    host.Comm_test_inter(comm, &inter);
    if (rank == 0 && inter) {
        MPI_Group remote, world;
        host.Comm_remote_group(comm, &remote);
        host.Comm_group(host.world, &world);
        host.Group_translate_ranks(remote, 1, &rank, world, &other);
        host.Group_free(&remote);
        host.Group_free(&world);
    }
    return rank == 0 && (other == MPI_UNDEFINED || job.rank < other);
}

static void warn_inexact_once(const struct arguments *given, enum reason reason)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&warned) && prints_for(given->comm))
        notice(
            "a sum in %s is not exact, since the host gets it (%s); the report counts such calls",
            call_name(given->collective, given->form), reason_text(reason));
}

/* Prepares a reduction for the host: substitutes choir's operation for 16-bit floats, or notes and
 * warns that a sum will not be exact. */
static void prepare_reduction(const struct arguments *given,
                              const struct communicator *communicator, struct serve_result *result)
{
    int ignored = MPI_SUCCESS;
    const struct datatype *type = datatype_find(given->send.type, &ignored);
    const struct operation_record *operation = handle_find(&operations, (uintptr_t)*given->op);
    if (!type || !type->operations || !operation)
        return;
    if (float16_is(type)) {
        if (float16_substitute(type, given->op))
            result->reason = REASON_OWN_OPERATION;
    } else if ((communicator ? communicator->exact : job.settings.reproducible) &&
               operation->operation == OPERATION_SUM &&
               collective_can_round_once(given->collective) && kernel_exact_sum(type->element) &&
               given->comm && given->comm != host.comm_null &&
               (!communicator || result->reason != REASON_BAD_ARGUMENT)) {
        result->inexact = true;
        warn_inexact_once(given, communicator ? result->reason : reason_for_unmanaged(given->comm));
    }
}

/* Returns the size of a call on an intercommunicator, for the report. It reads only arguments that
 * every rank must fill in, and returns 0 for the collectives where those do not tell. */
static size_t bytes_between_groups(const struct arguments *given)
{
    enum collective collective = given->collective;
    bool receives = collective == BCAST || collective == ALLGATHER || collective == ALLTOALL;
    if (!receives && !collective_reduces(collective))
        return 0;
    const struct side *side = receives ? &given->receive : &given->send;
    int ignored = MPI_SUCCESS;
    const struct datatype *type = side->count > 0 ? datatype_find(side->type, &ignored) : NULL;
    return type ? (size_t)side->count * type->size : 0;
}

/* Returns the size of a call on a communicator that choir does not know, for the report. The call
 * is examined on a temporary communicator, so that it is filed as if choir had taken it, and
 * reports of different runs can be compared. */
static size_t bytes_of_unmanaged(const struct arguments *given)
{
    int inter = false;
    if (!given->comm || given->comm == host.comm_null)
        return 0;
    if (host.Comm_test_inter(given->comm, &inter) || inter)
        return bytes_between_groups(given);
    struct communicator temporary = {0};
    struct plan draft;
    host.Comm_rank(given->comm, &temporary.rank);
    host.Comm_size(given->comm, &temporary.size);
    if (collective_follows_edges(given->collective))
        graph_read(given->comm, temporary.rank, temporary.size, &temporary.graph.neighbourhood);
    bool examined =
        plan_examine(&draft, given, &temporary) || draft.reason == REASON_OPERATION_DOES_NOT_FIT;
    size_t bytes = examined ? plan_own_bytes(&draft) : 0;
    free(temporary.graph.neighbourhood);
    return bytes;
}

static struct open_record *record_for_host(const struct arguments *given,
                                           const struct serve_result *result)
{
    struct record record = {.collective = given->collective,
                            .form = given->form,
                            .algorithm = algorithm_find(given->collective, "host"),
                            .reason = result->reason,
                            .bytes = result->bytes,
                            .kind = result->kind,
                            .inexact = result->inexact,
                            .site = given->site};
    /* Number the call in its context only if all ranks give it the same number. The starts of a
     * persistent call may come in any order, a bad call may be this rank's alone, and ranks without
     * neighbours may skip a neighbourhood collective. */
    struct communicator *communicator = communicator_find(given->comm);
    if (communicator && communicator->context && given->form != PERSISTENT &&
        result->reason != REASON_BAD_ARGUMENT &&
        (!collective_follows_edges(given->collective) ||
         communicator->graph.state == GRAPH_WHOLE)) {
        record.communicator = communicator->context->identity;
        record.sequence = communicator->context->calls++;
        record.ranks = communicator->size;
    }
    return record_open(&record);
}

/* Does what must come before the host gets a call: prepares a reduction, opens the report's record
 * and starts the clock for a race. */
static void hand_over(const struct arguments *given, const struct communicator *communicator,
                      struct serve_result *result)
{
    result->inexact = false;
    if (!communicator && job.settings.report) {
        result->reason = reason_for_unmanaged(given->comm);
        result->bytes = bytes_of_unmanaged(given);
    }
    if (job.started && collective_reduces(given->collective))
        prepare_reduction(given, communicator, result);
    if (job.settings.report && !given->internal)
        result->record = record_for_host(given, result);
    if (result->race)
        result->entered = record_clock();
}

/* Examines, chooses and runs a call on a communicator that choir knows. The outcome is left in the
 * draft: an error, RUN_HOST, or any other runner if choir has taken the call. Returns whether the
 * draft has the call's sizes. A rank that is `alone` leaves every bad argument to the host, since
 * no other rank waits for it in choir. */
static bool serve_on(struct communicator *communicator, struct plan *draft,
                     const struct arguments *given, bool was_found)
{
    bool examined = plan_examine(draft, given, communicator);
    if (examined)
        plan_choose(draft, given);
    else if (!draft->error && !draft->alone)
        draft->error = bad_argument_refuse(draft->bad, given);
    if (draft->error || !(examined || draft->reason == REASON_OPERATION_DOES_NOT_FIT))
        return false;
    if (given->form != PERSISTENT)
        plan_and_run(draft, given, was_found);
    else if (draft->runner != RUN_HOST)
        make_persistent(draft, given);
    return true;
}

/* Looks in the cache again, and this time may ask the host about datatypes. An entry point does
 * not, and so cannot find the plans for types that are not watched. Returns true if it has found a
 * plan and run it, with the result in `*error`. */
ALWAYS_INLINE bool runs_known_plan(struct communicator *communicator, const struct arguments *given,
                                   bool *was_found, int *error)
{
    struct plan *plan = cache_find(&communicator->plans, given, true);
    *was_found = plan;
    if (!plan || plan->runner == RUN_HOST || !plan_admit(plan, given))
        return false;
    *error = given->form == BLOCKING
                 ? plan->run_blocking(plan, given->send.buffer, (void *)given->receive.buffer,
                                      given->site)
                 : serve_nonblocking(plan, given);
    return true;
}

enum {
    LONGEST_PACKED_BCAST = KIB
};

/* Returns the size of a bcast that serve_packed() should take, and 0 for any other call.
 *
 * Libraries such as BLACS make a new datatype for each block that they broadcast. The host packs a
 * short block in less time than choir could read the type's contents. In one such call of 256 the
 * type becomes watched instead, in case the program keeps it. With a report nothing is packed,
 * since the report needs the layout of each call. */
static size_t bytes_to_pack(struct communicator *communicator, const struct arguments *given)
{
    const struct side *side = &given->receive;
    if (given->collective != BCAST || given->form != BLOCKING || job.settings.report ||
        job.has_gpus || !side->buffer || side->buffer == MPI_IN_PLACE || side->count <= 0 ||
        side->count > LONGEST_PACKED_BCAST || (unsigned)given->root >= (unsigned)communicator->size)
        return 0;
    size_t size = datatype_unwatched_size(side->type), bytes = size * (size_t)side->count;
    if (!size || larger(size, bytes) > LONGEST_PACKED_BCAST)
        return 0;
    if (++communicator->packed_calls)
        return bytes;
    int ignored;
    struct datatype *type = datatype_find(side->type, &ignored);
    if (type)
        datatype_watch(type);
    return 0;
}

/* Serves a short bcast as one of plain bytes, which the host packs at the root and unpacks on the
 * other ranks. Returns as serve() does. If that is false, the host gets the program's own arguments
 * and not the packed bytes. */
static bool serve_packed(struct communicator *communicator, const struct arguments *given,
                         size_t bytes, struct serve_result *result)
{
    char data[LONGEST_PACKED_BCAST];
    const struct side *side = &given->receive;
    const struct arguments packed = {.collective = BCAST,
                                     .receive = {data, (MPI_Count)bytes, host.byte},
                                     .op = given->op,
                                     .root = given->root,
                                     .comm = given->comm};
    bool is_root = given->root == communicator->rank, was_found;
    int at = 0;
    if (is_root && (result->error = host.Pack(side->buffer, (int)side->count, side->type, data,
                                              (int)bytes, &at, given->comm)))
        return true;
    learner_note_unusual(&communicator->learner, BCAST, bytes);
    if (!runs_known_plan(communicator, &packed, &was_found, &result->error)) {
        const struct arguments copy = packed; /* so that `packed` stays in registers */
        if (!serve(&copy, was_found, result))
            return false;
    }
    if (!is_root && !result->error)
        result->error = host.Unpack(data, (int)bytes, &at, (void *)side->buffer, (int)side->count,
                                    side->type, given->comm);
    return true;
}

bool serve(const struct arguments *given, bool was_found, struct serve_result *result)
{
    struct communicator *communicator =
        communicator_for(given->on ? given->on : communicator_find(given->comm), given->collective);
    if (!given->internal)
        datatypes_begin_call();
    if (!was_found && communicator && given->form != PERSISTENT && datatypes_unwatched_bytes) {
        size_t bytes = bytes_to_pack(communicator, given);
        if (bytes)
            return serve_packed(communicator, given, bytes, result);
        if (runs_known_plan(communicator, given, &was_found, &result->error))
            return true;
    }
    result->kind = (struct data_kind){SPACING_DENSE, KIND_PREDEFINED};
    result->race = NULL;
    result->record = NULL;
    int ignored;
    if (job.started && collective_reduces(given->collective))
        /* host_needs_no_help() looks only at types that have a record already. */
        datatype_find(given->send.type, &ignored);
    struct plan draft;
    bool has_draft = communicator && (given->internal || !passes_through(communicator, given));
    if (has_draft) {
        bool has_sizes = serve_on(communicator, &draft, given, was_found);
        result->error = draft.error && !given->internal
                            ? communicator_fail(communicator, draft.error)
                            : draft.error;
        if (draft.error || draft.reason == REASON_BAD_ARGUMENT)
            mismatch_note_failed_call();
        if (draft.error || draft.runner != RUN_HOST)
            return true;
        result->reason = draft.reason;
        result->race = draft.race;
        result->bytes = has_sizes ? plan_own_bytes(&draft) : 0;
        if (has_sizes && job.settings.report)
            result->kind = plan_data_kind(&draft, given);
        plan_label(&draft);
    }
    if (!given->internal)
        enter_host(has_draft ? &draft : NULL, given);
    if (has_draft || !communicator)
        hand_over(given, communicator, result);
    return false;
}

void count_handed_over(const struct arguments *given, const struct serve_result *result, int error)
{
    if (result->race)
        race_record_time(result->race, record_clock() - result->entered, result->bytes);
    if (given->form == BLOCKING)
        record_close(result->record);
    else
        request_timing_add(result->record, error ? host.request_null : *given->request);
}

/* Runs choir's own allgather on `on` or, if that is NULL, on the communicator that `comm` names. */
static int gather(const void *own, int bytes, void *all, MPI_Comm comm, struct communicator *on,
                  MPI_Request *request)
{
    struct arguments given = {.collective = ALLGATHER,
                              .form = request ? NONBLOCKING : BLOCKING,
                              .internal = true,
                              .send = {own, bytes, host.byte},
                              .receive = {all, bytes, host.byte},
                              .comm = comm,
                              .on = on,
                              .request = request};
    struct serve_result result;
    if (serve(&given, true, &result))
        return result.error;
    /* Only a communicator that the program does not have yet comes here. */
    return host.Allgather(own, bytes, host.byte, all, bytes, host.byte, comm);
}

int serve_barrier(struct communicator *on)
{
    struct serve_result result;
    const struct arguments given = {.collective = BARRIER, .internal = true, .comm = on->handle};
    return serve(&given, true, &result) ? result.error : MPI_SUCCESS;
}

bool serve_can_gather(const struct communicator *on, enum form form)
{
    return !on->context ||
           (on->context->usable && (form == BLOCKING || job.has_progress_driver ||
                                    on->size <= MOST_RANKS_OF_A_PREPOSTED_ALLGATHER));
}

int serve_allgather(const void *own, int bytes, void *all, struct communicator *on,
                    MPI_Request *request)
{
    return gather(own, bytes, all, on->handle, on, request);
}

int serve_endpoints(struct context *context, MPI_Comm comm, MPI_Request *request)
{
    return gather(&context->own, sizeof context->own, context->endpoints, comm, NULL, request);
}
