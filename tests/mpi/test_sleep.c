/* Tests that a rank sleeps in a long wait. These cases count sleeps; `choir bench habits` measures
 * the times. */
#include "harness/trial.h"

#include <stdlib.h>
#include <sys/resource.h>

enum {
    LATE_MICROSECONDS = 100000
};

static long sleeps(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* Whether rank 1 sleeps again and again while rank 0 is late. */
static bool has_slept(const struct call_spec *spec)
{
    struct trial trial;
    trial_create(&trial, spec);
    check_world();
    if (world_rank == 0)
        sleep_microseconds(LATE_MICROSECONDS);
    long before = sleeps();
    trial_start(&trial);
    trial_end(&trial);
    int count = (int)(sleeps() - before);
    MPI_Bcast(&count, 1, MPI_INT, 1, MPI_COMM_WORLD);
    return count >= 10;
}

/* The last call waits for the late rank to read, and the others for it to post. */
static void long_waits_sleep(void)
{
    static const struct {
        enum collective collective;
        enum form form;
        int amount;
    } calls[] = {{BARRIER, BLOCKING, 0},
                 {ALLREDUCE, NONBLOCKING, 1},
                 {ALLGATHER, PERSISTENT, 20000},
                 {BCAST, BLOCKING, 1 << 20}};
    for (size_t i = 0; i < LENGTH(calls); i++) {
        const struct call_spec spec = {.comm = MPI_COMM_WORLD,
                                       calls[i].collective,
                                       calls[i].form,
                                       WORDS,
                                       calls[i].amount,
                                       .root = 1};
        bool slept = has_slept(&spec);
        /* A noisy machine can pass for traffic for a while. */
        for (int tries = 0; !slept && option("sleeps", 1) && tries < 20; tries++)
            slept = has_slept(&spec);
        expect_equal(slept, option("sleeps", 1));
    }
}

/* A rank that stayed asleep would take about one message for each sleep. */
static void steady_traffic_keeps_a_rank_awake(void)
{
    enum {
        MESSAGES = 5000
    };
    int *values = allocate(MESSAGES, sizeof *values);
    MPI_Request *requests = allocate(MESSAGES, sizeof(MPI_Request));
    for (int i = 0; world_rank == 1 && i < MESSAGES; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, 0, 1, MPI_COMM_WORLD, &requests[i]);
    check_world();
    if (world_rank == 0)
        sleep_microseconds(LATE_MICROSECONDS / 5);
    for (int i = 0; world_rank == 0 && i < MESSAGES; i++)
        MPI_Ssend(&i, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
    long before = sleeps();
    check_world();
    if (world_rank == 1) {
        expect(sleeps() - before < MESSAGES / 10, "it slept %ld times", sleeps() - before);
        MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
        expect_equal(values[MESSAGES - 1], MESSAGES - 1);
    }
    free(requests);
    free(values);
}

/* A message of the host's rings no doorbell, so a rank that waits for one must not sleep. */
static void a_wait_for_the_hosts_request_spins(void)
{
    MPI_Request barrier, message;
    if (world_rank == 0) {
        sleep_microseconds(LATE_MICROSECONDS);
        tell(1);
    }
    MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    made(BARRIER, NONBLOCKING);
    if (world_rank == 1) {
        long before = sleeps();
        MPI_Irecv(NULL, 0, MPI_BYTE, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &message);
        MPI_Wait(&message, MPI_STATUS_IGNORE);
        expect(sleeps() - before < 10, "it slept %ld times", sleeps() - before);
    }
    MPI_Wait(&barrier, MPI_STATUS_IGNORE);
}

HARNESS_MAIN(CASE(long_waits_sleep), CASE(steady_traffic_keeps_a_rank_awake),
             CASE(a_wait_for_the_hosts_request_spins))
