/* What the MPI test programs share. Each is an ordinary MPI program, linked with the host alone,
 * that computes the right values itself. The script `launch` runs it under `choir run`, and then
 * checks choir's report against the calls that the program has noted with made(). */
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

/* The collectives below this value work on any communicator. The others need a graph;
 * test_neighbours.c tests them. */
#define GLOBAL_COLLECTIVES NEIGHBOR_ALLGATHER

struct test_case {
    const char *name;
    void (*run)(void);
};

// clang-format off
#define CASE(function) {#function, function}
// clang-format on

extern int world_rank, world_size;

/* Does all that main() has to: starts MPI, runs the cases that the arguments name (all, if they
 * name none), and ends MPI. An argument NAME=VALUE is an option. "threads=1" asks for
 * MPI_THREAD_MULTIPLE, and "cores=2" keeps the job on two cores. */
int harness_main(int argc, char **argv, const struct test_case *cases, size_t count);

#define HARNESS_MAIN(...)                                      \
    int main(int argc, char **argv)                            \
    {                                                          \
        static const struct test_case cases[] = {__VA_ARGS__}; \
        return harness_main(argc, argv, cases, LENGTH(cases)); \
    }

/* These return the value of the command-line option NAME=VALUE, or `otherwise` if it is not
 * given. */
const char *option_text(const char *name, const char *otherwise);
long option(const char *name, long otherwise);

/* fail_at() ends the job with a message. describe() sets this thread's description of what it is
 * doing, which is printed with that message, and also when the time limit ends the job. */
_Noreturn void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void describe(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define expect(condition, ...) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, __VA_ARGS__))
#define expect_equal(found, right) expect_equal_at(__FILE__, __LINE__, #found, found, right)
void expect_equal_at(const char *file, int line, const char *what, long long found,
                     long long right);

/* UNSEEN(MPI_X) is the host's own MPI_X, so choir does not see a call through it. Python's ctypes
 * and plug-ins loaded with RTLD_DEEPBIND reach the host like this. */
#define UNSEEN(name) ((__typeof__(name) *)hosts_function(#name))
void *hosts_function(const char *name);

/* Notes a call that the report must count. A persistent call is noted once. */
void made(enum collective collective, enum form form);

/* Notes, in addition to made(), that the call was plain: it ran on all ranks, moved bytes, had no
 * operation that is not commutative, and did not swap uneven or long blocks in place. A forced
 * algorithm applies to every such call, so the report must show that it ran. */
void made_plain(enum collective collective, enum form form);

/* Returns zeroed memory. Fails the test if memory runs out. */
void *allocate(size_t count, size_t size);

/* Hashes two numbers into one. Ranks use it to work out the same random numbers without
 * messages. */
static inline uint64_t mix(uint64_t seed, uint64_t value)
{
    uint64_t bits = (seed + value + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93U;
    return bits ^ (bits >> 29);
}

/* Advances the random generator `state`, and returns a number below `limit`. */
static inline int draw(uint64_t *state, int limit)
{
    *state = mix(*state, 0);
    return (int)((*state >> 16) % (uint64_t)limit);
}

void sleep_microseconds(long microseconds);

/* Returns the processor time that all threads of this process have used. */
double processor_seconds(void);

/* sum_of_ranks() returns the sum of the members' world ranks, by an allreduce on `comm`.
 * check_world() makes that call on MPI_COMM_WORLD and checks the result. */
int sum_of_ranks(MPI_Comm comm);
void check_world(void);

/* Returns an array in shared memory with a zeroed counter for each rank, which all ranks can reach
 * without calling MPI. The call is collective, and the caller frees `window`. */
atomic_int *open_counters(MPI_Win *window);

/* Runs the function inside MPI_Finalize, as an attribute's callback. Libraries clean up like this.
 * The report has been written by then. */
void during_finalize(void (*function)(void));

/* tell() sends an empty message to a world rank, and hear() waits for one. Tests use them to make
 * one rank go after another. */
void tell(int rank);
void hear(int rank);

#endif
