/* Tests that a long call needs at most twice as many calls of MPI_Test with choir as with the host.
 * A program that computes tests its requests only now and then, so that number decides how long a
 * call takes. Here two ranks take turns, with one test in each, and wait for their turn outside
 * MPI. So the tests are counted and nothing is timed.
 *
 * Options: bytes=N */
#include "harness/harness.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CALLS = 9,
    MOST_TESTS = 10000
};

/* Both ranks see this, so they must really share a machine. */
struct table {
    atomic_int turn, finished;
};

struct library {
    __typeof__(MPI_Iallreduce) *iallreduce;
    __typeof__(MPI_Test) *test;
};

static struct table *table;

static void await_turn(void)
{
    while (table->turn != world_rank)
        sleep_microseconds(20);
}

static void end_turn(void)
{
    table->turn = 1 - world_rank;
}

/* Returns the tests of the rank that needed more. A rank whose call is complete still lets the host
 * make progress in its turn, as the other may be waiting for an acknowledgement. */
static int tests_of_one_call(const struct library *library, const double *in, double *out,
                             int count)
{
    MPI_Request request;
    int tests = 0, done = false, found;
    await_turn();
    int all_finished = table->finished + 2;
    library->iallreduce(in, out, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
    end_turn();
    for (await_turn(); table->finished < all_finished; await_turn()) {
        if (done) {
            MPI_Iprobe(1 - world_rank, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        } else {
            expect_equal(library->test(&request, &done, MPI_STATUS_IGNORE), MPI_SUCCESS);
            expect(++tests < MOST_TESTS, "tests do not advance the call");
            table->finished += done != 0;
        }
        end_turn();
    }
    end_turn();
    UNSEEN(PMPI_Allreduce)(MPI_IN_PLACE, &tests, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (world_rank == 0)
        table->turn = 0;
    UNSEEN(PMPI_Barrier)(MPI_COMM_WORLD);
    return tests;
}

static int compare_ints(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static int median_tests(const struct library *library)
{
    int count = (int)(option("bytes", 1 << 20) / (long)sizeof(double)), tests[CALLS];
    double *in = allocate((size_t)count, sizeof *in), *out = allocate((size_t)count, sizeof *out);
    for (int call = 0; call < CALLS; call++) {
        for (int i = 0; i < count; i++)
            in[i] = i + call + world_rank;
        tests[call] = tests_of_one_call(library, in, out, count);
        for (int i = 0; i < count; i++)
            expect(out[i] == 2 * (i + call) + 1, "element %d is %g", i, out[i]);
    }
    free(in);
    free(out);
    qsort(tests, CALLS, sizeof *tests, compare_ints);
    return tests[CALLS / 2];
}

static void long_allreduce(void)
{
    MPI_Win window;
    MPI_Aint bytes;
    int unit;
    expect_equal(world_size, 2);
    MPI_Win_allocate_shared(sizeof *table, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &table, &window);
    table->turn = table->finished = 0;
    MPI_Win_shared_query(window, 0, &bytes, &unit, &table);
    UNSEEN(PMPI_Barrier)(MPI_COMM_WORLD);

    int hosts = median_tests(&(struct library){UNSEEN(PMPI_Iallreduce), UNSEEN(PMPI_Test)});
    int ours = median_tests(&(struct library){MPI_Iallreduce, MPI_Test});
    for (int call = 0; call < CALLS; call++)
        made(ALLREDUCE, NONBLOCKING);
    if (world_rank == 0)
        printf("choir needs %d tests, and the host %d\n", ours, hosts);
    fflush(stdout);
    MPI_Win_free(&window);
    expect(ours <= 2 * hosts, "choir needs more than twice as many tests as the host");
}

HARNESS_MAIN(CASE(long_allreduce))
