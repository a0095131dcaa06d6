/* A context's nonblocking calls, which run in the order in which they were started. That is always
 * safe, since every rank starts them in the same order and none waits to do so. */
#include "base/arithmetic.h"
#include "base/clock.h"
#include "diagnosis/timeout.h"
#include "host/simulator.h"
#include "progress/drivers.h"
#include "progress/request.h"

enum {
    /* Bounds the time that one turn takes from the program, or from the other contexts. In a
     * simulation a further step would poll, which costs simulated time. */
    STEPS_PER_TURN = SIMULATED ? 1 : 32,
    /* With a thread, a call that is longer than waking it takes is left to the thread. */
    WORTH_WAKING = 32 * KIB
};

static enum progress advance(struct task *task)
{
    struct context *context = (struct context *)task;
    for (int steps = 0; steps < STEPS_PER_TURN; steps++) {
        struct call *call = context->first;
        enum progress progress = call_step(call, call->may_block);
        if (progress == PROGRESS_NONE) {
            call_watch(call);
            return steps || call->error ? PROGRESS_SOME : PROGRESS_NONE;
        }
        if (progress == PROGRESS_SOME)
            continue;
        call_end(call);
        bool last = !call->next;
        context->first = call->next;
        /* Release: a blocking call that sees none queued has the team to itself. Only the holder
         * of the progress lock writes the count. */
        unsigned queued = atomic_load_explicit(&context->queued, memory_order_relaxed);
        atomic_store_explicit(&context->queued, queued - 1, memory_order_release);
        call->completed(call); /* may free the call and, after the last, the context */
        if (last)
            return PROGRESS_DONE;
    }
    return PROGRESS_SOME;
}

void call_enqueue(struct call *call)
{
    if (call->plan->runner == RUN_LOCAL) {
        call_step(call, false);
        call_end(call);
        call->completed(call);
        return;
    }
    struct context *context = call->plan->context;
    bool leave_to_thread = drivers_have_thread() && call->plan->problem.shape.bytes > WORTH_WAKING;
    call->next = NULL;
    lock_take(&progress_lock);
    unsigned queued = atomic_load_explicit(&context->queued, memory_order_relaxed);
    atomic_store_explicit(&context->queued, queued + 1, memory_order_relaxed);
    *(queued ? &context->last->next : &context->first) = call;
    context->last = call;
    context->task.advance = advance;
    if (!queued && (leave_to_thread || advance(&context->task) != PROGRESS_DONE))
        progress_add(&context->task);
    lock_give(&progress_lock);
}

static bool is_awaited(const struct context *context, const struct awaited *awaited)
{
    for (const struct call *call = context->first; call; call = call->next)
        for (int i = 0; awaited->handles && i < awaited->count; i++)
            if (((const struct request *)call)->handle == awaited->handles[i])
                return true;
    return context == awaited->context;
}

static void expire_if_awaited(struct task *task, const void *awaited)
{
    struct context *context = (struct context *)task;
    if (task->advance == advance && is_awaited(context, awaited) &&
        context->watched == context->first->number && timeout_has_passed(context->limited_since))
        timeout_expire(context, context->first->number);
}

void queue_enforce_limit(struct awaited awaited, double *since)
{
    static const double between_looks = 0.1;
    if (*since <= 0)
        *since = clock_running_seconds();
    if (!timeout_has_passed(*since))
        return;
    *since += between_looks;
    progress_each(expire_if_awaited, &awaited);
}
