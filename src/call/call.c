/* Runs a plan on the program's buffers, step by step, whether by a schedule, in shared memory or by
 * local copies. Several stages have an inline body, such as open_call() for call_open(), so that
 * call_run() can use them without a function call. */
#include "call/call.h"

#include "call/bounce.h"
#include "diagnosis/mismatch.h"
#include "progress/queue.h"
#include "recording/record.h"
#include "schedule/edges.h"

/* Keeps the plan's derived datatypes and user-defined operation alive, even if the program frees
 * them during the call. Returns an MPI error code. */
static int hold_handles(struct call *call)
{
    const struct plan *plan = call->plan;
    for (size_t i = 0; i < plan->type_count; i++)
        datatype_hold(plan->types[i].record);
    bool pins = plan->form != BLOCKING || job.threads;
    return plan_has_user_operation(plan) ? reducer_hold(&plan->reducer, pins, &call->pin)
                                         : MPI_SUCCESS;
}

static void release_handles(struct call *call)
{
    const struct plan *plan = call->plan;
    if (plan_has_user_operation(plan))
        reducer_release(&plan->reducer, call->pin);
    for (size_t i = 0; i < plan->type_count; i++)
        datatype_release(plan->types[i].record);
}

ALWAYS_INLINE void open_call(struct call *call, struct plan *plan, const void *send, void *receive)
{
    call->plan = plan;
    call->send = send;
    call->receive = receive;
    call->error = UNLIKELY(plan->has_extra_work) ? hold_handles(call) : MPI_SUCCESS;
    call->bounce = NULL;
    if (UNLIKELY(plan->bounce) && !call->error && !bounce_is_needless(plan->bounce, send, receive))
        call->error = bounce_open(&call->bounce, plan->bounce, &call->send, &call->receive);
}

ALWAYS_INLINE void close_call(struct call *call)
{
    if (UNLIKELY(call->bounce))
        bounce_close(call->bounce);
    if (UNLIKELY(call->plan->has_extra_work))
        release_handles(call);
}

int call_open(struct call *call, struct plan *plan, const struct arguments *given)
{
    open_call(call, plan, given->send.buffer, (void *)given->receive.buffer);
    return call->error;
}

void call_close(struct call *call)
{
    close_call(call);
}

ALWAYS_INLINE void start_call(struct call *call)
{
    const struct plan *plan = call->plan;
    call_charge_simulator();
    if (UNLIKELY(call->bounce))
        call->error = bounce_in(call->bounce);
    if (LIKELY(plan->is_in_history))
        call->number = context_enter(plan->context, &plan->label, &call->digest);
}

void call_start(struct call *call)
{
    start_call(call);
    call->running = call->may_block = false;
}

static struct cursor input_of(const struct call *call)
{
    return call->plan->input_copy ? cursor_flat(call->plan->input_copy)
                                  : resolve_cursor(&call->plan->input, call->send, call->receive);
}

static struct cursor output_of(const struct call *call)
{
    return resolve_cursor(&call->plan->output, call->send, call->receive);
}

/* Runs a call that needs no communication. A neighbourhood collective copies the blocks that this
 * rank sends to itself. With one rank, any other collective copies its one block, except for bcast
 * and exscan. With several ranks there are no bytes to copy. */
static void run_locally(const struct call *call)
{
    const struct problem *problem = &call->plan->problem;
    enum collective collective = problem->shape.collective;
    struct cursor input = input_of(call), output = output_of(call);
    struct loops loops = problem->neighbourhood ? problem_loops(problem) : (struct loops){0};
    for (int i = 0; i < loops.count; i++) {
        struct block from = edge_block(problem, OUTWARD, &loops.out[i]);
        cursor_copy(cursor_at(output, edge_block(problem, INWARD, &loops.in[i]).offset),
                    cursor_at(input, from.offset), from.bytes);
    }
    if (problem->neighbourhood || call->plan->communicator->size > 1 || collective == BCAST ||
        collective == EXSCAN)
        return;
    struct block own = {0, problem->own_bytes};
    struct block from = problem->input_blocks ? problem->input_blocks[0] : own;
    struct block to = problem->output_blocks ? problem->output_blocks[0] : own;
    cursor_copy(cursor_at(output, to.offset), cursor_at(input, from.offset),
                smaller(from.bytes, to.bytes));
}

/* Resets the reducer's error, and makes the copies that the plan needs before its first step. Calls
 * that share a plan run one at a time, so they can share its memory too. */
static void prepare_plan_memory(const struct call *call)
{
    struct plan *plan = call->plan;
    if (plan_has_user_operation(plan))
        plan->reducer.error = MPI_SUCCESS;
    if (plan->input_copy)
        cursor_copy(input_of(call), output_of(call),
                    (size_t)plan->communicator->size * plan->problem.shape.bytes);
    if (plan->short_bytes)
        cursor_copy(input_of(call), resolve_cursor(&plan->short_input, call->send, call->receive),
                    plan->short_bytes);
}

/* Ends a call whose schedule or team has reported an error, and makes the context fail. A mismatch
 * is diagnosed first. */
NEVER_INLINE enum progress fail(struct call *call, int error)
{
    const struct plan *plan = call->plan;
    if (plan->run)
        run_abandon(plan->run, error);
    const struct mismatch *mismatch =
        plan->run ? &run_outcome(plan->run)->mismatch : &plan->context->team->mismatch;
    if (error == ERROR_MISMATCH)
        error = mismatch_refused(plan->context, call->number, mismatch);
    else
        context_fail(plan->context, error);
    call->error = error;
    return PROGRESS_DONE;
}

/* Returns `progress`, unless the step that gave it has left an error. Then it ends the call. */
ALWAYS_INLINE enum progress check(struct call *call, enum progress progress)
{
    const struct run *run = call->plan->run;
    int error = run ? run_outcome(run)->error : call->shm.team->error;
    return LIKELY(!error) ? progress : fail(call, error);
}

/* Begins the algorithm, once the earlier calls of the context have finished. Without `checks`, an
 * error of the team is left for a later step to report. */
ALWAYS_INLINE enum progress first_step(struct call *call, bool checks)
{
    struct plan *plan = call->plan;
    struct context *context = plan->context;
    if (UNLIKELY(plan->has_extra_work))
        prepare_plan_memory(call);
    if (UNLIKELY(!plan->is_in_history)) {
        run_locally(call);
        return PROGRESS_DONE;
    }
    context_begin_call(context, &plan->label, call->number, call->digest);
    if (UNLIKELY(context->error)) {
        call->error = context->error;
        return PROGRESS_DONE;
    }
    if (plan->run) {
        char *input = plan->input_copy ? plan->input_copy
                                       : resolve_base(&plan->input, call->send, call->receive);
        char *output = resolve_base(&plan->output, call->send, call->receive);
        return check(call, run_start(plan->run, input, output, call->number, call->digest));
    }
    call->shm.team = context->team;
    call->shm.problem = &plan->problem;
    call->shm.input = resolve_cursor(&plan->input, call->send, call->receive);
    call->shm.output = resolve_cursor(&plan->output, call->send, call->receive);
    call->shm.reduction = &plan->reducer.reduction;
    shm_begin(&call->shm);
    enum progress progress = shm_step(&call->shm);
    return checks ? check(call, progress) : progress;
}

ALWAYS_INLINE enum progress next_step(struct call *call, bool may_block)
{
    struct run *run = call->plan->run;
    return check(call, run ? run_step(run, may_block) : shm_step(&call->shm));
}

static bool has_failed_on_team(const struct call *call)
{
    return call->plan->runner == RUN_SHM && !call->error && call->shm.team->error;
}

enum progress call_step(struct call *call, bool may_block)
{
    if (call->error)
        return PROGRESS_DONE;
    if (call->running)
        return has_failed_on_team(call) ? check(call, PROGRESS_NONE) : next_step(call, may_block);
    call->running = true;
    return first_step(call, true);
}

enum progress call_step_without_host(struct call *call)
{
    if (call->error)
        return PROGRESS_DONE;
    enum progress progress = !call->running             ? first_step(call, false)
                             : has_failed_on_team(call) ? PROGRESS_NONE
                                                        : shm_step(&call->shm);
    call->running = true;
    return has_failed_on_team(call) ? PROGRESS_NONE : progress;
}

enum progress call_step_ahead(struct call *call)
{
    bool is_long = call->plan->runner == RUN_SHM && !shm_has_given_all(&call->shm);
    return is_long ? check(call, shm_step_ahead(&call->shm)) : PROGRESS_NONE;
}

void call_watch(struct call *call)
{
    const struct plan *plan = call->plan;
    call->error = mismatch_watch(plan->context, call->number, &plan->problem, plan->run);
    if (call->error && plan->run)
        run_abandon(plan->run, call->error);
}

struct open_record *call_record(const struct plan *plan, const void *site)
{
    struct record record = {
        .collective = plan->problem.shape.collective,
        .form = plan->form,
        .algorithm = plan->algorithm,
        .reason = plan->reason,
        .bytes = plan_own_bytes(plan),
        .kind = plan->kind,
        .communicator = plan->is_in_history ? plan->context->identity : 0,
        .sequence = plan->is_in_history ? plan->context->calls++ : 0,
        .ranks = plan->communicator->size,
        .site = site,
    };
    return record_open(&record);
}

ALWAYS_INLINE void end_call(struct call *call)
{
    const struct plan *plan = call->plan;
    if (LIKELY(plan->is_in_history && plan->runner != RUN_PREPOSTED))
        call_leave_context(plan, call->number, call->error);
    if (LIKELY(!plan->has_extra_work))
        return;
    if (plan_has_user_operation(plan) && !call->error)
        call->error = plan->reducer.error;
}

void call_end(struct call *call)
{
    end_call(call);
}

void call_deliver(struct call *call)
{
    if (UNLIKELY(call->bounce) && !call->error)
        call->error = bounce_out(call->bounce);
}

/* Drives the context's queued nonblocking calls until all are complete. They were started before
 * the blocking call that waits here, and so must run first. */
NEVER_INLINE void await_queue(const struct context *context)
{
    unsigned turns = 0;
    for (double since = 0; atomic_load_explicit(&context->queued, memory_order_acquire);
         wait_drive(&turns, true, (struct awaited){.context = context}))
        queue_watch((struct awaited){.context = context}, &since);
}

/* Steps a blocking call until it has finished or failed. A simulated rank waits inside the host,
 * since polling costs simulated time. A real rank polls: the host's wait may spin on a core that
 * others need, and would never end if the ranks' calls do not match. */
NEVER_INLINE void run_to_the_end(struct call *call)
{
    const struct run *run = call->plan->run;
    unsigned turns = 0;
    for (enum progress progress;
         !call->error && (progress = next_step(call, SIMULATED)) != PROGRESS_DONE;) {
        if (progress == PROGRESS_SOME)
            turns = 0;
        else if (wait_turn(&turns, !run || !run_outcome(run)->tests_host,
                           (struct awaited){.context = call->plan->context}))
            call_watch(call);
    }
}

int call_run(struct plan *plan, const void *send, void *receive, const void *site)
{
    struct call call;
    struct open_record *record = UNLIKELY(plan->is_counted) ? call_record(plan, site) : NULL;
    open_call(&call, plan, send, receive);
    if (LIKELY(!call.error)) {
        start_call(&call);
        if (LIKELY(plan->is_in_history) && UNLIKELY(context_has_queue(plan->context)))
            await_queue(plan->context);
        if (LIKELY(!call.error) && first_step(&call, true) != PROGRESS_DONE)
            run_to_the_end(&call);
        call_deliver(&call);
        end_call(&call);
    }
    close_call(&call);
    if (UNLIKELY(record))
        record_close(record);
    return call.error;
}

int call_finish(struct plan *plan, uint64_t number, enum progress progress)
{
    struct call call = {.plan = plan, .number = number};
    ASSUME(plan->run);
    if (check(&call, progress) != PROGRESS_DONE)
        run_to_the_end(&call);
    call_leave_context(plan, number, call.error);
    return call.error;
}
