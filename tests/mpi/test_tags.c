/* Tests more communicators and persistent calls than a host with few tags has tag ranges for. The
 * host may get the calls of those that find none left, so they are collectives that every host gets
 * right. Scans are made only where there must be tags to spare, so that the report can tell those
 * calls from the rest.
 *
 * Options: live=N */
#include "harness/trial.h"

#include <stdlib.h>

enum {
    EARLY = 16 /* So many contexts must get tags on any host. */
};

static struct call_spec spec_of(int number, MPI_Comm comm, enum form form)
{
    static const enum collective usual[] = {ALLREDUCE, BCAST, REDUCE, BARRIER};
    return (struct call_spec){.comm = comm,
                              .collective =
                                  number < EARLY ? SCAN : usual[number % (int)LENGTH(usual)],
                              .form = form,
                              .amount = number % 50 == 0 ? 20000 : 3,
                              .root = number % world_size,
                              .seed = (uint64_t)number};
}

/* All calls are in flight at once, and odd ranks start them backwards, so two that shared a tag
 * would get each other's data. */
static void run_together(struct trial *trials, int count)
{
    for (int i = 0; i < count; i++)
        expect_equal(trial_start(&trials[world_rank % 2 ? count - 1 - i : i]), MPI_SUCCESS);
    for (int i = 0; i < count; i++)
        trial_finish(&trials[i]);
}

static void expect_tags_to_have_come_back(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (enum form form = 0; form < FORMS; form++) {
        struct call_spec spec = spec_of(0, comm, form);
        trial_run(&spec);
    }
    MPI_Comm_free(&comm);
}

static void live_communicators(void)
{
    int count = (int)option("live", 600);
    MPI_Comm *comms = allocate((size_t)count, sizeof *comms);
    struct trial *trials = allocate((size_t)count, sizeof *trials);
    for (int i = 0; i < count; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; i < count; i++) {
        struct call_spec spec = spec_of(i, comms[i], BLOCKING);
        trial_run(&spec);
        spec.form = NONBLOCKING;
        expect_equal(trial_create(&trials[i], &spec), MPI_SUCCESS);
    }
    run_together(trials, count);
    for (int i = 0; i < count; i++) {
        trial_destroy(&trials[i]);
        MPI_Comm_free(&comms[i]);
    }
    free(trials);
    free(comms);
    expect_tags_to_have_come_back();
}

static void live_persistent_calls(void)
{
    int count = (int)option("live", 600);
    struct trial *trials = allocate((size_t)count, sizeof *trials);
    for (int i = 0; i < count; i++) {
        struct call_spec spec = spec_of(i, MPI_COMM_WORLD, PERSISTENT);
        expect_equal(trial_create(&trials[i], &spec), MPI_SUCCESS);
    }
    run_together(trials, count);
    run_together(trials, count);
    for (int i = 0; i < count; i++)
        trial_destroy(&trials[i]);
    free(trials);
    expect_tags_to_have_come_back();
}

/* The ranks of a communicator may first use it in any order with others, while each holds tags that
 * the others do not. */
static void first_used_in_any_order(void)
{
    MPI_Comm comms[EARLY], own[3] = {MPI_COMM_NULL, MPI_COMM_NULL, MPI_COMM_NULL};
    struct trial trials[EARLY];
    for (int i = 0; i < (int)LENGTH(own); i++) {
        MPI_Comm_split(MPI_COMM_WORLD, world_rank == i ? MPI_UNDEFINED : 0, 0, &own[i]);
        if (own[i] != MPI_COMM_NULL)
            trial_run(&(struct call_spec){.comm = own[i], .collective = SCAN, .amount = 3});
    }
    for (int i = 0; i < EARLY; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        struct call_spec spec = spec_of(i, comms[i], NONBLOCKING);
        expect_equal(trial_create(&trials[i], &spec), MPI_SUCCESS);
    }
    run_together(trials, EARLY);
    for (int i = 0; i < EARLY; i++) {
        trial_destroy(&trials[i]);
        MPI_Comm_free(&comms[i]);
    }
    for (size_t i = 0; i < LENGTH(own); i++)
        if (own[i] != MPI_COMM_NULL)
            MPI_Comm_free(&own[i]);
}

HARNESS_MAIN(CASE(live_communicators), CASE(live_persistent_calls), CASE(first_used_in_any_order))
