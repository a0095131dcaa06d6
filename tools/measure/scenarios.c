/* The state that all scenarios share, and the scenarios with many requests, with many
 * communicators, and with traffic to a rank that waits in a collective. */
#include "measure/scenarios.h"

#include <stdlib.h>

enum {
    REQUESTS = 4000,
    MESSAGES = 500,
    SHORT_CALLS = 200,
    LIVE_COMMUNICATORS = 1000,
    /* MPICH has room for only about 2,000 communicators. */
    MANY_COMMUNICATORS = HOST_IS_OPEN_MPI ? 10000 : 1000,
    MOST_STEPS = 10000,
    STEADY_MESSAGES = 100000
};

/* After this many seconds, a rank that waits in a collective is taken to have gone to sleep. */
static const double time_to_fall_asleep = 50e-3;

static struct scenario_state {
    MPI_Comm comms[MOST_STEPS];
    MPI_Request requests[STEADY_MESSAGES];
    int64_t inputs[STEADY_MESSAGES], outputs[STEADY_MESSAGES];
    /* `counter` is the memory of the window. `counted` is how much rank 0 has added to rank 1's. */
    int64_t counter, counted;
    MPI_Win window;
    MPI_Datatype type;
    MPI_Op sum;
    void *buffers[2];
} * state;

MPI_Comm scenario_open(const struct scenario *scenario)
{
    state = job_allocate(1, sizeof *state);
    state->type = MPI_INT64_T;
    state->sum = MPI_SUM;
    for (int i = 0; i < scenario->communicators; i++)
        program.Comm_dup(host.world, &state->comms[i]);
    if (scenario->has_window)
        host.Win_create(&state->counter, sizeof state->counter, 1, MPI_INFO_NULL, host.world,
                        &state->window);
    return state->comms[scenario->communicators - 1];
}

void scenario_close(const struct scenario *scenario)
{
    if (scenario->has_window)
        host.Win_free(&state->window);
    for (int i = 0; i < scenario->communicators; i++)
        program.Comm_free(&state->comms[i]);
    free(state->buffers[0]);
    free(state->buffers[1]);
    free(state);
}

void *scenario_buffer(const struct host *side, size_t bytes)
{
    void **buffer = &state->buffers[side == &host];
    return *buffer ? *buffer : (*buffer = job_allocate(bytes, 1));
}

/* Writes fresh inputs, synchronises the ranks, and returns the starting time. */
static double begin_turn(const struct host *side, int steps, int round)
{
    for (int i = 0; i < steps; i++) {
        state->inputs[i] = round + i;
        state->outputs[i] = -1;
    }
    return job_synchronise(side);
}

/* Returns the time of one step, after checking that each output is `multiple` times its input. A
 * `multiple` of 0 means that this rank has no outputs to check. */
static struct turn end_turn(const struct host *side, double start, int steps, int multiple)
{
    struct turn turn = {.seconds = (job_clock() - start) / steps};
    for (int i = 0; multiple && i < steps; i++)
        scenario_check(side, state->outputs[i] == multiple * state->inputs[i]);
    return turn;
}

static struct turn start_all_and_wait(const struct host *side, int steps, int round, int comms)
{
    double start = begin_turn(side, steps, round);
    for (int i = 0; i < steps; i++)
        side->Iallreduce(&state->inputs[i], &state->outputs[i], 1, state->type, state->sum,
                         state->comms[i % comms], &state->requests[i]);
    side->Waitall(steps, state->requests, MPI_STATUSES_IGNORE);
    return end_turn(side, start, steps, job.ranks);
}

static struct turn time_waitall(void *side, int round, int burst)
{
    (void)burst;
    return start_all_and_wait(side, REQUESTS, round, 1);
}

static struct turn time_each_communicator(void *side, int round, int burst)
{
    (void)burst;
    return start_all_and_wait(side, MANY_COMMUNICATORS, round, MANY_COMMUNICATORS);
}

static struct turn time_last_communicator(void *subject, int round, int burst)
{
    (void)burst;
    const struct host *side = subject;
    double start = begin_turn(side, SHORT_CALLS, round);
    for (int i = 0; i < SHORT_CALLS; i++)
        side->Allreduce(&state->inputs[i], &state->outputs[i], 1, state->type, state->sum,
                        state->comms[LIVE_COMMUNICATORS - 1]);
    return end_turn(side, start, SHORT_CALLS, job.ranks);
}

/* Rank 1 posts `steps` receives and tells rank 0. Rank 0 waits until the time `start`, and then
 * matches them one by one with synchronous sends. */
static void post_or_send(const struct host *side, int steps, double start)
{
    for (int i = 0; job.rank == 1 && i < steps; i++)
        side->Irecv(&state->outputs[i], 1, state->type, 0, 0, host.world, &state->requests[i]);
    if (job.rank == 1)
        side->Send(NULL, 0, host.byte, 0, 1, host.world);
    if (job.rank == 0)
        side->Recv(NULL, 0, host.byte, 1, 1, host.world, MPI_STATUS_IGNORE);
    if (job.rank == 0)
        job_sleep_until(start);
    for (int i = 0; job.rank == 0 && i < steps; i++)
        side->Ssend(&state->inputs[i], 1, state->type, 1, 0, host.world);
}

/* Times rank 1's receives in one MPI_Waitall. Its ibarrier stays incomplete meanwhile, because rank
 * 0 joins that only after its sends. */
static struct turn time_receives(void *subject, int round, int burst)
{
    (void)burst;
    const struct host *side = subject;
    MPI_Request open;
    double start = begin_turn(side, REQUESTS, round);
    if (job.rank != 0)
        side->Ibarrier(state->comms[0], &open);
    post_or_send(side, REQUESTS, start);
    if (job.rank == 0)
        side->Ibarrier(state->comms[0], &open);
    if (job.rank == 1)
        side->Waitall(REQUESTS, state->requests, MPI_STATUSES_IGNORE);
    side->Wait(&open, MPI_STATUS_IGNORE);
    return end_turn(side, start, REQUESTS, job.rank == 1);
}

/* Times synchronous sends from rank 0 to rank 1, which waits in a barrier. They begin after `pause`
 * seconds, which are not counted. */
static struct turn send_to_waiting(const struct host *side, int round, int messages, double pause)
{
    double start = begin_turn(side, messages, round) + pause;
    post_or_send(side, messages, start);
    side->Barrier(state->comms[0]);
    if (job.rank == 1)
        side->Waitall(messages, state->requests, MPI_STATUSES_IGNORE);
    return end_turn(side, start, messages, job.rank == 1);
}

/* Times a lock, fetch-and-add and unlock by rank 0 on the window of rank 1, which waits in a
 * barrier. They begin after `pause` seconds, which are not counted. */
static struct turn fetch_from_waiting(const struct host *side, int messages, double pause)
{
    const int64_t one = 1;
    double start = begin_turn(side, messages, (int)state->counted) + pause;
    if (job.rank == 0)
        job_sleep_until(start);
    for (int i = 0; job.rank == 0 && i < messages; i++) {
        side->Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, state->window);
        side->Fetch_and_op(&one, &state->outputs[i], state->type, 1, 0, state->sum, state->window);
        side->Win_unlock(1, state->window);
    }
    side->Barrier(state->comms[0]);
    state->counted += messages;
    return end_turn(side, start, messages, job.rank == 0);
}

static struct turn time_sends(void *side, int round, int burst)
{
    (void)burst;
    return send_to_waiting(side, round, MESSAGES, 0);
}

static struct turn time_one_sided(void *side, int round, int burst)
{
    (void)round, (void)burst;
    return fetch_from_waiting(side, MESSAGES, 0);
}

static struct turn time_late_sends(void *side, int round, int burst)
{
    (void)burst;
    return send_to_waiting(side, round, STEADY_MESSAGES, time_to_fall_asleep);
}

static struct turn time_late_one_sided(void *side, int round, int burst)
{
    (void)round, (void)burst;
    return fetch_from_waiting(side, STEADY_MESSAGES, time_to_fall_asleep);
}

const struct scenario waitall_on_collectives = {time_waitall, "iallreduce", 1, false};
const struct scenario receives_beside_a_barrier = {time_receives, "ibarrier", 1, false};
const struct scenario one_call_on_each_communicator = {time_each_communicator, "iallreduce",
                                                       MANY_COMMUNICATORS, false};
const struct scenario calls_on_the_last_communicator = {time_last_communicator, "allreduce",
                                                        LIVE_COMMUNICATORS, false};
const struct scenario one_sided_calls_to_a_waiting_rank = {time_one_sided, "barrier", 1, true};
const struct scenario sends_to_a_waiting_rank = {time_sends, "barrier", 1, false};
const struct scenario one_sided_calls_to_a_sleeping_rank = {time_late_one_sided, "barrier", 1,
                                                            true};
const struct scenario sends_to_a_sleeping_rank = {time_late_sends, "barrier", 1, false};
