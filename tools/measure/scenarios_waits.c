/* Scenarios in which rank 0 is busy or late. A turn's time is that of the other ranks. */
#include "base/arithmetic.h"
#include "measure/scenarios.h"
#include "os/clock.h"

#include <unistd.h>

static const double busy_seconds = 20e-3, late_seconds = 1, briefly_late_seconds = 50e-3;

static struct turn turn_without_rank_0(double seconds)
{
    return (struct turn){.seconds = job.rank ? seconds : 0};
}

/* Times an iallreduce from start to result, while rank 0 computes before it waits. */
static struct turn time_busy_peer(void *subject, int round, int burst)
{
    enum {
        COUNT = MIB / sizeof(int64_t)
    };
    (void)burst;
    const struct host *side = subject;
    MPI_Request request;
    int64_t *input = scenario_buffer(side, 2 * MIB), *output = input + COUNT;
    for (int i = 0; i < COUNT; i++)
        input[i] = round + i;
    double start = job_synchronise(side);
    side->Iallreduce(input, output, COUNT, MPI_INT64_T, MPI_SUM, host.world, &request);
    while (job.rank == 0 && job_clock() < start + busy_seconds)
        continue;
    side->Wait(&request, MPI_STATUS_IGNORE);
    double seconds = job_clock() - start;
    for (int i = 0; i < COUNT; i++)
        scenario_check(side, output[i] == job.ranks * input[i]);
    return turn_without_rank_0(seconds);
}

/* Rank 0 sleeps for `seconds` and then broadcasts the time on its clock, which all ranks return. */
static double arrival_of_late_root(const struct host *side, double seconds)
{
    job_synchronise(side);
    if (job.rank == 0)
        usleep((useconds_t)(1e6 * seconds));
    double arrival = job.rank ? 0 : clock_seconds();
    side->Bcast(&arrival, sizeof arrival, host.byte, 0, host.world);
    scenario_check(side, arrival > 0);
    return arrival;
}

/* Measures the processor time that a rank uses while it waits for a late root. */
static struct turn time_on_processor(void *side, int round, int burst)
{
    (void)round, (void)burst;
    double before = clock_of(CLOCK_PROCESS_CPUTIME_ID);
    arrival_of_late_root(side, late_seconds);
    return turn_without_rank_0(clock_of(CLOCK_PROCESS_CPUTIME_ID) - before);
}

/* Times from the late root's arrival until a rank leaves the bcast. It compares the clocks of two
 * ranks, so habit_measure() leaves it out unless all are on one machine. */
static struct turn time_after_arrival(void *side, int round, int burst)
{
    (void)round, (void)burst;
    double arrival = arrival_of_late_root(side, briefly_late_seconds);
    return turn_without_rank_0(clock_seconds() - arrival);
}

const struct scenario a_sum_beside_a_busy_rank = {time_busy_peer, "iallreduce", 1, false};
const struct scenario the_processor_time_of_a_wait = {time_on_processor, "bcast", 1, false};
const struct scenario the_end_of_a_long_wait = {time_after_arrival, "bcast", 1, false};
