/* A program that is linked with MPI and never calls MPI_Init. */
#include <mpi.h>

int main(void)
{
    int started = 1, version = 0, minor;
    MPI_Initialized(&started);
    MPI_Get_version(&version, &minor);
    return started || version < 3;
}
