/* Imitates a newer Open MPI that has MPI_Bcast_c. Linked in front of an older one, it is the
 * library that choir takes for the host. */
#include <dlfcn.h>
#include <mpi.h>

#define OLDER(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

int PMPI_Bcast_c(void *buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm);
int MPI_Bcast_c(void *buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm);

int PMPI_Comm_rank(MPI_Comm comm, int *rank)
{
    return OLDER(PMPI_Comm_rank)(comm, rank);
}

int PMPI_Bcast_c(void *buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm)
{
    return OLDER(PMPI_Bcast)(buffer, (int)count, type, root, comm);
}

int MPI_Bcast_c(void *buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm)
{
    return OLDER(PMPI_Bcast)(buffer, (int)count, type, root, comm);
}
