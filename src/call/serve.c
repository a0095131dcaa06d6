#include "call/serve.h"

#include "call/at_once.h"
#include "datatype/float16.h"
#include "diagnosis/mismatch.h"
#include "progress/request.h"
#include "report/record.h"

#include <stdlib.h>

#ifdef CHOIR_SIMULATED
/* Polling costs simulated time. Elsewhere a host's wait may spin on a core that others need. */
#define WAITS_IN_HOST true
#else
#define WAITS_IN_HOST false
#endif

static void run_blocking(struct call *call, const struct arguments *given)
{
    if (call_bind(call, given) == MPI_SUCCESS) {
        call_start(call);
        unsigned turns = 0;
        for (double since = 0; call->runner != RUN_LOCAL &&
                               atomic_load_explicit(&call->context->queued, memory_order_acquire);
             progress_drive(&turns))
            queue_watch((struct awaited){.context = call->context}, &since);
        for (enum progress progress; (progress = call_step(call, WAITS_IN_HOST)) != PROGRESS_DONE;)
            if (progress_note(progress, &turns))
                call_watch(call);
        call_end(call);
    }
    call_release(call);
}

/* MPI lets the making of a persistent collective wait for the other ranks. */
static int make_context(struct call *call, MPI_Comm comm)
{
    const struct communicator *communicator = call->communicator;
    call->context = context_create(communicator->rank, communicator->size);
    if (!call->context)
        return MPI_ERR_NO_MEM;
    struct context *context = call->context;
    int error = serve_allgather(&context->own, sizeof context->own, context->endpoints,
                                call->communicator, NULL);
    if (error)
        return error;
    if (!context_open(call->context))
        return MPI_ERR_NO_MEM;
    context_belongs_to(context, comm == host.world ? comm : host.comm_null);
    return MPI_SUCCESS;
}

/* The first choice has told whether a context is needed. The second uses what it got. */
static bool make_persistent(struct call *call, const struct arguments *given)
{
    call->context = NULL;
    if (call->runner != RUN_LOCAL)
        call->error = make_context(call, given->comm);
    bool ours = !call->error && call_choose(call, given);
    if (ours)
        call->error = request_create(call, given);
    if (!ours || call->error)
        context_destroy(call->context);
    return ours;
}

static bool serve_examined(struct call *call, const struct arguments *given)
{
    if (!call_choose(call, given)) {
        call_note_handed_over(call);
        return false;
    }
    if (UNLIKELY(call->race)) {
        double entered = record_clock();
        run_blocking(call, given);
        race_note(call->race, record_clock() - entered, call_own_bytes(call));
    } else if (given->form == BLOCKING)
        run_blocking(call, given);
    else if (given->form == NONBLOCKING)
        call->error = request_create(call, given);
    return given->form != PERSISTENT || make_persistent(call, given);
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

/* One rank speaks for a call: the first of its group, and of two groups the one that is first in
 * the world. */
static bool speaks_for(MPI_Comm comm)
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

static void say_inexact_once(const struct arguments *given, enum reason reason)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&said) && speaks_for(given->comm))
        notice(
            "a sum in %s is not exact, since the host gets it (%s); the report counts such calls",
            call_name(given->collective, given->form), reason_text(reason));
}

/* The host can neither keep a sum exact nor, without an operation of ours, reduce 16-bit floats. */
static void prepare_reduction(const struct arguments *given,
                              const struct communicator *communicator, struct verdict *verdict)
{
    int ignored = MPI_SUCCESS;
    const struct datatype *type = datatype_find(given->send.type, &ignored);
    const struct operation_record *operation = handle_find(&operations, (uintptr_t)*given->op);
    if (!type || !type->operations || !operation)
        return;
    if (float16_is(type)) {
        if (float16_substitute(type, given->op))
            verdict->reason = REASON_OWN_OPERATION;
    } else if ((communicator ? communicator->exact : job.settings.reproducible) &&
               operation->operation == OPERATION_SUM &&
               collective_can_round_once(given->collective) && kernel_exact_sum(type->element) &&
               given->comm && given->comm != host.comm_null &&
               (!communicator || verdict->reason != REASON_BAD_ARGUMENT)) {
        verdict->inexact = true;
        say_inexact_once(given, communicator ? verdict->reason : reason_for_unmanaged(given->comm));
    }
}

/* On an intercommunicator, only arguments that every rank must fill in can tell. */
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

/* Only the report needs to know. It files the call as if we had taken it, so that runs compare. */
static size_t bytes_of_unmanaged(const struct arguments *given)
{
    int inter = false;
    if (!given->comm || given->comm == host.comm_null)
        return 0;
    if (host.Comm_test_inter(given->comm, &inter) || inter)
        return bytes_between_groups(given);
    struct communicator passing = {0};
    struct call call;
    host.Comm_rank(given->comm, &passing.rank);
    host.Comm_size(given->comm, &passing.size);
    if (collective_follows_edges(given->collective))
        graph_read(given->comm, passing.rank, passing.size, &passing.graph.neighbourhood);
    bool examined =
        call_examine(&call, given, &passing) || call.reason == REASON_OPERATION_DOES_NOT_FIT;
    size_t bytes = examined ? call_own_bytes(&call) : 0;
    free(passing.graph.neighbourhood);
    return bytes;
}

static void hand_over(const struct arguments *given, const struct communicator *communicator,
                      struct verdict *verdict)
{
    verdict->inexact = false;
    if (!communicator && job.settings.report) {
        verdict->reason = reason_for_unmanaged(given->comm);
        verdict->bytes = bytes_of_unmanaged(given);
    }
    if (job.started && collective_reduces(given->collective))
        prepare_reduction(given, communicator, verdict);
    if (job.settings.report || verdict->race)
        verdict->entered = record_clock();
}

bool serve(const struct arguments *given, struct verdict *verdict)
{
    struct communicator *communicator = given->on ? given->on : communicator_find(given->comm);
    verdict->kind = (struct data_kind){SPACING_DENSE, KIND_PREDEFINED};
    verdict->race = NULL;
    bool examined = false;
    if (communicator) {
        struct call call;
        examined = call_examine(&call, given, communicator);
        if (!examined && !call.error && !call.alone)
            call.error = bad_argument_refuse(call.bad, given);
        bool served = examined && serve_examined(&call, given);
        verdict->error = call.error && !given->internal
                             ? communicator_fail(communicator, call.error)
                             : call.error;
        if (call.error || (!examined && call.reason == REASON_BAD_ARGUMENT))
            mismatch_excuse();
        if (served || call.error)
            return true;
        verdict->reason = call.reason;
        verdict->race = call.race;
        verdict->bytes = examined ? call_own_bytes(&call) : call.problem.shape.bytes;
        if (examined && job.settings.report)
            verdict->kind = call_data_kind(&call, given);
    }
    if (!examined)
        serve_unexamined(given->collective, given->form, given->comm);
    hand_over(given, communicator, verdict);
    return false;
}

void count_handed_over(const struct arguments *given, const struct verdict *verdict)
{
    struct record record = {.collective = given->collective,
                            .form = given->form,
                            .algorithm = algorithm_find(given->collective, "host"),
                            .reason = verdict->reason,
                            .bytes = verdict->bytes,
                            .kind = verdict->kind,
                            .inexact = verdict->inexact,
                            .site = given->site,
                            .entered = verdict->entered,
                            .left = record_clock()};
    if (verdict->race)
        race_note(verdict->race, record.left - record.entered, record.bytes);
    if (!job.settings.report)
        return;
    /* Only a blocking call's end is ours to see, and a bad one may be this rank's alone. */
    struct communicator *communicator = communicator_find(given->comm);
    if (communicator && communicator->context && given->form == BLOCKING &&
        verdict->reason != REASON_BAD_ARGUMENT &&
        (!collective_follows_edges(given->collective) ||
         communicator->graph.state == GRAPH_WHOLE)) {
        record.communicator = communicator->context->identity;
        record.sequence = communicator->context->calls++;
        record.ranks = communicator->size;
    }
    record_call(&record);
}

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
    struct verdict verdict;
    if (serve(&given, &verdict))
        return verdict.error;
    /* Only a communicator that the program does not have yet comes here. */
    return status_leave_host(host.Allgather(own, bytes, host.byte, all, bytes, host.byte, comm));
}

bool serve_can_gather(const struct communicator *on, enum form form)
{
    return !on->context ||
           (on->context->usable &&
            (form == BLOCKING || job.driven || on->size <= MOST_RANKS_OF_AN_ALLGATHER_AT_ONCE));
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
