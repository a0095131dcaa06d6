/* Every rank waits for a message that nobody sends. */
#include <mpi.h>

int main(int count, char **words)
{
    char byte;
    MPI_Init(&count, &words);
    MPI_Recv(&byte, 1, MPI_CHAR, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
