/* Creates, starts, completes and frees the requests of choir's nonblocking and persistent calls. */
#include "progress/request.h"

#include "call/preposted.h"
#include "host/host.h"
#include "host/message.h"
#include "progress/request_timing.h"

#include <stdlib.h>

struct handle_map requests;
atomic_int requests_active;

/* A pool of freed requests, which later calls reuse. */
static struct {
    struct lock lock;
    struct request *first;
    int count;
} spare;

static int sentinel_key = MPI_KEYVAL_INVALID;

/* PMPI_Allgather_init if the host is Open MPI 5 or later, and otherwise NULL. That host's Fortran
 * bindings store a call's converted lists in the request that the call returns. They assume that
 * any persistent request, and any other that is incomplete, belongs to one of the host's own
 * collectives. choir cannot tell whether its caller is such a binding, so it always allows for
 * that. */
static int (*allgather_init)(const void *, int, MPI_Datatype, void *, int, MPI_Datatype, MPI_Comm,
                             MPI_Info, MPI_Request *);

static struct request *allocate(void)
{
    lock_take(&spare.lock);
    struct request *request = spare.first;
    if (request) {
        spare.first = request->next_spare;
        spare.count--;
    }
    lock_release(&spare.lock);
    return request ? request : calloc(1, sizeof *request);
}

static void recycle(struct request *request)
{
    enum {
        MOST_SPARE = 64
    };
    if (request->messages)
        preposted_release(request->messages);
    call_close(&request->call);
    lock_take(&spare.lock);
    bool is_kept = spare.count < MOST_SPARE;
    if (is_kept) {
        request->next_spare = spare.first;
        spare.first = request;
        spare.count++;
    }
    lock_release(&spare.lock);
    if (!is_kept) {
        free(request->messages);
        free(request);
    }
}

static void destroy(struct request *request)
{
    struct plan *plan = request->call.plan;
    struct communicator *communicator = plan->communicator;
    struct context *own = plan->form == PERSISTENT ? plan->context : NULL;
    recycle(request);
    plan_release(plan);
    context_destroy(own);
    communicator_release(communicator);
}

static void deactivate(struct request *request)
{
    request->active = false;
    job_counter_add(&requests_active, -1);
}

/* The delete callback of the attribute on a request's sentinel datatype. Requests cannot have
 * attributes, but a request holds its datatype for as long as it lives. So this reports an
 * MPI_Request_free that bypassed choir's wrapper, before the host can reuse the handle. */
static int on_sentinel_freed(MPI_Datatype sentinel, int key, void *handle, void *state)
{
    (void)key, (void)state;
    struct request *request = handle_find(&requests, (uintptr_t)handle);
    if (!request || request->sentinel != sentinel)
        return MPI_SUCCESS;
    handle_remove(&requests, (uintptr_t)handle);
    /* Freeing an active request is the program's error. Its call may still be running, so it is
     * leaked. */
    if (!request->active)
        destroy(request);
    return MPI_SUCCESS;
}

void requests_expect_one_thread(void)
{
    spare.lock.single_threaded = true;
}

bool requests_open(void)
{
    generalized_open();
    if (HOST_IS_OPEN_MPI)
        *(void **)&allgather_init = host_function("PMPI_Allgather_init");
    return !host.Type_create_keyval(copy_no_type_attribute, on_sentinel_freed, &sentinel_key, NULL);
}

void requests_close(void)
{
    if (sentinel_key != MPI_KEYVAL_INVALID)
        host.Type_free_keyval(&sentinel_key);
}

static bool binding_writes_to_request(enum collective collective)
{
    return allgather_init && collective_has_lists(collective);
}

/* Gives the request a handle that is an inactive persistent request of the host's, and enters it in
 * `requests`. Open MPI's Fortran bindings leave such a handle alone in a nonblocking call, since an
 * inactive request counts as complete. In a persistent call they store the lists in it, so there it
 * must be a real collective's request, which has room for them and frees them with its datatype. */
static int make_inactive_handle(struct request *request)
{
    static char unused[2];
    const struct plan *plan = request->call.plan;
    MPI_Datatype sentinel;
    int error = host.Type_contiguous(1, host.byte, &sentinel);
    if (error)
        return error;
    host.Type_commit(&sentinel);
    if (plan->form == PERSISTENT && binding_writes_to_request(plan->problem.shape.collective))
        error = allgather_init(&unused[0], 1, sentinel, &unused[1], 1, sentinel, message_self,
                               MPI_INFO_NULL, &request->handle);
    else
        error = host.Recv_init(unused, 1, sentinel, job.rank, TAG_NEVER_SENT, message_world,
                               &request->handle);
    request->sentinel = sentinel;
    if (!error && plan->form == PERSISTENT)
        host.Type_set_attr(sentinel, sentinel_key, (void *)(uintptr_t)request->handle);
    /* If the host's request does not hold the datatype, the callback runs here. That is harmless,
     * because the handle is not in `requests` yet. */
    host.Type_free(&sentinel);
    if (error || handle_add(&requests, (uintptr_t)request->handle, request))
        return error;
    host.Request_free(&request->handle);
    return MPI_ERR_NO_MEM;
}

static void mark_finished(struct call *call)
{
    call_deliver(call);
    atomic_store_explicit(&((struct request *)call)->finished, true, memory_order_release);
}

/* The `completed` callback of a call with a generalized request. A call that has failed is entered
 * in `requests` and left incomplete for the host, so that the wrapper of Wait or Test can raise the
 * error on the right communicator. */
static void complete_generalized(struct call *call)
{
    struct request *request = (struct request *)call;
    MPI_Request handle = request->handle;
    call_deliver(call);
    if (call->error) {
        request->active = true;
        mark_finished(call);
        job_counter_add(&requests_active, 1);
        if (handle_add(&requests, (uintptr_t)handle, request))
            return;
        deactivate(request);
        communicator_fail(call->plan->communicator, call->error);
    }
    destroy(request);
    generalized_complete(handle);
}

static int prepare(struct request *request, struct plan *plan, const struct arguments *given)
{
    struct call *call = &request->call;
    int error = call_open(call, plan, given);
    if (!error && plan->runner == RUN_PREPOSTED)
        error = preposted_prepare(&request->messages, call, given);
    if (error)
        return error;
    request->generalized =
        plan->form == NONBLOCKING && !binding_writes_to_request(given->collective);
    call->completed = request->generalized ? complete_generalized : mark_finished;
    return request->generalized ? generalized_create(NULL, &request->handle)
                                : make_inactive_handle(request);
}

static void start(struct request *request)
{
    if (!request->generalized) {
        request->active = true;
        atomic_store_explicit(&request->finished, false, memory_order_relaxed);
        job_counter_add(&requests_active, 1);
    }
    call_start(&request->call);
    if (request->call.plan->runner == RUN_PREPOSTED)
        preposted_start(request->messages);
    else
        queue_add(&request->call);
}

static int create(struct plan *plan, const struct arguments *given)
{
    struct request *request = allocate();
    if (!request)
        return MPI_ERR_NO_MEM;
    request->active = false;
    int error = prepare(request, plan, given);
    if (error) {
        recycle(request);
        return error;
    }
    *given->request = request->handle;
    plan_hold(plan);
    communicator_hold(plan->communicator);
    if (given->form == NONBLOCKING)
        start(request);
    return MPI_SUCCESS;
}

int request_create(struct plan *plan, const struct arguments *given)
{
    if (LIKELY(!plan->is_counted))
        return create(plan, given);
    struct open_record *record = call_record(plan, given->site);
    int error = create(plan, given);
    request_timing_add(record, error ? host.request_null : *given->request);
    return error;
}

int request_start(struct request *request)
{
    const struct call *call = &request->call;
    if (request->active || call->error)
        return communicator_fail(call->plan->communicator,
                                 call->error ? call->error : MPI_ERR_REQUEST);
    start(request);
    return MPI_SUCCESS;
}

void request_await(struct request *request)
{
    for (unsigned turns = 0; !request_finished(request);)
        wait_drive(&turns, true, (struct awaited){0});
}

static int discard(struct request *request, MPI_Request *handle)
{
    handle_remove(&requests, (uintptr_t)request->handle);
    if (request->generalized)
        generalized_complete(request->handle);
    destroy(request);
    return host.Request_free(handle);
}

int request_retire(struct request *request, MPI_Request *handle)
{
    deactivate(request);
    int error = communicator_fail(request->call.plan->communicator, request->call.error);
    if (request->call.plan->form != PERSISTENT)
        discard(request, handle);
    return error;
}

int request_free(struct request *request, MPI_Request *handle)
{
    if (request->active) {
        request_await(request);
        deactivate(request);
        communicator_fail(request->call.plan->communicator, request->call.error);
    }
    return discard(request, handle);
}
