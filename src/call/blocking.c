/* The fast paths of blocking calls: one for a schedule, and one for each collective that has a
 * short path in shared memory. Each does what call_run() would do for its kind of plan, and falls
 * back on that if the context has queued calls or has failed. */
#include "call/blocking.h"

#include "call/call.h"
#include "diagnosis/mismatch.h"
#include "progress/wait.h"
#include "shm/short_path.h"

int blocking_any(struct plan *plan, const void *send, void *receive, const void *site)
{
    int error = call_run(plan, send, receive, site);
    return UNLIKELY(error) ? communicator_fail(plan->communicator, error) : MPI_SUCCESS;
}

ALWAYS_INLINE bool is_free_to_start(const struct context *context)
{
    return LIKELY(!context_has_queue(context) && !context->error);
}

static int run_schedule(struct plan *plan, const void *send, void *receive, const void *site)
{
    struct context *context = plan->context;
    if (!is_free_to_start(context))
        return blocking_any(plan, send, receive, site);
    call_charge_simulator();
    uint32_t digest;
    uint64_t number = context_enter(context, &plan->label, &digest);
    context_begin_call(context, &plan->label, number, digest);
    enum progress progress = run_start(plan->run, resolve_base(&plan->input, send, receive),
                                       resolve_base(&plan->output, send, receive), number, digest);
    if (UNLIKELY(progress != PROGRESS_DONE || run_outcome(plan->run)->error))
        return communicator_fail(plan->communicator, call_finish(plan, number, progress));
    call_leave_context(plan, number, MPI_SUCCESS);
    return MPI_SUCCESS;
}

/* Takes one idle turn in a shared-memory call, and now and then checks for a mismatch. */
ALWAYS_INLINE void wait_on_team(struct context *context, unsigned *turns)
{
    if (wait_turn(turns, true, (struct awaited){.context = context}) && !context->team->error)
        mismatch_watch(context, context->history->calls, NULL, NULL);
}

/* Ends a short call whose team has an error. Passes the error to the handler, and returns it. */
NEVER_INLINE int fail_on_team(const struct plan *plan)
{
    struct context *context = plan->context;
    const struct team *team = context->team;
    if (team->error == ERROR_MISMATCH)
        return communicator_fail(
            plan->communicator,
            mismatch_refused(context, context->history->calls, &team->mismatch));
    context_fail(context, team->error);
    return communicator_fail(plan->communicator, context->error);
}

/* Runs a short call in shared memory. It is inlined once for each collective, with `collective` as
 * a constant. */
ALWAYS_INLINE int run_short_path(enum collective collective, struct plan *plan, const void *send,
                                 void *receive, const void *site)
{
    struct context *context = plan->context;
    struct team *team = context->team;
    if (!is_free_to_start(context))
        return blocking_any(plan, send, receive, site);
    uint32_t digest;
    uint64_t number = context_enter(context, &plan->label, &digest);
    ASSUME(team);
    context_begin_call(context, &plan->label, number, digest);
    struct short_call short_call = {
        team,
        collective,
        collective == BARRIER ? 0 : plan->problem.shape.bytes,
        collective_has_root(collective) ? plan->problem.root : 0,
        cursor_flat(resolve_base(&plan->input, send, receive)),
        cursor_flat(displace(receive, (ptrdiff_t)plan->output.cursor.base)),
        &(struct reduction){.element = plan->reducer.reduction.element,
                            .kernel = plan->reducer.reduction.kernel},
        team->next,
        true};
    ASSUME(!collective_reduces(collective) || short_call.reduction->kernel);
    struct resume_point mark = {0, 0};
    unsigned turns = 0;
    for (short_path_begin(&short_call);
         !short_path_step(&short_call, &mark) && LIKELY(!team->error);
         wait_on_team(context, &turns))
        shm_idle(team);
    if (LIKELY(!team->error))
        leave_call(team);
    if (collective != BARRIER && UNLIKELY(team->copying.is_active))
        copying_end(team);
    /* A post that has overflowed lies in this rank's private memory, so wait until it has been
     * read. */
    while (UNLIKELY(team->overflows) && !team->error && !team_settle(team))
        wait_on_team(context, &turns);
    status_leave(context->status);
    return UNLIKELY(team->error) ? fail_on_team(plan) : MPI_SUCCESS;
}

#define SHORT_PATH(name, collective)                                                      \
    static int name(struct plan *plan, const void *send, void *receive, const void *site) \
    {                                                                                     \
        return run_short_path(collective, plan, send, receive, site);                     \
    }

SHORT_PATH(short_barrier, BARRIER)
SHORT_PATH(short_bcast, BCAST)
SHORT_PATH(short_allgather, ALLGATHER)
SHORT_PATH(short_allreduce, ALLREDUCE)
SHORT_PATH(short_reduce, REDUCE)
SHORT_PATH(short_scan, SCAN)
SHORT_PATH(short_exscan, EXSCAN)

blocking_function *const blocking_short_paths[COLLECTIVES] = {
    [BARRIER] = short_barrier,     [BCAST] = short_bcast,   [ALLGATHER] = short_allgather,
    [ALLREDUCE] = short_allreduce, [REDUCE] = short_reduce, [SCAN] = short_scan,
    [EXSCAN] = short_exscan};

blocking_function *blocking_function_for(const struct plan *plan)
{
    const struct shape *shape = &plan->problem.shape;
    if (plan->has_extra_work)
        return blocking_any;
    if (plan->runner == RUN_SCHEDULE)
        return run_schedule;
    bool is_short = plan->runner == RUN_SHM && !plan->input.cursor.map &&
                    !plan->output.cursor.map && !shape->rounds_once &&
                    short_path_applies(plan->context->team, shape->collective, shape->bytes);
    return is_short ? blocking_short_paths[shape->collective] : blocking_any;
}
