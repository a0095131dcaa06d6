/* choir_sum_exact() and its version for Fortran. Each rank adds its values into an exact
 * accumulator. An integer allreduce, which is exact in any order, merges the accumulators, and the
 * result is rounded once. */
#include "kernels/accumulator.h"
#include "mpi/entry.h"

#include <choir.h>

struct contribution {
    struct accumulator sum;
    /* How many ranks had a bad argument. Such a rank still takes part, so that all ranks return. */
    int64_t refusals;
};

static bool is_intracommunicator(MPI_Comm comm)
{
    int inter = 0;
    return comm != host.comm_null && host.Comm_test_inter(comm, &inter) == MPI_SUCCESS && !inter;
}

int choir_sum_exact(const double *values, size_t count, double *sum, MPI_Comm comm)
{
    if (!entry_open() || !is_intracommunicator(comm))
        return MPI_ERR_COMM;

    bool refused = !sum || (!values && count > 0);
    struct contribution all = {.refusals = refused};
    if (!refused)
        accumulator_add_array(&all.sum, values, count);
    int error =
        MPI_Allreduce(MPI_IN_PLACE, &all, ACCUMULATOR_WORDS + 1, MPI_INT64_T, MPI_SUM, comm);
    if (error != MPI_SUCCESS)
        return error;
    if (refused || all.refusals)
        return MPI_ERR_BUFFER;
    *sum = accumulator_round(&all.sum);
    return MPI_SUCCESS;
}

#ifdef MPI_ABI_VERSION
#define FROM_FORTRAN "PMPI_Comm_fromint"
#else
#define FROM_FORTRAN "PMPI_Comm_f2c"
#endif

static MPI_Comm comm_from_fortran(int comm)
{
#ifdef MPI_Comm_f2c
    return MPI_Comm_f2c(comm);
#else
    MPI_Comm (*convert)(int) = host_function(FROM_FORTRAN);
    MPI_Comm converted = convert ? convert(comm) : host.comm_null;
    return converted ? converted : host.comm_null;
#endif
}

int choir_sum_exact_f(const double *values, size_t count, double *sum, int comm)
{
    return entry_open() ? choir_sum_exact(values, count, sum, comm_from_fortran(comm))
                        : MPI_ERR_COMM;
}
