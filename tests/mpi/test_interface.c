/* Tests the functions of choir.h, on three ranks or more. test_exact.c tests the sums of 16-bit
 * floats. */
#include "harness/harness.h"
#include "values/rounded.h"

#include <choir.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef MPI_ABI_VERSION
#define MPI_Comm_c2f MPI_Comm_toint
#endif

static void version(void)
{
    char text[32];
    snprintf(text, sizeof text, "%d.%d.%d", CHOIR_VERSION_MAJOR, CHOIR_VERSION_MINOR,
             CHOIR_VERSION_PATCH);
    expect(!strcmp(choir_version(), text) && !strcmp(CHOIR_VERSION, text), "%s", choir_version());
}

static struct choir_choice expect_choice(MPI_Comm comm, const char *call, size_t count,
                                         MPI_Datatype type, const char *algorithm,
                                         const char *reason)
{
    struct choir_choice choice;
    describe("explaining %s", call);
    expect_equal(choir_explain(comm, call, count, type, MPI_SUM, &choice), MPI_SUCCESS);
    expect(!strcmp(choice.algorithm, algorithm) && !strcmp(choice.reason, reason),
           "%s (%s), not %s (%s)", choice.algorithm, choice.reason, algorithm, reason);
    return choice;
}

static void explain(void)
{
    expect_choice(MPI_COMM_WORLD, "allreduce", 100, MPI_DOUBLE, "shm", "one node");
    expect_choice(MPI_COMM_WORLD, "MPI_Bcast", 100, MPI_INT, "shm", "one node");
    expect_choice(MPI_COMM_WORLD, "barrier", 0, MPI_DATATYPE_NULL, "shm", "one node");
    expect_choice(MPI_COMM_WORLD, "allreduce", 0, MPI_DOUBLE, "local", "no bytes");
    expect_choice(MPI_COMM_SELF, "allreduce", 1, MPI_DOUBLE, "local", "one rank");
    expect_choice(MPI_COMM_WORLD, "reduce", 1, MPI_DOUBLE_INT, "host",
                  "operation does not fit the type");
    expect_choice(MPI_COMM_WORLD, "allreduce", 9, CHOIR_BFLOAT16, "shm", "16-bit sum");
}

static void bcast_once(MPI_Comm comm)
{
    int value = world_rank == 1 ? 42 : 0;
    MPI_Bcast(&value, 1, MPI_INT, 1, comm);
    made(BCAST, BLOCKING);
    expect_equal(value, 42);
}

/* The report must show two forced calls a rank of bcast's `chain`. */
static void set_algorithm(void)
{
    MPI_Comm comm, child;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    bcast_once(comm);
    expect_equal(choir_comm_set_algorithm(comm, "bcast=chain:segment=4K,allreduce=tree:radix=3"),
                 MPI_SUCCESS);
    expect_equal((long long)expect_choice(comm, "bcast", 1, MPI_INT, "chain", "forced").segment,
                 4096);
    expect_equal(expect_choice(comm, "allreduce", 1, MPI_INT, "tree", "forced").radix, 3);
    expect_choice(comm, "allgather", 1, MPI_INT, "shm", "one node");
    bcast_once(comm);
    bcast_once(MPI_COMM_WORLD);

    MPI_Comm_dup(comm, &child);
    bcast_once(child);
    MPI_Comm_free(&child);

    expect_equal(choir_comm_set_algorithm(comm, "bcast=no_such_thing"), MPI_ERR_ARG);
    bcast_once(comm);
    expect_equal(choir_comm_set_algorithm(comm, NULL), MPI_SUCCESS);
    bcast_once(comm);
    MPI_Comm_free(&comm);
}

static double cancelling_sum(MPI_Comm comm)
{
    double term = world_rank == 0 ? 1e16 : world_rank == 1 ? 1 : world_rank == 2 ? -1e16 : 0, sum;
    MPI_Allreduce(&term, &sum, 1, MPI_DOUBLE, MPI_SUM, comm);
    made(ALLREDUCE, BLOCKING);
    return sum;
}

static void set_reproducible(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    expect(cancelling_sum(comm) == 0, "the plain sum should lose the 1");
    expect_equal(choir_comm_set_reproducible(comm, 1), MPI_SUCCESS);
    expect_choice(comm, "allreduce", 1, MPI_DOUBLE, "shm", "exact sum");
    expect_choice(comm, "allreduce", 1, MPI_INT, "shm", "one node");
    expect(cancelling_sum(comm) == 1, "the sum is not exact");
    expect(cancelling_sum(MPI_COMM_WORLD) == 0, "the setting spread to another communicator");
    expect_equal(choir_comm_set_algorithm(comm, "allreduce=host"), MPI_SUCCESS);
    expect(cancelling_sum(comm) == 1, "a forced algorithm went before the exact sum");
    expect_equal(choir_comm_set_algorithm(comm, ""), MPI_SUCCESS);
    expect_equal(choir_comm_set_reproducible(comm, 0), MPI_SUCCESS);
    expect(cancelling_sum(comm) == 0, "exact sums stayed on");
    MPI_Comm_free(&comm);
}

static void check_split(MPI_Comm comm, const double *terms, size_t count, double right,
                        uint64_t seed)
{
    int rank, ranks;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    size_t first = 0, own_count = 0;
    for (int i = 0; i <= rank; i++) {
        first += own_count;
        own_count = i == ranks - 1 ? count - first : random_next(&seed) % (count - first + 1);
    }
    double sums[2];
    expect_equal(choir_sum_exact(own_count ? terms + first : NULL, own_count, &sums[0], comm),
                 MPI_SUCCESS);
    expect_equal(choir_sum_exact_f(terms + first, own_count, &sums[1], MPI_Comm_c2f(comm)),
                 MPI_SUCCESS);
    expect(same_elements(sums, (double[]){right, right}, 2, sizeof right, "%d ranks", ranks),
           "wrong sum");
}

static void sum_exact(void)
{
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2, 0, &half);
    uint64_t seed = 5;
    for (enum hardship hardship = 0; hardship < HARDSHIPS; hardship++)
        for (size_t count = 0; count < 20000; count = 25 * count + 1) {
            double *terms = allocate(count + 1, sizeof *terms), right;
            terms_make(hardship, ELEMENT_DOUBLE, terms, count, &seed);
            rounded_sums(ELEMENT_DOUBLE, &right, terms, count, 1);
            check_split(MPI_COMM_WORLD, terms, count, right, seed);
            check_split(half, terms, count, right, seed);
            check_split(MPI_COMM_SELF, terms, count, right, seed);
            free(terms);
        }
    MPI_Comm_free(&half);
}

static void short_float_types(void)
{
    MPI_Datatype types[] = {CHOIR_FLOAT16, CHOIR_BFLOAT16};
    expect(types[0] != types[1] && types[0] == CHOIR_FLOAT16, "each should have its one handle");
    for (size_t i = 0; i < LENGTH(types); i++) {
        uint16_t values[] = {(uint16_t)world_rank, 0x3c00}, got[3] = {0};
        MPI_Sendrecv(values, 2, types[i], (world_rank + 1) % world_size, 0, got, 2, types[i],
                     MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        expect(got[0] == (world_rank + world_size - 1) % world_size && got[1] == 0x3c00 && !got[2],
               "the type does not move two bytes");
    }
}

/* The default error handler is in force, so calling it would end the job. */
static void bad_arguments(void)
{
    struct choir_choice choice;
    double one = 1, sum = 7;
    MPI_Comm world = MPI_COMM_WORLD;
    expect_equal(choir_comm_set_algorithm(MPI_COMM_NULL, ""), MPI_ERR_COMM);
    expect_equal(choir_comm_set_reproducible(MPI_COMM_NULL, 1), MPI_ERR_COMM);
    expect_equal(choir_explain(MPI_COMM_NULL, "bcast", 1, MPI_INT, MPI_SUM, &choice), MPI_ERR_COMM);
    expect_equal(choir_explain(world, "send", 1, MPI_INT, MPI_SUM, &choice), MPI_ERR_ARG);
    expect_equal(choir_explain(world, NULL, 1, MPI_INT, MPI_SUM, &choice), MPI_ERR_ARG);
    expect_equal(choir_explain(world, "bcast", 1, MPI_INT, MPI_SUM, NULL), MPI_ERR_ARG);
    expect_equal(choir_sum_exact(&one, 1, &sum, MPI_COMM_NULL), MPI_ERR_COMM);
    expect_equal(choir_sum_exact_f(&one, 1, &sum, MPI_Comm_c2f(MPI_COMM_NULL)), MPI_ERR_COMM);
    expect_equal(choir_sum_exact(world_rank ? &one : NULL, 1, &sum, world), MPI_ERR_BUFFER);
    expect_equal(choir_sum_exact(&one, 1, world_rank ? &sum : NULL, world), MPI_ERR_BUFFER);
    expect(sum == 7, "a refused call wrote a sum");
}

HARNESS_MAIN(CASE(version), CASE(explain), CASE(set_algorithm), CASE(set_reproducible),
             CASE(sum_exact), CASE(short_float_types), CASE(bad_arguments))
