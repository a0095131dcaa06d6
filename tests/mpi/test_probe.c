/* Tests calls whose algorithm depends on what start-up has found: the network's figures, and a
 * library that sums in the network. */
#include "harness/trial.h"

static void short_sums(void)
{
    for (int call = 0; call < option("calls", 3); call++)
        trial_run(&(struct call_spec){MPI_COMM_WORLD, ALLREDUCE, .values = WORDS, .amount = 24});
}

static void sums_of_many_sizes(void)
{
    for (ptrdiff_t amount = 1; amount <= 1 << 20; amount *= 4)
        trial_run(&(struct call_spec){MPI_COMM_WORLD, ALLREDUCE, .amount = amount});
}

static void sum_doubles(int count, MPI_Op op)
{
    double values[257];
    for (int i = 0; i < count; i++)
        values[i] = i + world_rank;
    made(ALLREDUCE, BLOCKING);
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, op, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++)
        expect_equal((int)values[i], op == MPI_MAX ? i + world_size - 1
                                                   : world_size * (2 * i + world_size - 1) / 2);
}

/* Only the first two suit hardware in the network. */
static void sums_and_others(void)
{
    sum_doubles(1, MPI_SUM);
    sum_doubles(256, MPI_SUM);
    sum_doubles(257, MPI_SUM);
    sum_doubles(1, MPI_MAX);
}

/* Rank 0's duplication cannot end before the sums have. */
static void sums_beside_a_duplication(void)
{
    MPI_Comm parent, copy;
    MPI_Request request;
    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
    if (world_rank)
        sums_and_others();
    MPI_Comm_idup(parent, &copy, &request);
    if (!world_rank)
        sums_and_others();
    MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    MPI_Comm_free(&copy);
    MPI_Comm_free(&parent);
}

HARNESS_MAIN(CASE(short_sums), CASE(sums_of_many_sizes), CASE(sums_and_others),
             CASE(sums_beside_a_duplication))
