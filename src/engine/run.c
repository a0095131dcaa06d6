/* Starts and advances a call, and executes compiled schedules. Blocking and nonblocking calls walk
 * the same list of actions, and stop at a wait whose message has not completed. Schedules that are
 * not compiled are passed to pipeline.c. */
#include "engine/state.h"
#include "host/simulator.h"

ALWAYS_INLINE char *memory_of(const struct run *run, const struct span *span)
{
    return displace(run->bases[span->buffer], span->offset);
}

ALWAYS_INLINE int post_receive(const struct run *run, const struct action *action)
{
    return host.Irecv(displace(*action->base, action->offset), action->bytes, host.byte,
                      action->address.peer, action->address.tag + run->label, message_world,
                      action->request);
}

ALWAYS_INLINE int post_send(const struct run *run, const struct action *action, bool synchronous)
{
    return (synchronous ? host.Issend : host.Isend)(
        displace(*action->base, action->offset), action->bytes, host.byte, action->address.peer,
        action->address.tag + run->label, message_world, action->request);
}

/* Tests the action's request, repeatedly while the run has polls left, or waits for it if
 * `may_block`. Returns false if the message is still in flight or has failed. */
ALWAYS_INLINE bool has_completed(struct run *run, const struct action *action, bool may_block,
                                 MPI_Status *status)
{
    /* Each test costs simulated time, so under SimGrid a call makes none while it starts. */
    if (SIMULATED && !may_block && run->next == run->actions)
        return false;
    int done, error;
    do
        error = may_block ? host.Wait(action->request, status)
                          : host.Test(action->request, &done, status);
    while (!may_block && !error && !done && run->node_step == NO_STEP && run->polls_left-- > 0);
    if (UNLIKELY(error))
        transfer_fail(run, action->record, error, status);
    return !error && (may_block || done);
}

ALWAYS_INLINE void copy(const struct run *run, const struct step_record *record)
{
    char *to = memory_of(run, &record->to), *from = memory_of(run, &record->from);
    if (to != from)
        copy_bytes(to, from, record->to.bytes);
}

ALWAYS_INLINE void combine(const struct run *run, const struct step_record *record, size_t count)
{
    run->reduction.kernel(memory_of(run, &record->to), memory_of(run, &record->from),
                          memory_of(run, &record->with), count);
}

/* Stops at a wait that cannot finish yet, so that the next step resumes there. If the wait is for a
 * message, the node's shared-memory stage is advanced meanwhile. */
NEVER_INLINE enum progress pause_at(struct run *run, struct action *action)
{
    bool moved = action != run->next;
    run->next = action;
    run->polls_left = 0;
    run->outcome.tests_host = action->kind != ACTION_WAIT_ON_NODE;
    if (run->outcome.tests_host && run->node_step != NO_STEP && !run->outcome.error)
        moved |= step_advance_on_node(run) != PROGRESS_NONE;
    return run->outcome.error ? PROGRESS_DONE : moved ? PROGRESS_SOME : PROGRESS_NONE;
}

/* Executes actions from `run->next` on, until one has to wait or the call ends. */
NEVER_INLINE enum progress follow_actions(struct run *run, bool may_block)
{
    MPI_Status status;
    int error = MPI_SUCCESS;
    for (struct action *action = run->next; !error; action++) {
        switch (action->kind) {
        case ACTION_RECEIVE:
            error = post_receive(run, action);
            break;
        case ACTION_SEND:
            error = post_send(run, action, false);
            break;
        case ACTION_SYNCHRONOUS_SEND:
            error = post_send(run, action, true);
            break;
        case ACTION_FLOW_CONTROLLED_SEND:
            error = post_send(run, action, send_is_synchronous(run, action->flow));
            break;
        case ACTION_WAIT:
            if (!has_completed(run, action, may_block, &status))
                return pause_at(run, action);
            break;
        case ACTION_WAIT_AND_CHECK:
            if (!has_completed(run, action, may_block, &status))
                return pause_at(run, action);
            transfer_check_length(run, action->record, &status, (size_t)action->bytes);
            error = run->outcome.error;
            break;
        case ACTION_COPY:
            copy(run, action->record);
            break;
        case ACTION_COMBINE:
            combine(run, action->record, action->count);
            break;
        case ACTION_COMPUTE:
            step_compute(run, action->record);
            error = run->outcome.error;
            break;
        case ACTION_BEGIN_ON_NODE:
            step_begin_on_node(run, (step)(action->record - run->schedule.steps));
            step_advance_on_node(run);
            error = run->outcome.error;
            break;
        case ACTION_WAIT_ON_NODE:
            if (run->node_step != NO_STEP && step_advance_on_node(run) == PROGRESS_SOME)
                run->next = NULL; /* so that the pause counts as progress */
            if (run->node_step != NO_STEP)
                return pause_at(run, action);
            break;
        case ACTION_END:
            run->binding.routes->message_balance += run->message_balance;
            if (!run->keeps_scratch)
                scratch_return(&run->scratch);
            return PROGRESS_DONE;
        default:
            ASSUME(false);
        }
    }
    run->outcome.error = error;
    return PROGRESS_DONE;
}

/* The slow path of run_start(). Only a compiled schedule that keeps its scratch space, and whose
 * actions have run before, can skip it. */
NEVER_INLINE enum progress prepare_and_start(struct run *run)
{
    bool has_memory =
        !(run->binding.persists && run->schedule.settled && run->is_used) || run_settle(run);
    run->follows_actions = run->actions && !run->probes;
    if (has_memory && run->follows_actions) {
        has_memory = scratch_cover(&run->scratch, run->schedule.scratch_bytes);
        run->bases[BUFFER_SCRATCH] = scratch_at(&run->scratch, 0);
        run->bases[BUFFER_NOTES] = run->schedule.notes;
    }
    run->outcome.error = has_memory ? MPI_SUCCESS : MPI_ERR_NO_MEM;
    run->is_ready = has_memory && run->follows_actions && run->keeps_scratch;
    run->next = run->actions;
    return !has_memory            ? PROGRESS_DONE
           : run->follows_actions ? follow_actions(run, false)
                                  : pipeline_start(run);
}

enum progress run_start(struct run *run, char *input, char *output, uint64_t number,
                        uint32_t digest)
{
    run->bases[BUFFER_INPUT] = input;
    run->bases[BUFFER_OUTPUT] = output;
    run->label = routes_label(run->binding.routes, digest);
    run->number = (uint32_t)number;
    run->polls_left = run->binding.first_polls;
    run->next = run->actions;
    return LIKELY(run->is_ready) ? follow_actions(run, false) : prepare_and_start(run);
}

enum progress run_step(struct run *run, bool may_block)
{
    return LIKELY(run->follows_actions) ? follow_actions(run, SIMULATED && may_block)
                                        : pipeline_step(run, may_block);
}
