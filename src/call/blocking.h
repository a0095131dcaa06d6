/* Runs a blocking call whose plan has been found. The shortest calls on one node take 100 ns, so
 * their shared-memory code is inlined into each entry point, where the collective is a constant. */
#ifndef CHOIR_CALL_BLOCKING_H
#define CHOIR_CALL_BLOCKING_H

#include "call/call.h"
#include "shm/brief.h"

/* Now and then in a wait on the team. */
void blocking_watch_team(struct context *context);

/* For a call whose team has an error. Returns the call's. */
int blocking_fail_on_team(struct context *context);

ALWAYS_INLINE void blocking_idle(struct context *context, unsigned *turns)
{
    if (progress_idle(turns))
        blocking_watch_team(context);
}

/* The same as call_run() does through the step functions, so ranks may differ in which they use. */
ALWAYS_INLINE int run_brief(const struct plan *plan, const struct arguments *given)
{
    struct context *context = plan->context;
    struct team *team = context->team;
    uint32_t digest;
    status_enter(context->status, &plan->label, context_enter(context, &plan->label, &digest));
    team->label = (uint64_t)digest << 32;
    void *receive = (void *)given->receive.buffer;
    struct brief brief = {team,
                          given->collective,
                          given->collective == BARRIER ? 0 : plan->problem.shape.bytes,
                          given->root,
                          cursor_flat(anchor_base(&plan->input, given->send.buffer, receive)),
                          cursor_flat(displace(receive, (ptrdiff_t)plan->output.cursor.base)),
                          &(struct reduction){.element = plan->combiner.reduction.element,
                                              .kernel = plan->combiner.reduction.kernel},
                          team->next};
    ASSUME(!collective_reduces(given->collective) || brief.reduction->kernel);
    struct mark mark = {0, 0};
    unsigned turns = 0;
    for (brief_begin(&brief); !brief_step(&brief, &mark) && LIKELY(!team->error);
         blocking_idle(context, &turns))
        idle_prefetch(&team->prefetch);
    if (LIKELY(!team->error))
        leave_call(team);
    while (UNLIKELY(team->overflows) && !team->error && !team_settle_overflows(team))
        blocking_idle(context, &turns);
    status_leave(context->status);
    return UNLIKELY(team->error) ? blocking_fail_on_team(context) : MPI_SUCCESS;
}

/* The error has been to the communicator's handler. */
ALWAYS_INLINE int blocking_run(struct plan *plan, const struct arguments *given, const void *site)
{
    int error = brief_may_apply(given->collective) && plan->is_brief &&
                        LIKELY(!context_has_queue(plan->context) && !plan->context->error)
                    ? run_brief(plan, given)
                    : call_run(plan, given->send.buffer, (void *)given->receive.buffer, site);
    return UNLIKELY(error) ? communicator_fail(plan->communicator, error) : MPI_SUCCESS;
}

#endif
