/* Tests that no rank waits without need, and that no legal program hangs. Where the wrong behaviour
 * is to wait, the awaited rank goes on only after hearing that the waiting is over, so no case
 * depends on timing. */
#include "harness/trial.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static struct call_spec spec_on_world(enum collective collective, enum form form, ptrdiff_t amount)
{
    return (struct call_spec){
        .comm = MPI_COMM_WORLD, collective, form, WORDS, amount, .even = true};
}

static void host_advances_during_a_collective(void)
{
    const int bytes = 1 << 20;
    char *message = allocate(bytes, 1);
    for (enum collective c = 0; c < GLOBAL_COLLECTIVES; c++) {
        struct call_spec spec = spec_on_world(c, BLOCKING, 2);
        MPI_Request request = MPI_REQUEST_NULL;
        spec.root = c == BCAST || c == SCATTER || c == SCATTERV;
        message[bytes - 1] = (char)(world_rank == 1 ? c + 1 : 0);
        if (world_rank == 0)
            MPI_Irecv(message, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
        if (world_rank == 1)
            MPI_Ssend(message, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        trial_run(&spec);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (world_rank == 0)
            expect_equal(message[bytes - 1], c + 1);
    }
    free(message);
}

/* One rank sits in MPI_Recv until all the others have finished, though they may need it. */
static void finish_with_one_blocked(struct trial *trial, int blocked)
{
    for (int rank = 0; rank < world_size && world_rank == blocked; rank++)
        if (rank != blocked)
            hear(rank);
    trial_finish(trial);
    if (world_rank != blocked)
        tell(blocked);
}

static void blocked_rank_forwards(void)
{
    for (enum collective c = 0; c < GLOBAL_COLLECTIVES; c++)
        for (int turn = 0; turn < 2 * world_size; turn++) {
            struct trial trial;
            struct call_spec spec = spec_on_world(c, (turn + (int)c) % 3 ? NONBLOCKING : PERSISTENT,
                                                  turn % 2 ? 5 : 70000);
            spec.form %= option("forms", FORMS);
            spec.form += spec.form == BLOCKING;
            trial_begin(&trial, &spec);
            finish_with_one_blocked(&trial, turn / 2);
            trial_destroy(&trial);
        }
}

/* choir takes these calls even where nothing drives its progress. They are repeated often enough to
 * go round the ring of slots twice. */
static void short_persistent_calls_need_no_driver(void)
{
    static const enum collective safe[] = {BARRIER, ALLGATHER, ALLREDUCE};
    for (size_t i = 0; i < LENGTH(safe); i++) {
        struct trial trial;
        struct call_spec spec = spec_on_world(safe[i], PERSISTENT, 7);
        trial_create(&trial, &spec);
        for (int turn = 0; turn < 70; turn++) {
            trial_start(&trial);
            finish_with_one_blocked(&trial, turn / 35);
        }
        trial_destroy(&trial);
    }
}

static void blocking_inside_nonblocking(void)
{
    for (enum collective c = 0; c < GLOBAL_COLLECTIVES; c++)
        for (ptrdiff_t amount = 1; amount <= 50000; amount *= 50000) {
            struct trial trial;
            struct call_spec outer = spec_on_world(c, NONBLOCKING, amount), inner = outer;
            inner.form = BLOCKING;
            inner.seed = 1;
            trial_begin(&trial, &outer);
            trial_run(&inner);
            trial_end(&trial);
        }
}

static void barrier_holds_everybody(void)
{
    MPI_Win window;
    atomic_int *entered = open_counters(&window);
    for (int round = 1; round <= FORMS * world_size; round++) {
        struct trial trial;
        struct call_spec spec =
            spec_on_world(BARRIER, round / world_size % option("forms", FORMS), 0);
        trial_create(&trial, &spec);
        if (world_rank == round % world_size)
            sleep_microseconds(3000);
        entered[world_rank] = round;
        trial_start(&trial);
        trial_end(&trial);
        for (int rank = 0; rank < world_size; rank++)
            expect(entered[rank] >= round, "left the barrier before rank %d entered it", rank);
    }
    MPI_Win_free(&window);
}

/* The late ranks stay out of MPI until the punctual receivers have finished. */
static void late_ranks_in_a_bcast(void)
{
    static const ptrdiff_t sizes[] = {1,       112,           113,           4097,
                                      1 << 20, (1 << 20) + 1, (2 << 20) + 3, 9 << 20};
    MPI_Win window;
    atomic_int *finished = open_counters(&window);
    for (int round = 1; round <= (int)LENGTH(sizes); round++) {
        struct trial trial;
        struct call_spec spec =
            spec_on_world(BCAST, round % option("forms", FORMS), sizes[round - 1]);
        spec.values = BYTES;
        spec.root = round % world_size;
        trial_create(&trial, &spec);
        check_world();
        /* Of the ranks after the root, the first, fourth and so on are late. */
        bool late = (world_rank - spec.root + world_size) % world_size % 3 == 1;
        for (int distance = 2; late && distance < world_size; distance++)
            while (distance % 3 != 1 && finished[(spec.root + distance) % world_size] < round)
                sleep_microseconds(200);
        trial_start(&trial);
        trial_end(&trial);
        finished[world_rank] = round;
    }
    MPI_Win_free(&window);
}

/* Needs CHOIR_PROGRESS=thread: one rank makes no MPI call until the others have finished. */
static void advances_in_the_background(void)
{
    MPI_Win window;
    atomic_int *finished = open_counters(&window);
    for (int round = 1; round <= GLOBAL_COLLECTIVES; round++) {
        struct trial trial;
        struct call_spec spec =
            spec_on_world(round - 1, round % 2 ? NONBLOCKING : PERSISTENT, 300000);
        trial_begin(&trial, &spec);
        for (int rank = 1; rank < world_size && world_rank == 0; rank++)
            while (finished[rank] < round)
                sleep_microseconds(200);
        trial_end(&trial);
        finished[world_rank] = round;
    }
    MPI_Win_free(&window);
}

static void idle_costs_nothing(void)
{
    try_communicator(MPI_COMM_WORLD, 0, 10);
    double before = processor_seconds();
    sleep_microseconds(200000);
    double used = processor_seconds() - before;
    expect(used < 0.01, "%g s of processor time went by in a sleep of 0.2 s", used);
}

/* A rank that spun would burn a time slice, a millisecond or more, in each call. */
static void oversubscribed_ranks_give_way(void)
{
    check_world();
    double before = processor_seconds();
    for (int call = 0; call < 1000; call++)
        check_world();
    double used = processor_seconds() - before;
    expect(used < 1, "1,000 allreduces used %g s of processor time", used);
}

struct worker {
    pthread_t thread;
    MPI_Comm comm;
    uint64_t seed;
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    for (long round = 0; round < option("rounds", 6); round++) {
        MPI_Comm child;
        MPI_Comm_split(worker->comm, 0, round % 2 ? world_rank : -world_rank, &child);
        try_communicator(child, worker->seed++, 8);
        try_communicator(worker->comm, worker->seed++, 8);
        MPI_Comm_free(&child);
    }
    return NULL;
}

/* Needs threads=1. */
static void threads_at_once(void)
{
    struct worker workers[3];
    for (size_t i = 0; i < LENGTH(workers); i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comm);
        workers[i].seed = 1000 * i;
    }
    for (size_t i = 0; i < LENGTH(workers); i++) {
        struct worker *worker = &workers[(i + (size_t)world_rank) % LENGTH(workers)];
        expect_equal(pthread_create(&worker->thread, NULL, work, worker), 0);
    }
    for (size_t i = 0; i < LENGTH(workers); i++) {
        pthread_join(workers[i].thread, NULL);
        MPI_Comm_free(&workers[i].comm);
    }
}

HARNESS_MAIN(CASE(host_advances_during_a_collective), CASE(blocked_rank_forwards),
             CASE(short_persistent_calls_need_no_driver), CASE(blocking_inside_nonblocking),
             CASE(barrier_holds_everybody), CASE(late_ranks_in_a_bcast),
             CASE(advances_in_the_background), CASE(idle_costs_nothing),
             CASE(oversubscribed_ranks_give_way), CASE(threads_at_once))
