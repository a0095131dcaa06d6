/* A small program whose calls the scripts can count: one MPI_Init, one MPI_Comm_dup, three
 * MPI_Allreduce, and an MPI_Ibarrier with its MPI_Wait. */
#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Comm comm;
    MPI_Request request;
    int size, product = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_size(comm, &size);
    for (int call = 0; call < 3; call++)
        MPI_Allreduce(MPI_IN_PLACE, &product, 1, MPI_INT, MPI_SUM, comm);
    MPI_Ibarrier(comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    MPI_Finalize();
    return product != size * size * size;
}
