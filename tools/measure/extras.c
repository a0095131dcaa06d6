/* Times sum_exact, pingpong, handover and dup. */
#include "measure/extras.h"

#include <stdlib.h>

enum {
    SUMMED_VALUES = 10000000,
    DUP_BURST = 16
};

/* This rank's range of the SUMMED_VALUES doubles that sum_exact adds. */
struct summands {
    struct pattern pattern;
    size_t first, count;
    double *values;
};

static struct summands *refilled(struct summands *summands)
{
    sequence_write(&summands->pattern.inputs, summands->first, summands->values,
                   summands->count * sizeof *summands->values);
    return summands;
}

static struct turn time_exact_sum(void *subject, int round, int burst)
{
    (void)round;
    (void)burst;
    struct summands *summands = refilled(subject);
    double sum = 0;
    double start = job_synchronise(&program);
    int status = choir_sum_exact(summands->values, summands->count, &sum, host.world);
    struct turn turn = {.seconds = job_clock() - start};
    double right = pattern_total(SUMMED_VALUES);
    if (status != MPI_SUCCESS || sum != right)
        job_fail("WRONG RESULT from choir_sum_exact: %a in place of %a", sum, right);
    return turn;
}

static struct turn time_plain_sum(void *subject, int round, int burst)
{
    (void)round;
    (void)burst;
    struct summands *summands = refilled(subject);
    double sum = 0;
    double start = job_synchronise(&program);
    for (size_t i = 0; i < summands->count; i++)
        sum += summands->values[i];
    job_sum(&sum, 1);
    return (struct turn){.seconds = job_clock() - start};
}

static void measure_sum(struct row *row, double seconds)
{
    struct summands *summands = job_allocate(1, sizeof *summands);
    pattern_make(&summands->pattern, TYPE_DOUBLE, true, 0);
    summands->first = (size_t)SUMMED_VALUES * (size_t)job.rank / (size_t)job.ranks;
    summands->count =
        (size_t)SUMMED_VALUES * (size_t)(job.rank + 1) / (size_t)job.ranks - summands->first;
    summands->values = job_allocate(summands->count, sizeof *summands->values);
    row->bytes = summands->count * sizeof *summands->values;
    const struct contender roles[ROLES] = {
        [ROLE_CHOIR] = {time_exact_sum, summands, 1}, [ROLE_PLAIN] = {time_plain_sum, summands, 1}};
    row_measure(row, roles, seconds, 1);
    free(summands->values);
    free(summands);
}

/* Ranks 0 and 1 send a number back and forth, and each adds 1 to it. The time is that of one
 * way. */
static struct turn time_pingpong(void *subject, int round, int burst)
{
    const struct host *side = subject;
    int peer = 1 - job.rank;
    int64_t number = round;
    double start = job_synchronise(side);
    for (int i = 0; job.rank < 2 && i < 2 * burst; i++) {
        MPI_Request request;
        if (i % 2 == job.rank) {
            number++;
            side->Isend(&number, sizeof number, host.byte, peer, 0, host.world, &request);
        } else {
            side->Irecv(&number, sizeof number, host.byte, peer, 0, host.world, &request);
        }
        side->Wait(&request, MPI_STATUS_IGNORE);
    }
    struct turn turn = {.seconds = job.rank < 2 ? (job_clock() - start) / (2 * burst) : 0};
    if (job.rank < 2 && number != round + 2 * burst)
        job_fail("WRONG RESULT from a ping-pong");
    return turn;
}

static struct turn time_dup(void *subject, int round, int burst)
{
    const struct host *side = subject;
    MPI_Datatype type = MPI_INT;
    MPI_Op op = MPI_SUM;
    int wrong = 0;
    double start = job_synchronise(side);
    for (int i = 0; i < burst; i++) {
        MPI_Comm comm;
        int value = (round + i) % 100;
        int sum = -1;
        side->Comm_dup(host.world, &comm);
        side->Allreduce(&value, &sum, 1, type, op, comm);
        side->Comm_free(&comm);
        wrong += sum != value * job.ranks;
    }
    struct turn turn = {.seconds = (job_clock() - start) / burst};
    if (wrong)
        job_fail("WRONG RESULT from %s allreduce on a new communicator",
                 side == &host ? "the host's" : "choir's");
    return turn;
}

static void time_both_sides(struct row *row, struct turn (*take_turn)(void *, int, int), int burst,
                            double seconds)
{
    burst = SIMULATED ? 1 : burst;
    const struct contender roles[ROLES] = {
        [ROLE_CHOIR] = {take_turn, &program, burst}, [ROLE_HOST] = {take_turn, &host, burst}};
    row_measure(row, roles, seconds, 1);
}

/* Times an allreduce that choir is forced to hand to the host, against the same call made on the
 * host directly. */
static void measure_handover(struct row *row, double seconds)
{
    struct work work;
    work_init(&work, ALLREDUCE, row->bytes, TYPE_DOUBLE, (struct work_style){0});
    work_allocate(&work);
    choice_force(host.world, ALLREDUCE, "host");
    struct measurement *ours =
        measurement_open(&(struct measurement_setup){.side = &program, .comm = host.world}, &work);
    struct measurement *theirs = measurement_open(
        &(struct measurement_setup){.side = &host, .comm = host.world, .second_buffers = true},
        &work);
    row->choice = measurement_explain(&ours->setup, &work);
    const struct contender roles[ROLES] = {
        [ROLE_CHOIR] = measurement_contender(ours), [ROLE_HOST] = measurement_contender(theirs)};
    row_measure(row, roles, seconds, 1);
    if (measurement_went_wrong(ours) || measurement_went_wrong(theirs))
        job_fail("the host cannot sum doubles");
    measurement_close(ours);
    measurement_close(theirs);
    choice_force(host.world, ALLREDUCE, NULL);
    work_free(&work);
}

bool extra_measure(enum extra extra, double seconds, struct row *row)
{
    *row = (struct row){.call = extra_name(extra), .series = {"auto"}, .extra = true, .bytes = 8};
    if (extra == EXTRA_SUM_EXACT) {
        measure_sum(row, seconds);
    } else if (extra == EXTRA_HANDOVER) {
        measure_handover(row, seconds);
    } else if (extra == EXTRA_DUP) {
        row->bytes = sizeof(int);
        time_both_sides(row, time_dup, DUP_BURST, seconds);
    } else if (job.ranks > 1) {
        time_both_sides(row, time_pingpong, LONGEST_BURST, seconds);
    }
    return row->rounds > 0;
}
