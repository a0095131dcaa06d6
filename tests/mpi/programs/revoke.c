/* Rank 0 revokes a communicator on which rank 1 waits in a barrier. */
#include <mpi.h>

#if OMPI_MAJOR_VERSION >= 5
#include <mpi-ext.h>

int main(int argc, char **argv)
{
    int rank, class = MPIX_ERR_REVOKED;
    MPI_Comm comm;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_rank(comm, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        MPIX_Comm_revoke(comm);
    else
        MPI_Error_class(MPI_Barrier(comm), &class);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return class != MPIX_ERR_REVOKED;
}

#else

int main(void)
{
    return 77;
}

#endif
