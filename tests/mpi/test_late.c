/* Tests ranks that are so late that the others send them queries. Neither the queries nor the
 * replies may hold a rank up. */
#include "harness/harness.h"

#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static bool hurries;
static atomic_long skipped_seconds;

/* While it `hurries`, the clock by which choir watches a wait gains a minute at each reading. */
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *time)
{
    int error = (int)syscall(SYS_clock_gettime, clock, time);
    if (!error && clock == CLOCK_MONOTONIC_COARSE)
        time->tv_sec += atomic_fetch_add(&skipped_seconds, hurries ? 60 : 0);
    return error;
}

static void broadcast_late(long microseconds)
{
    int value = world_rank ? 0 : 7;
    if (world_rank == 0)
        sleep_microseconds(microseconds);
    made(BCAST, BLOCKING);
    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    expect_equal(value, 7);
}

/* The last rank has sent the late root a query. It then stays out of MPI until the first two ranks
 * have made more calls, which must not wait for it. */
static void nobody_waits_for_one_who_asked(void)
{
    MPI_Comm pair;
    MPI_Win window;
    MPI_Aint bytes;
    atomic_int *finished;
    int unit;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank < 2, 0, &pair);
    MPI_Win_allocate_shared(sizeof *finished, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &finished, &window);
    *finished = 0;
    MPI_Win_shared_query(window, 0, &bytes, &unit, &finished);
    check_world();
    broadcast_late(1600000);
    for (int call = 0; world_rank < 2 && call < 20; call++) {
        sleep_microseconds(world_rank ? 5000 : 0);
        expect_equal(sum_of_ranks(pair), 1);
    }
    describe("waiting outside MPI");
    for (*finished += world_rank < 2; *finished < 2;)
        sleep_microseconds(1000);
    MPI_Win_free(&window);
    MPI_Comm_free(&pair);
}

/* By the other ranks' clocks the root is days late, so each sends a new query as soon as it has its
 * reply. The root replies inside MPI calls of its own, which must still return. */
static void askers_do_not_hold_a_rank(void)
{
    hurries = world_rank > 0;
    describe("answering");
    for (double start = MPI_Wtime(); world_rank == 0 && MPI_Wtime() < start + 1;) {
        int found;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    }
    made(BARRIER, BLOCKING);
    expect_equal(MPI_Barrier(MPI_COMM_WORLD), MPI_SUCCESS);
    hurries = false;
    check_world();
}

HARNESS_MAIN(CASE(nobody_waits_for_one_who_asked), CASE(askers_do_not_hold_a_rank))
