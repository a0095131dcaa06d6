/* Makes a broadcast in which rank 1 uses MPI_Bcast_c if it can find that name, as mpi4py does.
 * Prints whether it did. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

int MPI_Bcast_c(void *buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm)
    __attribute__((weak));

int main(int argc, char **argv)
{
    int rank, value = 0;
    int found = dlsym(RTLD_DEFAULT, "MPI_Bcast_c") != NULL;
    if (found != (MPI_Bcast_c != NULL) || found != (dlsym(RTLD_DEFAULT, "PMPI_Bcast_c") != NULL))
        return 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    value = rank ? 0 : 7;
    if (rank == 1 && found)
        MPI_Bcast_c(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    else
        MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 1)
        puts(found ? "found" : "not found");
    MPI_Finalize();
    return value != 7;
}
