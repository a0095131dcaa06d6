/* Makes collective calls on a communicator of an MPI session. With the argument "after", it does so
 * after MPI_Finalize, which has left a communicator unfreed. With any other argument, it does so
 * while MPI_COMM_WORLD is in use. */
#include <mpi.h>
#include <string.h>

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5

static int is_wrong(MPI_Comm parent)
{
    MPI_Comm comm;
    MPI_Request request;
    int size, sum = 1;
    MPI_Comm_dup(parent, &comm);
    MPI_Comm_size(comm, &size);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
    MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    return sum != size * size;
}

int main(int argc, char **argv)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    int with_world = argc > 1;
    int wrong = 0;
    if (with_world)
        MPI_Init(&argc, &argv);
    if (with_world && strcmp(argv[1], "after") == 0) {
        wrong = is_wrong(MPI_COMM_WORLD);
        MPI_Comm_dup(MPI_COMM_SELF, &comm);
        MPI_Finalize();
        with_world = 0;
    }
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "choir.test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    wrong += is_wrong(comm) + (with_world && is_wrong(MPI_COMM_WORLD));
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    if (with_world)
        MPI_Finalize();
    return wrong;
}

#else

int main(void)
{
    return 77;
}

#endif
