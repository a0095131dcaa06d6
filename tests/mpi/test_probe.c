/* Calls whose algorithm rests on what start-up has measured. */
#include "harness/trial.h"

static void short_sums(void)
{
    for (int call = 0; call < option("calls", 3); call++)
        trial_run(&(struct plan){MPI_COMM_WORLD, ALLREDUCE, .values = WORDS, .amount = 24});
}

static void sums_of_many_sizes(void)
{
    for (ptrdiff_t amount = 1; amount <= 1 << 20; amount *= 4)
        trial_run(&(struct plan){MPI_COMM_WORLD, ALLREDUCE, .amount = amount});
}

HARNESS_MAIN(CASE(short_sums), CASE(sums_of_many_sizes))
