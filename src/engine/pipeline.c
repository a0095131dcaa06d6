/* Starts each step when its turn has come. Messages go before local work, since another rank may be
 * waiting for them. */
#include "engine/state.h"
#include "reduce/environment.h"
#include "reduce/partial_sums.h"
#include "shm/mailbox.h"

enum {
    /* A short call goes on with what it has, and a long one still looks after the network. */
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

/* Each waits for the one before, so only one runs at a time. */
static void begin_on_node(struct run *run, step s)
{
    const struct step_record *record = &run->schedule.steps[s];
    run->node_step = s;
    run->shm.team = run->binding.team;
    run->shm.problem = record->node;
    run->shm.input = step_cursor(run, record->from);
    run->shm.output = step_cursor(run, record->to);
    run->shm.reduction = &run->reduction;
    shm_begin(&run->shm);
}

static void meet_condition(struct run *run, step waiter)
{
    if (--run->states[waiter].unmet)
        return;
    enum step_kind kind = run->schedule.steps[waiter].kind;
    if (kind == STEP_NODE) {
        begin_on_node(run, waiter);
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

static void start_part(struct run *run)
{
    run->admitted = run->unfinished = 0;
    run->messages = run->local = run->waiting = empty;
    run->node_step = NO_STEP;
    admit(run);
}

void run_start(struct run *run, const struct binding *binding)
{
    const struct schedule *s = &run->schedule;
    run->binding = *binding;
    if (run->algorithm->flags & WIDENS)
        run->reduction = (struct reduction){.element = PARTIAL_SUM_WORD,
                                            .kernel = kernel_combine(OPERATION_SUM, ELEMENT_INT64)};
    else if (collective_reduces(run->problem.shape.collective))
        run->reduction = binding->combiner->reduction;
    if (run->persists && s->settled) {
        schedule_settle(&run->schedule);
        run->keeps = scratch_reserve(&run->scratch, s->scratch_bytes);
    } else if (run->used && (s->extends || s->part.turn || s->part.start))
        run_build(run, false);
    run->used = true;
    run->busy_turns = 0;
    start_part(run);
}

static bool try_extension(struct run *run, step s)
{
    struct step_record record = run->schedule.steps[s];
    int finished = 0;
    for (int i = 0; i < record.watch_count && finished < record.watch_needed; i++)
        finished += run->finished[record.watch_first + i];
    if (finished < record.watch_needed)
        return false;
    struct environment programs = environment_enter(); /* as in run_build() */
    record.extend(&run->schedule, run->finished);
    environment_leave(programs);
    if (run->schedule.truncation.bytes) {
        const struct truncation *truncation = &run->schedule.truncation;
        run->mismatch =
            (struct mismatch){truncation->sender, truncation->room, {.bytes = truncation->bytes}};
        run->error = ERROR_MISMATCH;
        return true;
    }
    admit(run);
    finish(run, s);
    return true;
}

static void mark_started(struct run *run, step s)
{
    if (run->states[s].started)
        return;
    run->states[s].started = true;
    if (run->states[s].next_in_line != NO_STEP)
        meet_condition(run, run->states[s].next_in_line);
}

static bool try_message(struct run *run, step s)
{
    if (run->states[s].arrived && transfer_is_unchecked(run, s))
        return false;
    bool is_over = run->states[s].arrived || run->schedule.steps[s].kind == STEP_JOIN;
    enum outcome outcome = is_over ? FINISHED : transfer_start(run, s);
    if (outcome == NOT_YET)
        return false;
    if (outcome != UNDER_WAY)
        mark_started(run, s);
    if (outcome == FINISHED)
        finish(run, s);
    else
        run->request_steps[run->outstanding++] = s;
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
        step s = run->request_steps[run->indices[i]];
        enum outcome outcome =
            run->error ? NOT_YET : transfer_continue(run, s, &run->requests[run->indices[i]]);
        if (run->error)
            continue;
        if (outcome != UNDER_WAY)
            mark_started(run, s);
        if (outcome != FINISHED)
            continue;
        run->request_steps[run->indices[i]] = NO_STEP;
        if ((run->states[s].arrived = transfer_is_unchecked(run, s)))
            push(run, &run->waiting, s);
        else
            finish(run, s);
    }
    int kept = 0;
    for (int i = 0; i < run->outstanding; i++)
        if (run->request_steps[i] != NO_STEP) {
            run->requests[kept] = run->requests[i];
            run->request_steps[kept++] = run->request_steps[i];
        }
    run->outstanding = kept;
}

enum look {
    WAIT_FOR_ANY,
    TEST_ALL,
    TEST_OLDEST
};

static bool poll_requests(struct run *run, enum look look)
{
    int done = 1;
    if (!run->outstanding || run->error)
        return false;
    run->indices[0] = 0;
    if (look == WAIT_FOR_ANY)
        run->error = host.Waitany(run->outstanding, run->requests, run->indices, MPI_STATUS_IGNORE);
    else if (look == TEST_ALL)
        run->error = host.Testsome(run->outstanding, run->requests, &done, run->indices,
                                   MPI_STATUSES_IGNORE);
    else
        run->error = host.Test(run->requests, &done, MPI_STATUS_IGNORE);
    for (int i = 0; run->error && i < run->outstanding; i++)
        if (run->requests[i] == host.request_null)
            transfer_explain(run, run->request_steps[i]);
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

static int rank_on_node(const struct run *run, int local_rank)
{
    const struct layout *layout = run->problem.shape.layout;
    return layout->members[layout->first[layout->node_of[run->problem.rank]] + local_rank];
}

/* A few pieces at a time, so that the network is looked after meanwhile. */
static bool advance_on_node(struct run *run)
{
    enum {
        PIECES_PER_TURN = 4
    };
    struct team *team = run->binding.team;
    int pieces = 0;
    for (; run->node_step != NO_STEP && !run->error && pieces < PIECES_PER_TURN; pieces++) {
        enum progress progress = shm_step(&run->shm);
        if ((run->error = team->error)) {
            run->mismatch = team->mismatch;
            run->mismatch.sender = rank_on_node(run, team->mismatch.sender);
        } else if (progress == PROGRESS_DONE) {
            step done = run->node_step;
            run->node_step = NO_STEP;
            finish(run, done);
        } else if (progress == PROGRESS_NONE) {
            break;
        }
    }
    return pieces > 0;
}

/* An idle host may give the core away, so afterwards the node is worth another look too. */
static bool look_around(struct run *run, enum look look)
{
    if (!run->outstanding)
        return false;
    bool moved = poll_requests(run, look);
    moved |= advance_on_node(run);
    try_all(run, &run->messages);
    return moved;
}

enum progress run_step(struct run *run, bool may_block)
{
    if (run->binding.node)
        mailbox_collect(run->binding.node);
    bool moved = try_waiting(run);
    moved |= try_all(run, &run->messages);
    moved |= compute_one(run);
    moved |= advance_on_node(run);
    moved |= try_all(run, &run->messages);
    /* A wait in the host would leave our inbox unread. */
    if (may_block && !run->binding.node)
        moved = moved || look_around(run, WAIT_FOR_ANY);
    else if (!moved || ++run->busy_turns % BUSY_TURNS_BETWEEN_TESTS == 0)
        /* Open MPI's MPI_Testsome does not look again after it has made progress. MPI_Test does. */
        moved |=
            (run->outstanding > 1 && look_around(run, TEST_ALL)) || look_around(run, TEST_OLDEST);
    if (run->error)
        return PROGRESS_DONE;
    if (run->unfinished)
        return moved ? PROGRESS_SOME : PROGRESS_NONE;
    if (run->schedule.continues) {
        scratch_reuse(&run->scratch);
        run_build(run, true);
        start_part(run);
        return PROGRESS_SOME;
    }
    carriers_return(&run->carriers);
    if (!run->keeps)
        scratch_return(&run->scratch);
    return PROGRESS_DONE;
}

int run_error(const struct run *run)
{
    return run->error;
}

const struct mismatch *run_mismatch(const struct run *run)
{
    return &run->mismatch;
}

void run_abandon(struct run *run)
{
    for (int i = 0; i < run->outstanding; i++)
        transfer_cancel(run, run->request_steps[i], &run->requests[i]);
    carriers_return(&run->carriers);
}

static bool awaits(const struct run *run, step s)
{
    return run->schedule.steps[s].kind == STEP_RECEIVE && run->schedule.steps[s].peer != ANY_PEER;
}

int run_awaited(const struct run *run)
{
    for (int i = 0; i < run->outstanding; i++)
        if (awaits(run, run->request_steps[i]))
            return run->schedule.steps[run->request_steps[i]].peer;
    for (step s = run->waiting.first; s != NO_STEP; s = run->states[s].next_queued)
        if (awaits(run, s))
            return run->schedule.steps[s].peer;
    int local_rank = run->node_step == NO_STEP ? NOBODY : team_awaited(run->binding.team);
    return local_rank == NOBODY ? NOBODY : rank_on_node(run, local_rank);
}

/* Where sizes are hidden, a rank posts only its blocks that are not empty. */
static bool posts_for(const struct problem *node, int local_rank)
{
    if (!collective_hides_sizes(node->shape.collective))
        return true;
    return node->input_blocks ? node->input_blocks[local_rank].bytes
                              : node->shape.collective == GATHERV && node->own_bytes;
}

bool run_each_receiver(const struct run *run, void (*visit)(void *state, int rank), void *state)
{
    const struct step_record *steps = run->schedule.steps;
    for (step s = 0; s < run->admitted; s++)
        if (steps[s].kind == STEP_EXTEND && !run->finished[s])
            return false;
    for (step s = 0; s < run->admitted && !run->schedule.continues; s++) {
        if (steps[s].kind == STEP_SEND)
            visit(state, steps[s].peer);
        for (int local = 0; steps[s].kind == STEP_NODE && local < run->binding.team->size; local++)
            if (posts_for(steps[s].node, local))
                visit(state, rank_on_node(run, local));
    }
    return !run->schedule.continues;
}
