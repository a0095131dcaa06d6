/* Tests short calls in a job that may pass GPU memory. The option buffers= says where some of the
 * buffers are; see harness/side.c. */
#include "harness/trial.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Draws a call that choir takes even in a GPU job. The host may not manage those that are left to
 * it: Open MPI's nonblocking reductions would compute on device memory. */
static struct call_spec short_call(uint64_t seed)
{
    for (;; seed += 1000003) {
        struct call_spec spec = call_spec_at_random(MPI_COMM_WORLD, seed, 240 / world_size);
        if (!collective_hides_sizes(spec.collective))
            return spec;
    }
}

static void one_at_a_time(void)
{
    for (long call = 0; call < option("calls", 1500); call++) {
        struct call_spec spec = short_call((uint64_t)call);
        trial_run(&spec);
    }
}

/* These calls complete inside other calls, after the program has freed their datatypes. */
static void in_flight(void)
{
    for (uint64_t round = 0; round < 30; round++) {
        struct trial trials[8];
        for (size_t i = 0; i < LENGTH(trials); i++) {
            struct call_spec spec = short_call(mix(round, i));
            spec.form = spec.form == BLOCKING ? NONBLOCKING : spec.form;
            trial_begin(&trials[i], &spec);
            trial_free_handles(&trials[i]);
        }
        int token = 0;
        MPI_Sendrecv_replace(&token, 1, MPI_INT, (world_rank + 1) % world_size, 0, MPI_ANY_SOURCE,
                             0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (size_t i = LENGTH(trials); i-- > 0;)
            trial_end(&trials[i]);
    }
}

/* Makes six calls of the longest size that choir takes in a GPU job, which use one plan for buffers
 * of either kind. Then it makes two that are one value longer. */
static void either_side_of_the_limit(void)
{
    for (uint64_t call = 0; call < 8; call++)
        trial_run(&(struct call_spec){MPI_COMM_WORLD, ALLREDUCE, BLOCKING, WORDS,
                                      call < 6 ? 1024 : 1025, .seed = call});
}

/* Needs CHOIR_REPRODUCIBLE=1. Only choir can honour that, so it must take these calls although they
 * are long. */
static void long_exact_sums(void)
{
    for (uint64_t call = 0; call < 6; call++)
        trial_run(&(struct call_spec){MPI_COMM_WORLD, ALLREDUCE, call % FORMS, DOUBLES, 100000,
                                      .in_place = call % 2, .seed = call});
}

/* The root's own block has room to spare, which hosts tolerate. */
static void spare_room_stays(void)
{
    int *blocks = allocate((size_t)world_size, sizeof *blocks);
    int *own =
        mmap(NULL, 2 * sizeof *own, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    blocks[0] = 5;
    own[1] = 7;
    made(SCATTER, BLOCKING);
    MPI_Scatter(blocks, 1, MPI_INT, own, world_rank ? 1 : 2, MPI_INT, 0, MPI_COMM_WORLD);
    expect_equal(own[0], world_rank ? 0 : 5);
    expect_equal(own[1], 7);
    free(blocks);
}

HARNESS_MAIN(CASE(spare_room_stays), CASE(long_exact_sums), CASE(one_at_a_time), CASE(in_flight),
             CASE(either_side_of_the_limit))
