/* Transforms a cube of complex numbers forth and back many times, as a spectral code does. */
#include <fftw3-mpi.h>
#include <math.h>
#include <stdio.h>

enum {
    SIDE = 32,
    TRIPS = 10000
};

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    fftw_mpi_init();
    ptrdiff_t planes, first;
    ptrdiff_t room = fftw_mpi_local_size_3d(SIDE, SIDE, SIDE, MPI_COMM_WORLD, &planes, &first);
    fftw_complex *data = fftw_alloc_complex((size_t)room),
                 *waves = fftw_alloc_complex((size_t)room);
    fftw_plan forth = fftw_mpi_plan_dft_3d(SIDE, SIDE, SIDE, data, waves, MPI_COMM_WORLD,
                                           FFTW_FORWARD, FFTW_MEASURE | FFTW_DESTROY_INPUT);
    fftw_plan back = fftw_mpi_plan_dft_3d(SIDE, SIDE, SIDE, waves, data, MPI_COMM_WORLD,
                                          FFTW_BACKWARD, FFTW_MEASURE | FFTW_DESTROY_INPUT);
    ptrdiff_t count = planes * SIDE * SIDE;
    for (ptrdiff_t i = 0; i < count; i++) {
        data[i][0] = sin((double)(first * SIDE * SIDE + i));
        data[i][1] = 0;
    }
    for (int trip = 0; trip < TRIPS; trip++) {
        fftw_execute(forth);
        fftw_execute(back);
        for (ptrdiff_t i = 0; i < count; i++) {
            data[i][0] /= SIDE * SIDE * SIDE;
            data[i][1] /= SIDE * SIDE * SIDE;
        }
    }
    double moment = 0;
    for (ptrdiff_t i = 0; i < count; i++)
        moment += data[i][0] * (double)((first * SIDE * SIDE + i) % 7);
    MPI_Allreduce(MPI_IN_PLACE, &moment, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (first == 0 && planes)
        printf("moment %.5f\n", moment);
    fftw_destroy_plan(forth);
    fftw_destroy_plan(back);
    fftw_free(data);
    fftw_free(waves);
    MPI_Finalize();
    return 0;
}
