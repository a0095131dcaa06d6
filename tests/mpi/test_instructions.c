/* Repeated short calls on two ranks, for check-instructions to count under callgrind. Rank 0 comes
 * last to each, and callgrind writes one profile for each call that it makes after the warm-up.
 *
 * Options: samples=N, how often each call is counted; counts=N, how many counts a case whose count
 * changes goes through. */
#include "harness/harness.h"

#include <stdio.h>
#include <valgrind/callgrind.h>

enum {
    WARM_UP_CALLS = 24,
    MOST_COUNT = 4096
};

static MPI_Comm comm;
static double in[MOST_COUNT], out[MOST_COUNT];

/* Rank 1 says that it is about to call. Rank 0 gives it time to send, and has the host take in what
 * has arrived. If rank 1 is held up all the same, this sample is too high and another one wins. */
static void let_rank_0_come_last(void)
{
    if (world_rank == 1) {
        tell(0);
        return;
    }
    hear(1);
    sleep_microseconds(300);
    for (int turn = 0, found; turn < 4; turn++)
        MPI_Iprobe(1, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

/* The arguments of `call` depend on its phase, which goes round. The profiles are named
 * "CASE PHASE". */
static void count_calls(const char *name, int (*call)(int phase), int phases, bool succeeds)
{
    expect_equal(world_size, 2);
    int warm_up = (WARM_UP_CALLS + phases - 1) / phases * phases;
    int calls = (int)option("samples", phases > 2 ? 3 : 8) * phases;
    for (int i = 0; i < warm_up; i++)
        expect_equal(call(i % phases) == MPI_SUCCESS, succeeds);
    CALLGRIND_START_INSTRUMENTATION;
    for (int i = 0; i < calls; i++) {
        char label[64];
        snprintf(label, sizeof label, "%s %d", name, i % phases);
        let_rank_0_come_last();
        CALLGRIND_TOGGLE_COLLECT;
        int error = call(i % phases);
        CALLGRIND_TOGGLE_COLLECT;
        CALLGRIND_DUMP_STATS_AT(label);
        expect_equal(error == MPI_SUCCESS, succeeds);
    }
    MPI_Comm_free(&comm);
}

static void use_copy_of_world(void)
{
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
}

static void use_ring(void)
{
    MPI_Cart_create(MPI_COMM_WORLD, 1, &world_size, (int[]){true}, false, &comm);
}

static void use_intercommunicator(void)
{
    MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - world_rank, 1, &comm);
}

static int changing_counts(void)
{
    long counts = option("counts", 40);
    expect(counts > 0 && counts <= MOST_COUNT, "counts must be from 1 to %d", MOST_COUNT);
    return (int)counts;
}

static int exchange_bytes(int count)
{
    int counts[] = {count, count}, places[] = {0, count};
    return MPI_Alltoallv(in, counts, places, MPI_BYTE, out, counts, places, MPI_BYTE, comm);
}

/* The wait is counted with the call. */
static int reduce_and_wait(void)
{
    MPI_Request request;
    int error = MPI_Ireduce(in, out, 1, MPI_DOUBLE, MPI_SUM, 0, comm, &request);
    return error ? error : MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Eight bytes of integers, whose sums the host may race for. */
#define WORD 1, MPI_INT64_T

/* Name, communicator, phases, whether the call succeeds, and the call. */
// clang-format off
#define CASES(X)                                                                                   \
    X(barrier, copy_of_world, 1, true, MPI_Barrier(comm))                                          \
    X(bcast_root, copy_of_world, 1, true, MPI_Bcast(out, WORD, 0, comm))                          \
    X(bcast_leaf, copy_of_world, 1, true, MPI_Bcast(out, WORD, 1, comm))                          \
    X(allreduce, copy_of_world, 1, true, MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_SUM, comm))     \
    X(allreduce_integer, copy_of_world, 1, true, MPI_Allreduce(in, out, WORD, MPI_SUM, comm))     \
    X(reduce_root, copy_of_world, 1, true, MPI_Reduce(in, out, 1, MPI_DOUBLE, MPI_SUM, 0, comm))   \
    X(reduce_leaf, copy_of_world, 1, true, MPI_Reduce(in, out, 1, MPI_DOUBLE, MPI_SUM, 1, comm))   \
    X(allgather, copy_of_world, 1, true, MPI_Allgather(in, WORD, out, WORD, comm))               \
    X(alltoall, copy_of_world, 1, true, MPI_Alltoall(in, WORD, out, WORD, comm))                 \
    X(alltoallv, copy_of_world, 1, true, exchange_bytes(8))                                        \
    X(neighbor_alltoall, ring, 1, true, MPI_Neighbor_alltoall(in, WORD, out, WORD, comm))        \
    X(bcast_roots, copy_of_world, 2, true, MPI_Bcast(out, WORD, phase, comm))                     \
    X(reduce_roots, copy_of_world, 2, true,                                                        \
      MPI_Reduce(in, out, 1, MPI_DOUBLE, MPI_SUM, phase, comm))                                    \
    X(bcast_counts, copy_of_world, changing_counts(), true,                                        \
      MPI_Bcast(out, 1 + phase, MPI_BYTE, 0, comm))                                                \
    X(allreduce_counts, copy_of_world, changing_counts(), true,                                    \
      MPI_Allreduce(in, out, 1 + phase, MPI_UINT8_T, MPI_SUM, comm))                               \
    X(alltoallv_counts, copy_of_world, changing_counts(), true, exchange_bytes(1 + phase))         \
    X(intercommunicator, intercommunicator, 1, true,                                               \
      MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_SUM, comm))                                        \
    X(unfit_operation, copy_of_world, 1, false,                                                    \
      MPI_Reduce(in, out, 1, MPI_DOUBLE, MPI_BAND, 0, comm))                                       \
    X(ireduce, copy_of_world, 1, true, reduce_and_wait())
// clang-format on

#define DEFINE_CASE(name, communicator, phases, succeeds, call) \
    static int call_##name(int phase)                           \
    {                                                           \
        (void)phase;                                            \
        return call;                                            \
    }                                                           \
    static void name(void)                                      \
    {                                                           \
        use_##communicator();                                   \
        count_calls(#name, call_##name, phases, succeeds);      \
    }
CASES(DEFINE_CASE)

#define LIST_CASE(name, ...) CASE(name),
HARNESS_MAIN(CASES(LIST_CASE))
