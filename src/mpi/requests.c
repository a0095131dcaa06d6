/* The entry points that start, test, wait for and free requests.
 *
 * With nothing of choir's in flight, a test or wait goes straight to the host. Otherwise it drives
 * choir's tasks, and a wait becomes a loop of tests. Some handles stand for calls of choir's whose
 * state the host does not know: it takes a persistent call for inactive, and a failed one for
 * incomplete. progress/request.h lists all such calls. The functions here look those handles up,
 * and merge their results with the host's. Only those calls count as active requests; any other
 * nonblocking call is a task with a generalized request, which the host tests. */
#include "diagnosis/query.h"
#include "host/simulator.h"
#include "mpi/entry.h"
#include "progress/request.h"
#include "progress/request_timing.h"

/* Defines an entry point, and is followed by its body. With a report, the time spent in the body is
 * added to the collective calls behind the handles. The last three arguments are the handles, their
 * number, and whether the function starts them. */
#define TIMED(entry, name, parameters, arguments, ...)                                            \
    static inline int untimed_##name parameters;                                                  \
    NEVER_INLINE int timed_##name parameters                                                      \
    {                                                                                             \
        struct request_timer timer;                                                               \
        request_timer_start(&timer, __VA_ARGS__);                                                 \
        return request_timer_stop(&timer, untimed_##name arguments);                              \
    }                                                                                             \
    entry(name, parameters, arguments)                                                            \
    {                                                                                             \
        return UNLIKELY(job.settings.report) ? timed_##name arguments : untimed_##name arguments; \
    }                                                                                             \
    static inline int untimed_##name parameters

static inline bool any_active(void)
{
    return atomic_load_explicit(&requests_active, memory_order_acquire);
}

/* Whether choir has neither a task nor an active request. The order of the two loads matters: a
 * call that fails becomes active before it stops being a task. */
static inline bool nothing_in_flight(void)
{
    return !progress_pending() && !any_active();
}

/* Returns the active call of choir's that handles[index] must be looked up for, or NULL if the host
 * can deal with that handle. */
static struct request *active_call(const MPI_Request *handles, int index)
{
    struct request *request = handles && any_active() ? request_find(handles[index]) : NULL;
    return request && request->active ? request : NULL;
}

/* The types of the host's MPI_Testall, MPI_Testany and MPI_Testsome. MPI_Request_get_status_all,
 * _any and _some have the same types, but leave a finished request as it is. In the functions
 * below, `retires` is true for the former and false for the latter. */
typedef int testall_function(int count, MPI_Request *handles, int *flag, MPI_Status *statuses);
typedef int testany_function(int count, MPI_Request *handles, int *index, int *flag,
                             MPI_Status *status);
typedef int testsome_function(int count, MPI_Request *handles, int *done, int *indices,
                              MPI_Status *statuses);

/* Fills in the status of a finished call of choir's. If it `retires` the request, it returns the
 * call's result. */
static int conclude(struct request *request, MPI_Request *handle, MPI_Status *status, bool retires)
{
    status_clear(status);
    return retires ? request_retire(request, handle) : MPI_SUCCESS;
}

static MPI_Status *status_at(MPI_Status *statuses, int index)
{
    return statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : &statuses[index];
}

static void set_errors(MPI_Status *statuses, int first, int end, int error)
{
    for (int i = first; statuses != MPI_STATUSES_IGNORE && i < end; i++)
        statuses[i].MPI_ERROR = error;
}

/* Merges the result `error` of the request at `index` into `so_far`, the result of a call on
 * several requests, and returns the new result. `count` statuses have been filled in so far. MPI
 * sets their MPI_ERROR fields only if some request fails, so the first failure also sets those of
 * the others. */
static int add_result(int so_far, int error, MPI_Status *statuses, int index, int count)
{
    if (error && !so_far)
        set_errors(statuses, 0, count, MPI_SUCCESS);
    if (error || so_far)
        set_errors(statuses, index, index + 1, error);
    return so_far ? so_far : error ? MPI_ERR_IN_STATUS : MPI_SUCCESS;
}

static bool is_in_status(int error)
{
    int class = MPI_SUCCESS;
    return error && !host.Error_class(error, &class) && class == MPI_ERR_IN_STATUS;
}

static int test_one(MPI_Request *handle, int *flag, MPI_Status *status, bool retires)
{
    struct request *request = flag ? active_call(handle, 0) : NULL;
    if (!request)
        return WITHOUT_POLLS(retires ? host.Test(handle, flag, status)
                                     : host.Request_get_status(*handle, flag, status));
    *flag = request_finished(request);
    return *flag ? conclude(request, handle, status, retires) : MPI_SUCCESS;
}

/* After a failure, marks the statuses of the requests from `first` up to `end` as not completed. */
static void mark_pending(const MPI_Request *handles, MPI_Status *statuses, int first, int end)
{
    for (int i = first; i < end; i++)
        set_errors(statuses, i, i + 1,
                   handles[i] == host.request_null ? MPI_SUCCESS : MPI_ERR_PENDING);
}

/* Ends an MPI_Testall in which the request at `failed` is a nonblocking call of choir's that has
 * failed. Only that request is retired, and the others are reported as pending. */
static int fail_all(int count, MPI_Request *handles, int failed, int *flag, MPI_Status *statuses)
{
    mark_pending(handles, statuses, 0, count);
    int error = test_one(&handles[failed], flag, status_at(statuses, failed), true);
    *flag = count == 1;
    return add_result(MPI_ERR_IN_STATUS, error, statuses, failed, count);
}

/* MPI_Testall for an array that may hold calls of choir's. The host is asked only once all of those
 * have finished, since it must complete either all requests or none. */
static int test_all(testall_function *host_test, bool retires, int count, MPI_Request *handles,
                    int *flag, MPI_Status *statuses)
{
    for (int i = 0; flag && any_active() && i < count; i++) {
        struct request *request = active_call(handles, i);
        if (request && !request_finished(request)) {
            *flag = false;
            return MPI_SUCCESS;
        }
        if (request && request->generalized) /* it has failed, and stays incomplete for the host */
            return retires ? fail_all(count, handles, i, flag, statuses)
                           : (*flag = true, MPI_SUCCESS);
    }
    int error = WITHOUT_POLLS(host_test(count, handles, flag, statuses));
    bool concludes = retires && flag && (error ? is_in_status(error) : *flag);
    for (int i = 0; concludes && any_active() && i < count; i++) {
        struct request *request = active_call(handles, i);
        if (request && request_finished(request))
            error = add_result(error, conclude(request, &handles[i], status_at(statuses, i), true),
                               statuses, i, count);
    }
    return error;
}

static int test_any(testany_function *host_test, bool retires, int count, MPI_Request *handles,
                    int *index, int *flag, MPI_Status *status)
{
    bool unfinished = false;
    for (int i = 0; flag && index && any_active() && i < count; i++) {
        struct request *request = active_call(handles, i);
        if (request && request_finished(request)) {
            *index = i;
            *flag = true;
            return conclude(request, &handles[i], status, retires);
        }
        unfinished |= request != NULL;
    }
    int error = WITHOUT_POLLS(host_test(count, handles, index, flag, status));
    /* The host has found no active request, but one of choir's is still running. */
    if (!error && unfinished && *index == MPI_UNDEFINED)
        *flag = false;
    return error;
}

static int test_some(testsome_function *host_test, bool retires, int count, MPI_Request *handles,
                     int *done, int *indices, MPI_Status *statuses)
{
    int error = WITHOUT_POLLS(host_test(count, handles, done, indices, statuses));
    bool goes_on = !error || is_in_status(error);
    for (int i = 0; goes_on && any_active() && i < count; i++) {
        struct request *request = active_call(handles, i);
        if (request && *done == MPI_UNDEFINED)
            *done = 0;
        if (!request || !request_finished(request))
            continue;
        int at = (*done)++;
        indices[at] = i;
        error = add_result(error, conclude(request, &handles[i], status_at(statuses, at), retires),
                           statuses, at, at);
    }
    return error;
}

/* Advances choir's tasks once. A program may poll with nothing but tests, on a handle about which
 * the host is never asked. So if no task has moved, this does what a wait would do: it answers
 * other ranks' queries, which also lets the host make progress, and yields an oversubscribed
 * core. */
static void drive_for_test(void)
{
    if (progress_poll() || !progress_pending())
        return;
    if (any_active())
        query_poll();
    if (job.oversubscribed)
        sched_yield();
}

TIMED(ENTRY, Test, (MPI_Request * handle, int *flag, MPI_Status *status), (handle, flag, status),
      handle, 1, false)
{
    if (nothing_in_flight())
        return host.Test(handle, flag, status);
    drive_for_test();
    return test_one(handle, flag, status, true);
}

TIMED(ENTRY, Request_get_status, (MPI_Request handle, int *flag, MPI_Status *status),
      (handle, flag, status), &handle, 1, false)
{
    drive_for_test();
    return test_one(&handle, flag, status, false);
}

TIMED(ENTRY, Testall, (int count, MPI_Request handles[], int *flag, MPI_Status statuses[]),
      (count, handles, flag, statuses), handles, count, false)
{
    if (nothing_in_flight())
        return host.Testall(count, handles, flag, statuses);
    drive_for_test();
    return test_all(host.Testall, true, count, handles, flag, statuses);
}

TIMED(ENTRY, Testany, (int count, MPI_Request handles[], int *index, int *flag, MPI_Status *status),
      (count, handles, index, flag, status), handles, count, false)
{
    if (nothing_in_flight())
        return host.Testany(count, handles, index, flag, status);
    drive_for_test();
    return test_any(host.Testany, true, count, handles, index, flag, status);
}

TIMED(ENTRY, Testsome,
      (int count, MPI_Request handles[], int *done, int indices[], MPI_Status statuses[]),
      (count, handles, done, indices, statuses), handles, count, false)
{
    if (nothing_in_flight())
        return host.Testsome(count, handles, done, indices, statuses);
    drive_for_test();
    return test_some(host.Testsome, true, count, handles, done, indices, statuses);
}

TIMED(OPTIONAL_ENTRY, Request_get_status_all,
      (int count, MPI_Request *handles, int *flag, MPI_Status *statuses),
      (count, handles, flag, statuses), handles, count, false)
{
    drive_for_test();
    return test_all(HOST_VERSION_OF(Request_get_status_all), false, count, handles, flag, statuses);
}

TIMED(OPTIONAL_ENTRY, Request_get_status_any,
      (int count, MPI_Request *handles, int *index, int *flag, MPI_Status *status),
      (count, handles, index, flag, status), handles, count, false)
{
    drive_for_test();
    return test_any(HOST_VERSION_OF(Request_get_status_any), false, count, handles, index, flag,
                    status);
}

TIMED(OPTIONAL_ENTRY, Request_get_status_some,
      (int count, MPI_Request *handles, int *done, int *indices, MPI_Status *statuses),
      (count, handles, done, indices, statuses), handles, count, false)
{
    drive_for_test();
    return test_some(HOST_VERSION_OF(Request_get_status_some), false, count, handles, done, indices,
                     statuses);
}

/* Each wait tests for as long as anything of choir's is in flight, and leaves the rest to the
 * host. */

struct wait {
    struct awaited awaited;
    unsigned turns;
    double since;
};

static struct wait wait_for(const MPI_Request *handles, int count)
{
    return (struct wait){.awaited = {.handles = handles, .count = count}};
}

static void drive_between_tests(struct wait *wait)
{
    wait_drive(&wait->turns, any_active(), wait->awaited);
    queue_watch(wait->awaited, &wait->since);
}

/* Gives choir's tasks some turns before a wait tests an array of `count` requests, which takes time
 * in proportion to its length. If the tasks have moved since the last test, this polls them until
 * they have made `count` moves, or have stood still for about as long as the test takes. It allows
 * them that long because the other ranks may be in such a test too. */
static void drive_before_test(int count)
{
    enum {
        REQUESTS_PER_POLL = 4
    };
    if (count < REQUESTS_PER_POLL || !progress_take_activity())
        return;
    for (int moves = 0, fruitless = 0;
         moves < count && fruitless < count / REQUESTS_PER_POLL && progress_pending();) {
        bool moved = progress_poll();
        moves += moved;
        fruitless = moved ? 0 : fruitless + 1;
    }
}

static int wait_one(MPI_Request *handle, MPI_Status *status)
{
    /* In a simulation, polling costs simulated time and much real time. So if there is only one
     * task, the call may wait inside the host. */
    struct request *request = SIMULATED ? active_call(handle, 0) : NULL;
    if (request && progress_task_count == 1)
        request->call.may_block = true;
    for (struct wait wait = wait_for(handle, 1); !nothing_in_flight(); drive_between_tests(&wait)) {
        int flag = false;
        int error = test_one(handle, &flag, status, true);
        if (error || flag)
            return error;
    }
    return host.Wait(handle, status);
}

TIMED(ENTRY, Wait, (MPI_Request * handle, MPI_Status *status), (handle, status), handle, 1, false)
{
    return wait_one(handle, status);
}

/* Waits for one request at a time, so that no turn of the loop has to test more than one. Once
 * nothing of choir's is in flight, the host waits for the rest. */
TIMED(ENTRY, Waitall, (int count, MPI_Request handles[], MPI_Status statuses[]),
      (count, handles, statuses), handles, count, false)
{
    int done = 0;
    for (; handles && done < count && !nothing_in_flight(); done++) {
        int error = wait_one(&handles[done], status_at(statuses, done));
        if (!error)
            continue;
        mark_pending(handles, statuses, done + 1, count);
        return add_result(MPI_SUCCESS, error, statuses, done, done);
    }
    if (!done)
        return host.Waitall(count, handles, statuses);
    int error = done == count
                    ? MPI_SUCCESS
                    : host.Waitall(count - done, handles + done,
                                   statuses == MPI_STATUSES_IGNORE ? statuses : statuses + done);
    if (error)
        set_errors(statuses, 0, done, MPI_SUCCESS);
    return error;
}

TIMED(ENTRY, Waitany, (int count, MPI_Request handles[], int *index, MPI_Status *status),
      (count, handles, index, status), handles, count, false)
{
    for (struct wait wait = wait_for(handles, count); !nothing_in_flight();
         drive_between_tests(&wait)) {
        drive_before_test(count);
        int flag = false;
        int error = test_any(host.Testany, true, count, handles, index, &flag, status);
        if (error || flag)
            return error;
    }
    return host.Waitany(count, handles, index, status);
}

TIMED(ENTRY, Waitsome,
      (int count, MPI_Request handles[], int *done, int indices[], MPI_Status statuses[]),
      (count, handles, done, indices, statuses), handles, count, false)
{
    for (struct wait wait = wait_for(handles, count); !nothing_in_flight();
         drive_between_tests(&wait)) {
        drive_before_test(count);
        int error = test_some(host.Testsome, true, count, handles, done, indices, statuses);
        if (error || *done)
            return error;
    }
    return host.Waitsome(count, handles, done, indices, statuses);
}

TIMED(ENTRY, Start, (MPI_Request * handle), (handle), handle, 1, true)
{
    struct request *request = handle ? request_find(*handle) : NULL;
    return request ? request_start(request) : host.Start(handle);
}

TIMED(ENTRY, Startall, (int count, MPI_Request handles[]), (count, handles), handles, count, true)
{
    bool any_ours = false;
    for (int i = 0; handles && i < count; i++)
        any_ours |= request_find(handles[i]) != NULL;
    if (!any_ours)
        return host.Startall(count, handles);
    int error = MPI_SUCCESS;
    for (int i = 0; i < count && !error; i++)
        error = untimed_Start(&handles[i]);
    return error;
}

TIMED(ENTRY, Request_free, (MPI_Request * handle), (handle), handle, 1, false)
{
    struct request *request = handle ? request_find(*handle) : NULL;
    return request ? request_free(request, handle) : host.Request_free(handle);
}
