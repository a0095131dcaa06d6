/* choir: faster MPI collectives. A program needs none of this header to gain from choir; it adds
 * exact sums, 16-bit floats and control over single communicators.
 *
 * Call these between MPI_Init and MPI_Finalize. Those that return int return MPI_SUCCESS or an MPI
 * error class; they call no error handler for a bad argument. */
#ifndef CHOIR_H
#define CHOIR_H

#include <mpi.h>
#include <stddef.h>

#define CHOIR_VERSION "0.3.0"
#define CHOIR_VERSION_MAJOR 0
#define CHOIR_VERSION_MINOR 3
#define CHOIR_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The version of the loaded library. It may be called at any time. */
const char *choir_version(void);

/* Forces algorithms on one communicator, in the syntax of CHOIR_ALGORITHM: "bcast=binomial".
 * Collectives that are not named, and all after NULL or "", follow the job's settings. Every rank
 * passes the same text between the same two collective calls; no message is sent. Communicators
 * made from this one do not inherit it. */
int choir_comm_set_algorithm(MPI_Comm comm, const char *algorithms);

/* Turns exact sums on or off for one communicator, under the same terms. */
int choir_comm_set_reproducible(MPI_Comm comm, int on);

struct choir_choice {
    const char *algorithm; /* as in the report; the strings last as long as the library */
    const char *reason;
    size_t segment; /* 0 where it is left to the algorithm */
    int radix;
};

/* What a call such as "allreduce", "ibcast" or "allgather_init" would run, and why. `count`
 * elements are one rank's contribution (for alltoall and scatter, one block). `op` is ignored
 * unless the call reduces. Local. */
int choir_explain(MPI_Comm comm, const char *call, size_t count, MPI_Datatype datatype, MPI_Op op,
                  struct choir_choice *choice);

/* Collective: gives every rank the exact sum of all ranks' values, rounded once to nearest even.
 * The bits do not depend on how the values are split or ordered. */
int choir_sum_exact(const double *values, size_t count, double *sum, MPI_Comm comm);

/* The same for bind(C), with a Fortran communicator passed by value. */
int choir_sum_exact_f(const double *values, size_t count, double *sum, int comm);

/* IEEE binary16 and bfloat16, for MPI_SUM, MPI_PROD, MPI_MIN and MPI_MAX. Do not free them. */
MPI_Datatype choir_float16(void);
MPI_Datatype choir_bfloat16(void);
#define CHOIR_FLOAT16 (choir_float16())
#define CHOIR_BFLOAT16 (choir_bfloat16())

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
