/* Runs and completes the queued calls of a context, tells the peers when the helper thread could
 * advance them, and enforces CHOIR_TIMEOUT on waits for them. */
#include "progress/queue.h"

#include "base/arithmetic.h"
#include "diagnosis/timeout.h"
#include "host/simulator.h"
#include "os/clock.h"
#include "progress/helper.h"
#include "progress/request.h"
#include "shm/waking.h"

enum {
    /* Bounds the time that advancing one context takes from the program and from other contexts.
     * Under SimGrid a second step would poll, which costs simulated time. */
    STEPS_PER_TURN = SIMULATED ? 1 : 32,
    /* With CHOIR_PROGRESS=thread, a call of more bytes than this is left entirely to the helper,
     * because it takes longer than waking the thread does. */
    BYTES_WORTH_WAKING = 32 * KIB
};

/* The seconds between two checks of a stuck rank on its peers. It wakes a peer's helper if that
 * peer's program has not attended to its tasks since the previous check. Where ranks outnumber
 * cores the interval is longer, since even a peer that is waiting may be off its core for a
 * while. */
static const double between_peer_checks = 25e-6, between_oversubscribed_peer_checks = 250e-6;

/* The number of teams to which this rank owes work. Written under the progress lock. */
static atomic_int owed_teams;

bool queue_wants_helper(void)
{
    return atomic_load_explicit(&owed_teams, memory_order_relaxed) &&
           doorbell_wants_helper(progress_doorbell);
}

/* Shows the team whether this rank owes it work: a queued call that the helper can run and that the
 * peers may still depend on. Only then is it worth their while to wake the helper. */
static void publish_owed_work(const struct context *context)
{
    const struct call *call = context->running;
    bool owes = call && plan_needs_no_host(call->plan) &&
                (call->next || !call->running || !shm_has_given_all(&call->shm));
    if (!context->team || owes == team_is_owed(context->team))
        return;
    if (owes && job.has_helpers)
        helper_start(false);
    int teams = atomic_load_explicit(&owed_teams, memory_order_relaxed);
    atomic_store_explicit(&owed_teams, teams + (owes ? 1 : -1), memory_order_relaxed);
    team_set_owed(context->team, owes);
}

/* Wakes the helpers of peers whose programs are busy elsewhere, at most once in each interval. */
static void call_helpers(struct context *context)
{
    double now = job.has_helpers && context_whole_team(context) ? clock_seconds() : 0;
    if (now <= context->next_helper_check)
        return;
    context->next_helper_check =
        now + (job.oversubscribed ? between_oversubscribed_peer_checks : between_peer_checks);
    team_wake_helpers(context->team);
}

static enum progress step_call(struct call *call, enum driver driver)
{
    if (driver == BY_HELPER && !(plan_needs_no_host(call->plan) && queue_wants_helper()))
        return PROGRESS_NONE;
    /* The helper reduces with the floating-point modes of the thread that queued the call, but with
     * traps disabled: it blocks signals, so a trap would end the process without running the
     * program's handler. */
    if (driver >= BY_HELPER && collective_reduces(call->plan->problem.shape.collective)) {
        feclearexcept(FE_ALL_EXCEPT);
        fesetmode(&call->float_mode);
        fedisableexcept(FE_ALL_EXCEPT);
    }
    return driver == BY_HELPER ? call_step_without_host(call) : call_step(call, call->may_block);
}

/* Advances the context's calls in order, but leaves those that finish for complete_calls().
 * `goes_ahead` is for a program that has just started a call and is about to return: the call then
 * posts as far ahead of the peers as it can. Returns whether anything moved. */
static bool run_calls(struct context *context, enum driver driver, bool goes_ahead)
{
    for (int steps = 0; steps < STEPS_PER_TURN; steps++) {
        struct call *call = context->running;
        enum progress progress = call ? step_call(call, driver) : PROGRESS_NONE;
        if (progress == PROGRESS_NONE && call && goes_ahead)
            progress = call_step_ahead(call);
        if (progress == PROGRESS_NONE)
            return steps;
        if (progress == PROGRESS_DONE) {
            call_end(call);
            context->running = call->next;
        }
    }
    return true;
}

/* Removes the finished calls from the queue, and runs their `completed` callbacks. Returns
 * PROGRESS_DONE if the queue is then empty. */
static enum progress complete_calls(struct context *context)
{
    enum progress progress = PROGRESS_NONE;
    while (progress != PROGRESS_DONE && context->task.calls != context->running) {
        struct call *call = context->task.calls;
        context->task.calls = call->next;
        progress = call->next ? PROGRESS_SOME : PROGRESS_DONE;
        /* Release: a call that sees none queued has the context to itself. Only the holder of the
         * progress lock writes the count. */
        unsigned queued = atomic_load_explicit(&context->queued, memory_order_relaxed);
        atomic_store_explicit(&context->queued, queued - 1, memory_order_release);
        call->completed(call); /* may free the call and, after the last, the context */
    }
    return progress;
}

/* The `advance` function of a context's task. Completing a call needs the host, so the default
 * helper leaves that to the program. */
static enum progress advance(struct task *task, enum driver driver)
{
    struct context *context = (struct context *)task;
    bool moved = run_calls(context, driver, false);
    struct call *stuck = moved ? NULL : context->running;
    /* The helper also wakes other helpers: a reader whose program is busy may block this rank's
     * relay buffer (shm/fetch.h), which all its teams share, and with it a peer in another team. */
    if (stuck && driver != BY_QUICK_POLL)
        call_helpers(context);
    if (stuck && (driver == BY_PROGRAM || driver == BY_THREAD)) {
        call_watch(stuck);
        moved = stuck->error;
    }
    publish_owed_work(context);
    enum progress progress = driver == BY_HELPER ? PROGRESS_NONE : complete_calls(context);
    return progress == PROGRESS_NONE && moved ? PROGRESS_SOME : progress;
}

/* Tries to run a call to its end without queueing it, and returns whether it did. This needs no
 * lock, since no other thread touches a context whose queue is empty. */
static bool finishes_without_queue(struct call *call)
{
    struct context *context = call->plan->context;
    if (call->plan->runner == RUN_LOCAL) {
        call_step(call, false);
        call_end(call);
        return true;
    }
    if (context_has_queue(context))
        return false;
    context->running = call;
    run_calls(context, BY_QUICK_POLL, true);
    return !context->running;
}

void queue_add(struct call *call)
{
    const struct plan *plan = call->plan;
    struct context *context = plan->context;
    bool leave_to_thread = plan->runner != RUN_LOCAL &&
                           plan->problem.shape.bytes > BYTES_WORTH_WAKING && helper_calls_host();
    call->next = NULL;
    if (!leave_to_thread && finishes_without_queue(call)) {
        call->completed(call);
        return;
    }
    if (collective_reduces(plan->problem.shape.collective))
        fegetmode(&call->float_mode);
    progress_lock();
    unsigned queued = atomic_load_explicit(&context->queued, memory_order_relaxed);
    atomic_store_explicit(&context->queued, queued + 1, memory_order_relaxed);
    if (queued) {
        context->last->next = call;
    } else {
        context->task = (struct task){.advance = advance, .calls = call, .team = context->team};
        progress_add(&context->task);
        /* A call that has begun and could not finish is shown as waiting in the status table. */
        if (call->running)
            status_wait(context->status, clock_coarse_seconds());
    }
    context->last = call;
    context->running = context->running ? context->running : call;
    if (!call->running && !leave_to_thread && plan->runner == RUN_SHM)
        run_calls(context, BY_QUICK_POLL, true);
    publish_owed_work(context);
    progress_unlock();
}

/* Whether the task is the awaited context, or holds a call with one of the awaited handles. */
static bool is_awaited(struct task *task, const void *state)
{
    const struct awaited *awaited = state;
    for (const struct call *call = task->calls; call; call = call->next)
        for (int i = 0; awaited->handles && i < awaited->count; i++)
            if (((const struct request *)call)->handle == awaited->handles[i])
                return true;
    return (const void *)task == awaited->context;
}

bool queue_holds_any(const struct awaited *awaited)
{
    return progress_any(is_awaited, awaited);
}

/* Times out the task's running call, if the program waits for the task and the call has been stuck
 * for longer than CHOIR_TIMEOUT. Always returns false. */
static bool expire_if_awaited(struct task *task, const void *awaited)
{
    struct context *context = (struct context *)task;
    const struct call *call = task->advance == advance ? context->running : NULL;
    if (call && is_awaited(task, awaited) && context->watched == call->number &&
        timeout_has_passed(context->timeout_start))
        timeout_expire(context, call->number);
    return false;
}

/* Times out the queued call with this handle, which is the allgather behind an MPI_Comm_idup. It
 * may find none, because a preposted call is in no queue. */
static bool expire_duplicate(struct task *task, const void *handle)
{
    for (const struct call *call = task->calls; call; call = call->next)
        if (((const struct request *)call)->handle == *(const MPI_Request *)handle &&
            call->plan->is_in_history) {
            struct context *context = call->plan->context;
            context->constructor = "MPI_Comm_idup";
            context->constructor_call = call->number;
            timeout_expire(context, call->number);
            return true;
        }
    return false;
}

struct duplicate_search {
    const struct awaited *awaited;
    MPI_Request *found;
};

/* Whether the task is an awaited MPI_Comm_idup. If so, stores the handle of its allgather. */
static bool is_awaited_duplicate(struct task *task, const void *state)
{
    const struct duplicate_search *search = state;
    for (int i = 0; task->duplicate && search->awaited->handles && i < search->awaited->count; i++)
        if (search->awaited->handles[i] == *task->duplicate) {
            *search->found = *task->behind_duplicate;
            return true;
        }
    return false;
}

void queue_enforce_limit(struct awaited awaited, double *since)
{
    static const double between_checks = 0.1;
    if (*since <= 0)
        *since = clock_running_seconds();
    if (!timeout_has_passed(*since))
        return;
    /* Moving the start of the wait postpones the next search of the tasks. */
    *since += between_checks;
    progress_any(expire_if_awaited, &awaited);
    MPI_Request behind;
    if (progress_any(is_awaited_duplicate, &(struct duplicate_search){&awaited, &behind}))
        progress_any(expire_duplicate, &behind);
}
