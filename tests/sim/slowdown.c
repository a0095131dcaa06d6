/* A program for check-learning. It repeats a broadcast, and part-way makes every link a hundred
 * times as slow. It prints the last call's microseconds and the algorithm three times: before the
 * change, just after it, and at the end. */
#include <choir.h>
#include <simgrid/link.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BYTES = 4096
};

static void broadcast(int calls, int rank)
{
    static char data[BYTES];
    double seconds = 0;
    for (int call = 0; call < calls; call++) {
        MPI_Barrier(MPI_COMM_WORLD);
        double start = MPI_Wtime();
        MPI_Bcast(data, BYTES, MPI_BYTE, 0, MPI_COMM_WORLD);
        seconds = MPI_Wtime() - start;
    }
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    struct choir_choice choice;
    choir_explain(MPI_COMM_WORLD, "bcast", BYTES, MPI_BYTE, MPI_OP_NULL, &choice);
    if (rank == 0)
        printf("%.1f %s\n", 1e6 * seconds, choice.algorithm);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    broadcast(200, rank);
    sg_link_t *links = sg_link_list();
    for (size_t i = 0; rank == 0 && i < (size_t)sg_link_count(); i++)
        sg_link_set_bandwidth(links[i], sg_link_get_bandwidth(links[i]) / 100);
    free(links);
    broadcast(10, rank);
    broadcast(400, rank);
    MPI_Finalize();
    return 0;
}
