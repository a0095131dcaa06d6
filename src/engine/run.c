/* Starts each step when its turn has come. Messages go before local work, since another rank may be
 * waiting for them. */
#include "engine/state.h"
#include "host/message.h"
#include "node/mailbox.h"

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

static void meet_condition(struct run *run, step waiter)
{
    if (--run->states[waiter].unmet)
        return;
    enum step_kind kind = run->schedule.steps[waiter].kind;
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

/* Edges are pushed on the front of their lists, so going backwards leaves them in rising order:
 * steps that become free together start in the order in which the builder added them. */
static void link_steps(struct run *run, step first, step end)
{
    for (step s = end - 1; s >= first; s--) {
        const struct step_record *record = &run->schedule.steps[s];
        struct step_state *state = &run->states[s];
        for (int which = 0; which < 2; which++) {
            step after = record->after[which];
            if (after == AT_START || run->finished[after])
                continue;
            state->unmet++;
            state->next_edge[which] = run->states[after].first_edge;
            run->states[after].first_edge = 2 * s + which;
        }
        if (record->behind != AT_START && !run->states[record->behind].started) {
            state->unmet++;
            run->states[record->behind].next_in_line = s;
        }
    }
}

/* Takes in the steps that the builder has added since the last time. */
static void admit(struct run *run)
{
    if (!run_make_room(run) || !scratch_cover(&run->scratch, run->schedule.scratch_bytes)) {
        run->error = MPI_ERR_NO_MEM;
        return;
    }
    step first = run->admitted;
    step end = run->schedule.count;
    for (step s = first; s < end; s++) {
        run->states[s] =
            (struct step_state){.unmet = 1, .first_edge = NO_STEP, .next_in_line = NO_STEP};
        run->finished[s] = false;
    }
    link_steps(run, first, end);
    run->admitted = end;
    run->unfinished += end - first;
    for (step s = first; s < end; s++)
        meet_condition(run, s);
}

void run_start(struct run *run, const struct binding *binding)
{
    run->binding = *binding;
    run->admitted = run->unfinished = 0;
    run->messages = run->local = run->waiting = empty;
    if (run->used && run->schedule.extends)
        run_build(run);
    run->used = true;
    admit(run);
}

static bool try_extension(struct run *run, step s)
{
    struct step_record record = run->schedule.steps[s];
    int finished = 0;
    for (int i = 0; i < record.watch_count && finished < record.watch_needed; i++)
        finished += run->finished[record.watch_first + i];
    if (finished < record.watch_needed)
        return false;
    record.extend(&run->schedule, run->finished);
    admit(run);
    finish(run, s);
    return true;
}

static bool try_message(struct run *run, step s)
{
    const struct step_record *record = &run->schedule.steps[s];
    enum outcome outcome = record->kind == STEP_JOIN ? FINISHED : step_transfer(run, record);
    if (outcome == NOT_YET)
        return false;
    run->states[s].started = true;
    if (run->states[s].next_in_line != NO_STEP)
        meet_condition(run, run->states[s].next_in_line);
    if (outcome == IN_FLIGHT)
        run->request_steps[run->outstanding++] = s;
    else
        finish(run, s);
    return true;
}

/* Tries each step of a queue; those that cannot go yet wait. */
static bool try_all(struct run *run, struct queue *queue)
{
    bool moved = false;
    for (step s; !run->error && (s = pop(run, queue)) != NO_STEP;) {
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

/* Requests stay in the order of their posting, which is the likeliest order of completion. */
static void retire_requests(struct run *run, int done)
{
    for (int i = 0; i < done; i++) {
        finish(run, run->request_steps[run->indices[i]]);
        run->request_steps[run->indices[i]] = NO_STEP;
    }
    int kept = 0;
    for (int i = 0; i < run->outstanding; i++)
        if (run->request_steps[i] != NO_STEP) {
            run->requests[kept] = run->requests[i];
            run->request_steps[kept++] = run->request_steps[i];
        }
    run->outstanding = kept;
}

static bool poll_requests(struct run *run, bool block)
{
    int done = 1;
    if (!run->outstanding || run->error)
        return false;
    if (block)
        run->error = host.Waitany(run->outstanding, run->requests, run->indices, MPI_STATUS_IGNORE);
    else
        run->error = message_test(run->outstanding, run->requests, &done, run->indices);
    if (run->error || done <= 0)
        return false;
    retire_requests(run, done);
    return true;
}

static bool compute_one(struct run *run)
{
    step s = run->error ? NO_STEP : pop(run, &run->local);
    if (s == NO_STEP)
        return false;
    step_compute(run, &run->schedule.steps[s]);
    finish(run, s);
    return true;
}

enum progress run_step(struct run *run, bool may_block)
{
    if (run->binding.node)
        mailbox_collect(run->binding.node);
    bool moved = try_waiting(run);
    moved |= try_all(run, &run->messages);
    moved |= compute_one(run);
    moved |= try_all(run, &run->messages);
    /* A wait in the host would leave our inbox unread. */
    bool block = may_block && !run->binding.node;
    if (!(block && moved) && poll_requests(run, block)) {
        moved = true;
        try_all(run, &run->messages);
    }
    if (run->error)
        return PROGRESS_DONE;
    if (run->unfinished)
        return moved ? PROGRESS_SOME : PROGRESS_NONE;
    if (!run->keeps)
        scratch_return(&run->scratch);
    return PROGRESS_DONE;
}

int run_error(const struct run *run)
{
    return run->error;
}
