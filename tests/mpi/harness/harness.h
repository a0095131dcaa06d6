/* What the MPI test programs share. Each is an ordinary MPI program, linked with the host alone,
 * that computes the right values itself. `launch` runs it under `choir run` and then holds the
 * report against what the program says that it called. */
#ifndef CHOIR_TESTS_HARNESS_H
#define CHOIR_TESTS_HARNESS_H

#include "base/arithmetic.h"
#include "collective/collective.h"

#include <mpi.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#ifdef OPEN_MPI
#define HAS_LARGE_COUNTS 0
#else
#define HAS_LARGE_COUNTS (MPI_VERSION >= 4)
#endif

/* PERSISTENT_CALL(Bcast) is the host's spelling of MPI_Bcast_init. */
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define PERSISTENT_CALL(Name) MPIX_##Name##_init
#else
#define PERSISTENT_CALL(Name) MPI_##Name##_init
#endif

/* Those that any communicator takes. The rest need a graph: see test_neighbours.c. */
#define GLOBAL_COLLECTIVES NEIGHBOR_ALLGATHER

struct test_case {
    const char *name;
    void (*run)(void);
};

// clang-format off
#define CASE(function) {#function, function}
// clang-format on

extern int world_rank, world_size;

/* All of main: starts MPI, runs the cases that the arguments name (all, if they name none), and
 * ends MPI. An argument NAME=VALUE is an option. "threads=1" asks for MPI_THREAD_MULTIPLE, and
 * "cores=2" keeps the job on two cores. */
int harness_main(int argc, char **argv, const struct test_case *cases, size_t count);

#define HARNESS_MAIN(...)                                      \
    int main(int argc, char **argv)                            \
    {                                                          \
        static const struct test_case cases[] = {__VA_ARGS__}; \
        return harness_main(argc, argv, cases, LENGTH(cases)); \
    }

/* The value of an option, or `otherwise`. */
const char *option_text(const char *name, const char *otherwise);
long option(const char *name, long otherwise);

/* Ends the job with a message, which includes the last `describe` of this thread. So does the time
 * limit. */
_Noreturn void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void describe(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define expect(condition, ...) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, __VA_ARGS__))
#define expect_equal(found, right) expect_equal_at(__FILE__, __LINE__, #found, found, right)
void expect_equal_at(const char *file, int line, const char *what, long long found,
                     long long right);

/* The host's own function, as ctypes or a plug-in with RTLD_DEEPBIND reaches it. */
#define UNSEEN(name) ((__typeof__(name) *)hosts_function(#name))
void *hosts_function(const char *name);

/* Notes a call that the report must count. A persistent call is noted once. */
void made(enum collective collective, enum form form);

/* Notes, besides, that the call ran on all ranks, moved bytes and had no order to keep nor lists or
 * long blocks to swap in place, so that a forced algorithm has no excuse. */
void made_plain(enum collective collective, enum form form);

/* Zeroed memory, never NULL. */
void *allocate(size_t count, size_t size);

/* A hash, for numbers that all ranks can work out alike. */
static inline uint64_t mix(uint64_t seed, uint64_t value)
{
    uint64_t bits = (seed + value + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93U;
    return bits ^ (bits >> 29);
}

/* The next number below `limit` of the sequence that `state` stands for. */
static inline int draw(uint64_t *state, int limit)
{
    *state = mix(*state, 0);
    return (int)((*state >> 16) % (uint64_t)limit);
}

void sleep_microseconds(long microseconds);

/* Of all threads of this process. */
double processor_seconds(void);

/* An allreduce of the members' ranks in the world; and one that is checked, on the world. */
int sum_of_ranks(MPI_Comm comm);
void check_world(void);

/* A counter for each rank that all can reach without calling MPI. Free the window afterwards. */
atomic_int *open_counters(MPI_Win *window);

/* Runs the function inside MPI_Finalize, as an attribute's callback. Libraries clean up like this.
 * The report has been written by then. */
void during_finalize(void (*function)(void));

/* An empty point-to-point message between world ranks, to order them. */
void tell(int rank);
void hear(int rank);

#endif
