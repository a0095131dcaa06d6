/* Executes a schedule by dependency counts: a step starts when its count of unmet dependencies
 * reaches zero. This serves every schedule that cannot be compiled into a list of actions, such as
 * pipelines and schedules that extend themselves, and the first call of a run that probes.
 *
 * Ready messages are posted before local work is done, since another rank may be waiting for
 * them. */
#include "engine/state.h"
#include "kernels/environment.h"

enum {
    /* While there is other work, the host is tested only in one turn of this many. So a short call
     * is not delayed by tests, and a long one still keeps its messages moving. */
    BUSY_TURNS_BETWEEN_TESTS = 4
};

static const struct queue empty = {NO_STEP, NO_STEP};

static void push(struct run *run, struct queue *queue, step added)
{
    run->states[added].next_queued = NO_STEP;
    *(queue->first == NO_STEP ? &queue->first : &run->states[queue->last].next_queued) = added;
    queue->last = added;
}

static step pop(struct run *run, struct queue *queue)
{
    step first = queue->first;
    if (first != NO_STEP)
        queue->first = run->states[first].next_queued;
    return first;
}

/* Notes that one dependency of `waiter` is met. After the last one, the step is queued or, if it is
 * a STEP_NODE, started. */
static void meet_condition(struct run *run, step waiter)
{
    if (--run->states[waiter].unmet)
        return;
    enum step_kind kind = run->schedule.steps[waiter].kind;
    if (kind == STEP_NODE) {
        step_begin_on_node(run, waiter);
        return;
    }
    bool quick = kind == STEP_SEND || kind == STEP_RECEIVE || kind == STEP_JOIN;
    push(run, quick ? &run->messages : kind == STEP_EXTEND ? &run->waiting : &run->local, waiter);
}

static void finish(struct run *run, step done)
{
    run->finished[done] = true;
    run->unfinished--;
    for (int edge = run->states[done].first_edge; edge != NO_STEP;
         edge = run->states[edge / 2].next_edge[edge % 2])
        meet_condition(run, edge / 2);
}

/* Counts the dependencies of the steps in [first, end), and enters each step in the lists of its
 * predecessors. Edges are pushed on the front of a list, so going backwards leaves them in rising
 * order: steps that become ready together start in the order in which the builder added them. */
static void link_steps(struct run *run, step first, step end)
{
    for (step s = first; s < end; s++) {
        run->states[s] = (struct step_state){.first_edge = NO_STEP, .next_in_line = NO_STEP};
        run->finished[s] = false;
    }
    for (step s = end - 1; s >= first; s--) {
        const struct step_record *record = &run->schedule.steps[s];
        struct step_state *state = &run->states[s];
        for (int which = 0; which < 2; which++) {
            step after = record->after[which];
            if (after == AT_START || run->finished[after])
                continue;
            state->conditions++;
            state->next_edge[which] = run->states[after].first_edge;
            run->states[after].first_edge = 2 * s + which;
        }
        if (record->behind != AT_START && !run->states[record->behind].started) {
            state->conditions++;
            run->states[record->behind].next_in_line = s;
        }
    }
    run->linked = end;
}

/* Adds the steps from `first` on to the running call, and queues those that are ready. Steps that
 * an earlier call has linked keep their links. */
static void admit_steps(struct run *run, step first)
{
    /* A call that needs this much scratch space first frees the staging buffers of earlier calls,
     * to limit the peak memory. */
    if (run->schedule.scratch_bytes > LARGEST_SPARE)
        staging_drop_spares();
    if (!run_make_room(run) || !scratch_cover(&run->scratch, run->schedule.scratch_bytes)) {
        run->outcome.error = MPI_ERR_NO_MEM;
        return;
    }
    step end = run->schedule.count;
    link_steps(run, run->linked, end);
    run->unfinished += end - first;
    for (step s = first; s < end; s++) {
        /* The extra 1 is met by the loop below, which so queues the steps without dependencies. */
        run->states[s].unmet = run->states[s].conditions + 1;
        run->states[s].started = run->finished[s] = false;
    }
    for (step s = first; s < end; s++)
        meet_condition(run, s);
}

static void start_part(struct run *run)
{
    run->unfinished = run->outstanding = 0;
    run->messages = run->local = run->waiting = empty;
    admit_steps(run, 0);
}

enum progress pipeline_start(struct run *run)
{
    const struct schedule *s = &run->schedule;
    /* The last call has left an extended schedule or that of a later part, so start afresh. */
    if (run->is_used && (s->extends || s->part.turn || s->part.start))
        run_build(run, false);
    run->is_used = true;
    run->busy_turns = 0;
    start_part(run);
    return pipeline_step(run, false);
}

/* Executes a STEP_EXTEND, which lets the builder add steps. Returns false, and does nothing, if too
 * few of the steps that it watches have finished. */
static bool try_extension(struct run *run, step s)
{
    struct step_record record = run->schedule.steps[s];
    int finished = 0;
    for (int i = 0; i < record.watch_count && finished < record.watch_needed; i++)
        finished += run->finished[record.watch_first + i];
    if (finished < record.watch_needed)
        return false;
    struct environment saved = environment_enter(); /* as in run_build() */
    record.extend(&run->schedule, run->finished);
    environment_leave(saved);
    if (run->schedule.mismatch.bytes) {
        run->outcome.mismatch = run->schedule.mismatch;
        run->outcome.error = ERROR_MISMATCH;
        return true;
    }
    admit_steps(run, run->linked);
    finish(run, s);
    return true;
}

/* Notes that all fragments of a message are posted, which releases the message `behind` it. */
static void mark_started(struct run *run, step s)
{
    if (run->states[s].started)
        return;
    run->states[s].started = true;
    if (run->states[s].next_in_line != NO_STEP)
        meet_condition(run, run->states[s].next_in_line);
}

/* Posts a send or receive, or finishes a join. Returns false if nothing could be posted yet. */
static bool try_message(struct run *run, step s)
{
    if (run->schedule.steps[s].kind == STEP_JOIN) {
        finish(run, s);
        return true;
    }
    enum posting posting = transfer_post(run, s, &run->requests[run->outstanding]);
    if (posting == POSTED_NOTHING)
        return false;
    run->request_steps[run->outstanding++] = s;
    if (posting == POSTED_ALL)
        mark_started(run, s);
    return true;
}

/* Tries to start each step of a queue, and moves those that cannot start yet to `run->waiting`.
 * Returns whether any started. */
static bool try_all(struct run *run, struct queue *queue)
{
    bool moved = false;
    for (step s; !run->outcome.error && (s = pop(run, queue)) != NO_STEP;) {
        if (run->schedule.steps[s].kind == STEP_EXTEND ? try_extension(run, s)
                                                       : try_message(run, s))
            moved = true;
        else
            push(run, &run->waiting, s);
    }
    return moved;
}

static bool try_waiting(struct run *run)
{
    struct queue waiting = run->waiting;
    run->waiting = empty;
    return try_all(run, &waiting);
}

/* Handles the completion of the request at `run->indices[i]`, whose result is `error`. */
static void retire_request(struct run *run, int i, int error)
{
    step s = run->request_steps[run->indices[i]];
    run->request_steps[run->indices[i]] = NO_STEP;
    if (error) {
        transfer_fail(run, &run->schedule.steps[s], error, &run->statuses[i]);
    } else if (transfer_complete(run, s, &run->statuses[i])) {
        mark_started(run, s);
        finish(run, s);
    } else {
        push(run, &run->messages, s);
    }
}

/* Removes the retired requests from the array. The others stay in the order in which they were
 * posted, which is the likeliest order of completion. */
static void compact_requests(struct run *run)
{
    int kept = 0;
    for (int i = 0; i < run->outstanding; i++)
        if (run->request_steps[i] != NO_STEP) {
            run->requests[kept] = run->requests[i];
            run->request_steps[kept++] = run->request_steps[i];
        }
    run->outstanding = kept;
}

enum poll {
    WAIT_FOR_ANY,
    TEST_ALL,
    TEST_OLDEST
};

/* Tests or waits for the outstanding requests. Returns whether any completed. */
static bool poll_requests(struct run *run, enum poll poll)
{
    int done = 1, error;
    run->indices[0] = 0;
    if (poll == WAIT_FOR_ANY)
        error = host.Waitany(run->outstanding, run->requests, run->indices, run->statuses);
    else if (poll == TEST_ALL)
        error = host.Testsome(run->outstanding, run->requests, &done, run->indices, run->statuses);
    else
        error = host.Test(run->requests, &done, run->statuses);
    run->outcome.tests_host = true;
    for (int i = 0; i < done && !run->outcome.error; i++)
        retire_request(run, i, error && poll == TEST_ALL ? run->statuses[i].MPI_ERROR : error);
    if (error && !run->outcome.error)
        run->outcome.error = error;
    if (done > 0)
        compact_requests(run);
    return done > 0;
}

static bool compute_one(struct run *run)
{
    step s = run->outcome.error ? NO_STEP : pop(run, &run->local);
    if (s == NO_STEP)
        return false;
    step_compute(run, &run->schedule.steps[s]);
    finish(run, s);
    return true;
}

static bool advance_on_node(struct run *run)
{
    step running = run->node_step;
    if (running == NO_STEP || run->outcome.error)
        return false;
    enum progress progress = step_advance_on_node(run);
    if (progress == PROGRESS_DONE)
        finish(run, running);
    return progress != PROGRESS_NONE;
}

/* Polls the host, and posts the messages that this makes ready. An idle host may yield the core, so
 * the node's stage may be able to move afterwards, and is advanced too. Returns whether anything
 * moved. */
static bool poll_host_and_node(struct run *run, enum poll poll)
{
    if (!run->outstanding || run->outcome.error)
        return false;
    bool moved = poll_requests(run, poll);
    moved |= advance_on_node(run);
    try_all(run, &run->messages);
    return moved;
}

/* Follows the last step of a part: starts the next part, or ends the call and returns the memory
 * that it borrowed. */
static enum progress end_part(struct run *run)
{
    run->binding.routes->message_balance += run_message_balance(run);
    if (run->schedule.continues) {
        scratch_reuse(&run->scratch);
        run_build(run, true);
        start_part(run);
        return PROGRESS_SOME;
    }
    run->probes = false;
    if (run->actions)
        run_lay_out_requests(run);
    staging_return(&run->unused_staging);
    if (!run->keeps_scratch)
        scratch_return(&run->scratch);
    return PROGRESS_DONE;
}

enum progress pipeline_step(struct run *run, bool may_block)
{
    run->outcome.tests_host = false;
    bool moved = try_waiting(run);
    moved |= try_all(run, &run->messages);
    moved |= compute_one(run);
    moved |= advance_on_node(run);
    moved |= try_all(run, &run->messages);
    if (may_block)
        moved = moved || poll_host_and_node(run, WAIT_FOR_ANY);
    else if (!moved || ++run->busy_turns % BUSY_TURNS_BETWEEN_TESTS == 0)
        /* Open MPI's MPI_Testsome does not look again after it has made progress. MPI_Test does. */
        moved |= (run->outstanding > 1 && poll_host_and_node(run, TEST_ALL)) ||
                 poll_host_and_node(run, TEST_OLDEST);
    if (run->outcome.error)
        return PROGRESS_DONE;
    return !run->unfinished ? end_part(run) : moved ? PROGRESS_SOME : PROGRESS_NONE;
}
