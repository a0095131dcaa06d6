/* Tests races inside a job. The clock that choir reads has a different error on each rank, so any
 * candidate may win, and ranks that disagreed on the winner would hang or get wrong results. */
#include "harness/trial.h"
#include "mocks/caller.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* With mocks/strict_host.c, each message of an allgather beyond its eager limit takes a second. So
 * the host is sure to win that race, whatever chance does in the others. */
static const atomic_long *slow_messages;
static _Thread_local bool is_in_allgather;

__attribute__((constructor)) static void find_mock(void)
{
    slow_messages = dlsym(RTLD_DEFAULT, "strict_host_handshakes");
}

/* The clock that choir reads is up to a millisecond ahead, at random, so it also runs backwards. */
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *time)
{
    int error = (int)syscall(SYS_clock_gettime, clock, time);
    if (error || clock != CLOCK_MONOTONIC || !is_choir(__builtin_return_address(0)))
        return error;
    time->tv_sec += slow_messages && is_in_allgather ? *slow_messages : 0;
    long nanoseconds =
        time->tv_nsec + (long)(mix((uint64_t)getpid(), (uint64_t)time->tv_nsec) % 1000000);
    *time = (struct timespec){time->tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    return 0;
}

/* Repeats one call, with now and then a late rank or a nonblocking call in flight. Only some of the
 * last calls are in place, since that bars the host from the race. */
static void repeat(MPI_Comm comm, enum collective collective, ptrdiff_t amount, int calls)
{
    int ranks;
    MPI_Comm_size(comm, &ranks);
    for (int call = 0; call < calls; call++) {
        struct call_spec spec = {comm,
                                 collective,
                                 .amount = amount,
                                 .even = call % 3,
                                 .root = call % ranks,
                                 .in_place = call > calls - calls / 4 && call % 3 == 0,
                                 .seed = (uint64_t)call};
        spec.root = collective_has_root(collective) ? spec.root : 0;
        struct call_spec aside = spec;
        aside.form = NONBLOCKING;
        struct trial flying;
        if (call % 5 == 0)
            trial_begin(&flying, &aside);
        if (mix((uint64_t)call, (uint64_t)world_rank) % 32 == 0)
            sleep_microseconds(500);
        is_in_allgather = collective == ALLGATHER;
        trial_run(&spec);
        is_in_allgather = false;
        if (call % 5 == 0)
            trial_end(&flying);
    }
}

/* With the option apart=1, each collective has its own communicator, so that the races of the
 * earlier ones do not delay its own. */
static void every_collective(void)
{
    for (enum collective collective = 0; collective < GLOBAL_COLLECTIVES; collective++) {
        MPI_Comm comm = MPI_COMM_WORLD;
        if (option("apart", 0))
            MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        repeat(comm, collective, option("amount", 40), (int)option("calls", 130));
        if (comm != MPI_COMM_WORLD)
            MPI_Comm_free(&comm);
    }
}

static void more_kinds_than_are_kept(void)
{
    for (int lap = 0; lap < 2; lap++)
        for (enum collective collective = BCAST; collective < ALLREDUCE; collective++)
            for (ptrdiff_t amount = 1; amount < 500; amount *= 3)
                repeat(MPI_COMM_WORLD, collective, amount, 11 + (int)collective + (int)amount % 7);
}

/* Each communicator is freed at another point of a race, and some start from their parent's
 * winner. */
static void short_lived_communicators(void)
{
    MPI_Comm half, copy;
    MPI_Comm_split(MPI_COMM_WORLD, world_size > 3 && world_rank % 3 == 1, -world_rank, &half);
    for (int calls = 1; calls < 30; calls++) {
        MPI_Comm_dup(half, &copy);
        repeat(copy, calls % 2 ? BCAST : GATHERV, 100, calls);
        MPI_Comm_free(&copy);
        repeat(half, BCAST, 100, 5);
    }
    MPI_Comm_free(&half);
}

static int note_end(MPI_Comm comm, int key, void *ended, void *state)
{
    (void)comm, (void)key, (void)state;
    ++*(int *)ended;
    return MPI_SUCCESS;
}

/* Ends communicators by each of three functions, at each point of a race. A free that choir does
 * not see takes effect a little later. */
static void communicators_end(void)
{
    enum {
        MOST_CALLS = 30
    };
    static int ended;
    int (*const ends[])(MPI_Comm *) = {UNSEEN(MPI_Comm_free), MPI_Comm_free, MPI_Comm_disconnect};
    int key, begun = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_end, &key, NULL);
    for (size_t method = 0; method < LENGTH(ends); method++)
        for (int calls = MOST_CALLS; calls > 0; calls--) {
            MPI_Comm comm;
            MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
            MPI_Comm_set_attr(comm, key, &ended);
            for (int call = 0; call < calls; call++)
                trial_run(&(struct call_spec){comm, GATHER, .amount = 100, .even = true});
            ends[method](&comm);
            begun++;
            expect(method == 0 || ended == begun, "method %zu, after %d calls: %d of %d have ended",
                   method, calls, ended, begun);
        }
    MPI_Comm_free_keyval(&key);
}

static void *race_in_thread(void *comm)
{
    repeat(*(MPI_Comm *)comm, ALLREDUCE, 100, 130);
    return NULL;
}

static void threads(void)
{
    MPI_Comm comms[3];
    pthread_t racers[LENGTH(comms)];
    for (size_t i = 0; i < LENGTH(comms); i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (size_t i = 0; i < LENGTH(comms); i++)
        pthread_create(&racers[i], NULL, race_in_thread, &comms[i]);
    for (size_t i = 0; i < LENGTH(comms); i++) {
        pthread_join(racers[i], NULL);
        MPI_Comm_free(&comms[i]);
    }
}

static uint64_t hash_of_sums(bool to_all, int count)
{
    double *terms = allocate(2 * (size_t)count, sizeof *terms), *sums = terms + count;
    for (int i = 0; i < count; i++)
        terms[i] = 1.0 / (double)(1 + mix((uint64_t)world_rank, (uint64_t)i) % 1000);
    if (to_all)
        MPI_Allreduce(terms, sums, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    else
        MPI_Reduce(terms, sums, count, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    uint64_t hash = 0, bits;
    for (int i = 0; i < count; i++) {
        memcpy(&bits, &sums[i], sizeof bits);
        hash = mix(hash, bits);
    }
    free(terms);
    return hash;
}

static void same_bits(void)
{
    uint64_t all = 0;
    for (int count = 20; count < 30000; count *= 32)
        for (int to_all = 0; to_all < 2; to_all++) {
            uint64_t first = hash_of_sums(to_all, count);
            for (int call = 0; call < 100; call++)
                expect(hash_of_sums(to_all, count) == first, "call %d of %d doubles differs", call,
                       count);
            all = mix(all, first);
        }
    if (world_rank == 0)
        printf("bits %016llx\n", (unsigned long long)all);
}

/* Hosts allow a scatter's ranks more room than it fills. */
static void scatter_with_room_to_spare(void)
{
    int *all = allocate(64 * (size_t)world_size, sizeof *all), own[64];
    for (int call = 0; call < option("calls", 130); call++) {
        int count = 1 + call % 8;
        all[count * (world_size - 1)] = call;
        MPI_Scatter(all, count, MPI_INT, own, world_rank ? 64 : count, MPI_INT, 0, MPI_COMM_WORLD);
        expect(world_rank < world_size - 1 || *own == call, "call %d gave %d", call, *own);
    }
    free(all);
}

/* Each call class here has something unusual that must keep it from the host, on the last rank
 * alone where MPI allows that. */
static void unusual_calls(void)
{
    bool last = world_rank == world_size - 1;
    MPI_Comm world = MPI_COMM_WORLD;
    for (int call = 0; call < 300; call++) {
        trial_run(&(struct call_spec){world, BCAST, .amount = GRAIN,
                                      .receive_layout = last ? LAYOUT_SCATTERED : LAYOUT_PLAIN});
        trial_run(&(struct call_spec){world, GATHER, .amount = GRAIN, .root = world_size - 1,
                                      .in_place = true});
        trial_run(&(struct call_spec){world, ALLREDUCE, .amount = GRAIN, .in_place = true});
        trial_run(&(struct call_spec){world, ALLTOALL, .amount = GRAIN, .in_place = true});
        trial_run(&(struct call_spec){world, ALLGATHERV, .amount = GRAIN, .even = true});
    }
}

/* On one node choir keeps no call class between races, and no race need include the rare call with
 * a derived type. */
static void a_derived_type_now_and_then(void)
{
    for (int call = 0; call < 2000; call++)
        trial_run(&(struct call_spec){
            MPI_COMM_WORLD, BCAST, .amount = GRAIN,
            .receive_layout = call % 40 || world_rank ? LAYOUT_PLAIN : LAYOUT_SCATTERED});
}

/* The host wins the race for one size, and must not get a single call of another size. */
static void another_size(void)
{
    for (int calls = 1; calls < 60; calls++) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
        for (int call = 0; call < calls; call++)
            trial_run(&(struct call_spec){comm, BCAST, .values = WORDS, .amount = 32});
        trial_run(&(struct call_spec){comm, BCAST, .values = WORDS, .amount = 17});
        MPI_Comm_free(&comm);
    }
}

/* Open MPI's duplication makes collective calls of its own on the parent, as it goes. */
static void beside_a_duplication(void)
{
    for (int round = 0; round < 300; round++) {
        MPI_Comm copy;
        MPI_Request request;
        MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
        for (int call = 0; call < 3; call++)
            trial_run(
                &(struct call_spec){MPI_COMM_WORLD, BCAST, .amount = 1, .seed = (uint64_t)round});
        MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
        trial_run(&(struct call_spec){copy, ALLGATHER, .amount = 1});
        MPI_Comm_free(&copy);
    }
}

/* If only some ranks kept a call class for the persistent barrier, they would evict the first
 * broadcast's class sooner than the others. */
static void persistent_call_among_many_kinds(void)
{
    struct trial barrier;
    repeat(MPI_COMM_WORLD, BCAST, 1, 2);
    expect_equal(
        trial_create(&barrier, &(struct call_spec){MPI_COMM_WORLD, BARRIER, .form = PERSISTENT}),
        MPI_SUCCESS);
    trial_destroy(&barrier);
    for (int kind = 1; kind < 32; kind++)
        trial_run(&(struct call_spec){MPI_COMM_WORLD, kind < 16 ? BCAST : GATHER,
                                      .amount = 1 << kind % 16});
    repeat(MPI_COMM_WORLD, BCAST, 1, 30);
}

HARNESS_MAIN(CASE(a_derived_type_now_and_then), CASE(beside_a_duplication),
             CASE(persistent_call_among_many_kinds), CASE(unusual_calls), CASE(another_size),
             CASE(every_collective), CASE(more_kinds_than_are_kept),
             CASE(short_lived_communicators), CASE(communicators_end), CASE(threads),
             CASE(same_bits), CASE(scatter_with_room_to_spare))
