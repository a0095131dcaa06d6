/* Tests jobs that run long, are killed, run out of resources or hold a GPU's memory. It also has
 * small cases that the check-* scripts need. */
#include "harness/trial.h"

#include <dlfcn.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

struct footprint {
    long heap, resident; /* in KiB */
};

static struct footprint footprint(void)
{
    struct mallinfo2 heap = mallinfo2();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (struct footprint){(long)(heap.uordblks + heap.hblkhd) / 1024, usage.ru_maxrss};
}

static struct footprint growth_since(struct footprint before)
{
    struct footprint now = footprint();
    return (struct footprint){now.heap - before.heap, now.resident - before.resident};
}

static void expect_growth_below(struct footprint growth, long allowed, const char *when)
{
    expect(growth.heap < allowed && growth.resident < 8 * allowed,
           "%s, the heap grew by %ld KiB and RSS by %ld", when, growth.heap, growth.resident);
}

static void run_fifth(void (*step)(long), long steps, long fifth)
{
    for (long i = fifth * steps / 5; i < (fifth + 1) * steps / 5; i++)
        step(i);
}

/* The first fifth of the steps fills the pools and caches. A host's pools may still grow at any
 * time, but a steady leak shows in each of the other four: one of 16 bytes a step, malloc's least,
 * in 100,000 steps. A leak that grows in rare jumps shows only in their total, whose bound leaves
 * the host twice the 1 MiB that it has been seen to take. */
static void expect_flat(void (*step)(long), long steps)
{
    double start = MPI_Wtime();
    run_fifth(step, steps, 0);
    struct footprint settled = footprint(), least = {LONG_MAX, LONG_MAX};
    for (long fifth = 1; fifth < 5; fifth++) {
        struct footprint before = footprint();
        run_fifth(step, steps, fifth);
        struct footprint growth = growth_since(before);
        least.heap = MIN(least.heap, growth.heap);
        least.resident = MIN(least.resident, growth.resident);
    }
    struct footprint total = growth_since(settled);
    if (world_rank == 0)
        printf("%ld steps of %.2f us: the heap grew by %ld KiB and RSS by %ld\n", steps,
               (MPI_Wtime() - start) * 1e6 / (double)steps, total.heap, total.resident);
    /* A report's sample of arrival times takes a while to reach its bound. */
    long for_report = getenv("CHOIR_REPORT") ? 4096 : 0;
    expect_growth_below(least, 256 + for_report / 4, "in every fifth");
    expect_growth_below(total, 2048 + for_report, "in all");
}

static void duplicate_once(long step)
{
    (void)step;
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    expect_equal(sum_of_ranks(comm), world_size * (world_size - 1) / 2);
    MPI_Comm_free(&comm);
}

static void short_lived_communicators(void)
{
    expect_flat(duplicate_once, 100000);
}

static void call_once(long step)
{
    struct call_spec spec =
        call_spec_at_random(MPI_COMM_WORLD, (uint64_t)step, step % 256 ? 16 : 20000);
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40200000
    /* At half of all heap addresses, MPICH 4.0 over UCX leaks 64 bytes for each type with gaps.
     * So does MVAPICH 4.1, which gives its version as MPICH 4.1. */
    spec.send_layout = spec.receive_layout = LAYOUT_PLAIN;
#endif
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION == 5
    /* Open MPI 5.0 leaks the schedule of each of its own persistent collectives, and one stands for
     * each of choir's that has lists of counts. */
    if (spec.form == PERSISTENT && collective_has_lists(spec.collective))
        spec.form = NONBLOCKING;
#endif
    if (step % 64 == 0)
        MPI_Comm_split(MPI_COMM_WORLD, 0, step % 128 ? world_rank : -world_rank, &spec.comm);
    trial_run(&spec);
    if (step % 64 == 0)
        MPI_Comm_free(&spec.comm);
}

static void mixed_calls(void)
{
    expect_flat(call_once, option("calls", 100000));
}

static void killed_in_a_collective(void)
{
    struct trial trial;
    check_world();
    trial_begin(&trial,
                &(struct call_spec){.comm = MPI_COMM_WORLD, ALLREDUCE, BLOCKING, WORDS, 1 << 20});
    if (world_rank == 0)
        raise(SIGKILL);
    trial_start(&trial);
    expect(false, "the call ended without rank 0");
}

static void stop_on_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    fprintf(stderr, "the error handler got error %d\n", *code);
    _exit(3);
}

/* A little of everything that allocates, for check-faults. */
static void a_bit_of_everything(void)
{
    MPI_Errhandler handler;
    MPI_Comm comm, copy;
    MPI_Request request;
    MPI_Comm_create_errhandler(stop_on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
    expect_equal(MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank, &comm), MPI_SUCCESS);
    expect_equal(MPI_Comm_idup(comm, &copy, &request), MPI_SUCCESS);
    expect_equal(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    trial_run(&(struct call_spec){.comm = comm, BCAST, BLOCKING, BYTES, (1 << 20) + 1});
    for (enum collective c = 0; c < GLOBAL_COLLECTIVES; c++)
        trial_run(&(struct call_spec){.comm = c % 2 ? comm : copy,
                                      c,
                                      c % option("forms", FORMS),
                                      ORDERED,
                                      2000,
                                      .in_place = c % 4 == 0,
                                      .send_layout = LAYOUT_PERMUTED,
                                      .receive_layout = LAYOUT_SCATTERED});
    MPI_Comm_free(&copy);
    MPI_Comm_free(&comm);
}

/* Rank 1 loads mocks/gpu.c only now. That plays both the runtime and the part of the host that
 * knows of it. */
static void device_memory(void)
{
    int (*allocate_on_device)(void **, size_t), *values = NULL, words[2048];
    int (*copy)(void *, const void *, size_t, int);
    void *runtime = world_rank == 1 ? dlopen("./gpu.so", RTLD_NOW) : NULL;
    expect(runtime || world_rank != 1, "%s", dlerror());
    *(void **)&allocate_on_device = runtime ? dlsym(runtime, "cudaMalloc") : NULL;
    *(void **)&copy = runtime ? dlsym(runtime, "cudaMemcpy") : NULL;
    for (int i = 0; i < (int)LENGTH(words); i++)
        words[i] = i;
    if (allocate_on_device && copy) {
        allocate_on_device((void **)&values, sizeof words);
        copy(values, words, sizeof words, 0);
    }
    made(ALLREDUCE, BLOCKING);
    MPI_Allreduce(MPI_IN_PLACE, values ? values : words, LENGTH(words), MPI_INT, MPI_SUM,
                  MPI_COMM_WORLD);
    if (values)
        copy(words, values, sizeof words, 0);
    for (int i = 0; i < (int)LENGTH(words); i++)
        expect_equal(words[i], i * world_size);
}

/* A bcast of 1023 bytes, and two of 1024. */
static void either_side_of_a_rule(void)
{
    for (int call = 0; call < 3; call++)
        trial_run(&(struct call_spec){
            .comm = MPI_COMM_WORLD, BCAST, BLOCKING, BYTES, call ? 1024 : 1023});
}

/* The first nonblocking collective of a job. */
static void nonblocking_first(void)
{
    struct call_spec spec = {.comm = MPI_COMM_WORLD, ALLREDUCE, NONBLOCKING, WORDS, 4};
    trial_run(&spec);
}

/* Enough of them to reach the tags on which Open MPI 4.1 can hang, from each starting point. */
static void reordered_graphs(void)
{
    for (int skipped = 0; skipped < 8; skipped++) {
        MPI_Comm parent, graph;
        MPI_Request request;
        MPI_Comm_dup(MPI_COMM_WORLD, &parent);
        for (int i = 0; i < skipped; i++) {
            MPI_Comm_idup(parent, &graph, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            MPI_Comm_free(&graph);
        }
        for (int turn = 0; turn < 50; turn++) {
            int next = (world_rank + 1 + turn) % world_size, one = 1;
            MPI_Dist_graph_create(parent, 1, &world_rank, &one, &next, &one, MPI_INFO_NULL, true,
                                  &graph);
            expect_equal(sum_of_ranks(graph), world_size * (world_size - 1) / 2);
            MPI_Comm_free(&graph);
        }
        MPI_Comm_free(&parent);
    }
}

HARNESS_MAIN(CASE(nonblocking_first), CASE(reordered_graphs), CASE(short_lived_communicators),
             CASE(mixed_calls), CASE(killed_in_a_collective), CASE(a_bit_of_everything),
             CASE(device_memory), CASE(either_side_of_a_rule))
