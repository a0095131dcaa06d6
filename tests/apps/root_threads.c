/* In each step one rank does a serial part with OpenMP threads on all of the node's cores, while
 * the others wait for its result. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum {
    STEPS = 10,
    TERMS = 40000000
};

int main(int argc, char **argv)
{
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double total = 0;
    for (int step = 1; step <= STEPS; step++) {
        double sum = 0;
        if (rank == 0) {
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 100000)
            for (int term = 0; term < TERMS; term++)
                sum += sin(step + (double)term / TERMS) / TERMS;
        }
        MPI_Bcast(&sum, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
        total += sum;
    }
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
    if (rank == 0)
        printf("integral %.6f\n", total);
    return MPI_Finalize();
}
