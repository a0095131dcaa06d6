#include "call/serve.h"

#include "call/call.h"
#include "call/persistent.h"
#include "call/request.h"
#include "datatype/float16.h"
#include "report/record.h"

#include <stdlib.h>

#ifdef CHOIR_SIMULATED
/* Polling costs simulated time. Elsewhere a host's wait may spin on a core that others need. */
#define WAITS_IN_HOST true
#else
#define WAITS_IN_HOST false
#endif

static bool serve_blocking(struct call *call, const struct arguments *given)
{
    if (!call_choose(call, given))
        return false;
    if (call_bind(call, given) == MPI_SUCCESS) {
        call_start(call);
        unsigned turns = 0;
        while (call->runner != RUN_LOCAL &&
               atomic_load_explicit(&call->context->queued, memory_order_acquire))
            progress_drive(&turns);
        for (enum progress progress; (progress = call_step(call, WAITS_IN_HOST)) != PROGRESS_DONE;)
            progress_note(progress, &turns);
        call_end(call);
    }
    call_release(call);
    return true;
}

struct nonblocking {
    atomic_int result;
    MPI_Request request;
    struct call call;
};

static void complete_request(struct call *call)
{
    struct nonblocking *nonblocking =
        (struct nonblocking *)(void *)((char *)call - offsetof(struct nonblocking, call));
    call_release(call);
    communicator_release(call->communicator);
    request_complete(&nonblocking->result, nonblocking->request, call->error);
}

static bool serve_nonblocking(struct call *examined, const struct arguments *given)
{
    if (!call_choose(examined, given))
        return false;
    struct nonblocking *nonblocking = malloc(sizeof *nonblocking);
    if (!nonblocking) {
        examined->error = MPI_ERR_NO_MEM;
        return true;
    }
    struct call *call = &nonblocking->call;
    call_copy(call, examined);
    if (call_bind(call, given) == MPI_SUCCESS)
        call_start(call);
    examined->error =
        call->error ? call->error : request_create(&nonblocking->result, &nonblocking->request);
    if (examined->error) {
        call_release(call);
        free(nonblocking);
        return true;
    }
    *given->request = nonblocking->request;
    call->completed = complete_request;
    communicator_hold(call->communicator);
    call_enqueue(call);
    return true;
}

enum reason reason_for_stranger(MPI_Comm comm)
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
        say_inexact_once(given, communicator ? verdict->reason : reason_for_stranger(given->comm));
    }
}

/* Only the report needs to know, and only arguments that every rank must fill in can tell. */
static size_t bytes_of_stranger(const struct arguments *given)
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

static void hand_over(const struct arguments *given, const struct communicator *communicator,
                      struct verdict *verdict)
{
    verdict->inexact = false;
    if (!communicator && job.settings.report) {
        verdict->reason = reason_for_stranger(given->comm);
        verdict->bytes = bytes_of_stranger(given);
    }
    if (job.started && collective_reduces(given->collective))
        prepare_reduction(given, communicator, verdict);
    if (job.settings.report)
        verdict->entered = record_clock();
}

bool serve(const struct arguments *given, struct verdict *verdict)
{
    struct communicator *communicator = communicator_find(given->comm);
    if (communicator) {
        struct call call;
        bool served = call_examine(&call, given, communicator) &&
                      (given->form == BLOCKING      ? serve_blocking(&call, given)
                       : given->form == NONBLOCKING ? serve_nonblocking(&call, given)
                                                    : persistent_create(&call, given));
        verdict->error = call.error ? communicator_fail(communicator, call.error) : MPI_SUCCESS;
        if (served || call.error)
            return true;
        verdict->reason = call.reason;
        verdict->bytes = call.problem.shape.bytes;
    }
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
                            .inexact = verdict->inexact,
                            .entered = verdict->entered,
                            .left = record_clock()};
    /* Only a blocking call's end is ours to see, and a bad one may be this rank's alone. */
    struct communicator *communicator = communicator_find(given->comm);
    if (communicator && communicator->context && given->form == BLOCKING &&
        verdict->reason != REASON_BAD_ARGUMENT) {
        record.communicator = communicator->context->identity;
        record.sequence = communicator->context->calls++;
        record.ranks = communicator->size;
    }
    record_call(&record);
}

int serve_greetings(struct context *context, MPI_Comm comm, MPI_Request *request)
{
    const int bytes = sizeof context->own;
    struct arguments given = {.collective = ALLGATHER,
                              .form = request ? NONBLOCKING : BLOCKING,
                              .internal = true,
                              .send = {&context->own, bytes, host.byte},
                              .receive = {context->greetings, bytes, host.byte},
                              .comm = comm,
                              .request = request};
    struct verdict verdict;
    if (serve(&given, &verdict))
        return verdict.error;
    return request ? host.Iallgather(&context->own, bytes, host.byte, context->greetings, bytes,
                                     host.byte, comm, request)
                   : host.Allgather(&context->own, bytes, host.byte, context->greetings, bytes,
                                    host.byte, comm);
}
