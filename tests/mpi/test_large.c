/* Tests long messages, and calls beyond 2 GiB. */
#include "harness/harness.h"

#include <stdlib.h>

static void bcast_in_other_units(void)
{
    MPI_Datatype ten;
    MPI_Type_contiguous(10, MPI_INT, &ten);
    MPI_Type_commit(&ten);
    for (int count = 10; count <= 10000000; count *= 10) {
        int *buffer = allocate((size_t)count, sizeof *buffer);
        for (int i = 0; i < count && world_rank == 0; i++)
            buffer[i] = i;
        made(BCAST, BLOCKING);
        MPI_Bcast(buffer, world_rank ? count : count / 10, world_rank ? MPI_INT : ten, 0,
                  MPI_COMM_WORLD);
        for (int i = 0; i < count; i++)
            expect(buffer[i] == i, "value %d of %d is wrong", i, count);
        free(buffer);
    }
    MPI_Type_free(&ten);
}

/* The numbers first, first + 1, and so on. */
static double *count_from(size_t first, size_t count)
{
    double *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (double)(first + i);
    return values;
}

static void check_and_free(double *values, size_t count, size_t first, size_t step)
{
    for (size_t i = 0; i < count; i++)
        expect(values[i] == (double)(first + i * step), "value %zu is %g", i, values[i]);
    free(values);
}

static void huge_bcast(void)
{
    const int count = (1 << 28) + 1;
    double *values = count_from(world_rank ? 7 : 0, count);
    made(BCAST, BLOCKING);
    MPI_Bcast(values, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    check_and_free(values, count, 0, 1);
}

static void huge_gather(void)
{
    const size_t count = (1 << 27) + 1, total = world_rank ? 0 : count * (size_t)world_size;
    double *own = count_from((size_t)world_rank * count, count), *all = count_from(7, total);
    made(GATHER, BLOCKING);
    MPI_Gather(own, (int)count, MPI_DOUBLE, all, (int)count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    check_and_free(all, total, 0, 1);
    free(own);
}

static void huge_allreduce(void)
{
    const int count = (1 << 28) + 1;
    double *values = count_from(0, count);
    made(ALLREDUCE, BLOCKING);
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    check_and_free(values, count, 0, (size_t)world_size);
}

/* One element of more than 2 GiB, and not dense, which MPI_Pack cannot take. */
static void huge_scattered_element(void)
{
    const int half = (1 << 27) + 1;
    const size_t count = 2 * (size_t)half;
    MPI_Datatype swapped;
    MPI_Type_indexed(2, (int[]){half, half}, (int[]){half, 0}, MPI_DOUBLE, &swapped);
    MPI_Type_commit(&swapped);
    double *values = count_from(7, count);
    for (size_t i = 0; i < count && world_rank == 0; i++)
        values[i] = (double)((i + (size_t)half) % count);
    made(BCAST, BLOCKING);
    MPI_Bcast(values, world_rank ? (int)count : 1, world_rank ? MPI_DOUBLE : swapped, 0,
              MPI_COMM_WORLD);
    check_and_free(values, world_rank ? count : 0, 0, 1);
    MPI_Type_free(&swapped);
}

/* Rank 0 sends rank 1 more than 2 GiB, in a _c call with more than 2^31 elements if there is
 * one. */
static void huge_alltoallv(void)
{
    const int count = (1 << 28) + 1;
    expect_equal(world_size, 2);
    double *values = count_from(world_rank ? 7 : 0, count), nothing;
    double *out = world_rank ? &nothing : values, *in = world_rank ? values : &nothing;
    int sent = world_rank ? 0 : count, taken = count - sent;
    made(ALLTOALLV, BLOCKING);
#if HAS_LARGE_COUNTS
    MPI_Alltoallv_c(out, (MPI_Count[]){0, 8L * sent}, (MPI_Aint[]){0, 0}, MPI_BYTE, in,
                    (MPI_Count[]){8L * taken, 0}, (MPI_Aint[]){0, 0}, MPI_BYTE, MPI_COMM_WORLD);
#else
    MPI_Alltoallv(out, (int[]){0, sent}, (int[]){0, 0}, MPI_DOUBLE, in, (int[]){taken, 0},
                  (int[]){0, 0}, MPI_DOUBLE, MPI_COMM_WORLD);
#endif
    check_and_free(values, count, 0, 1);
}

HARNESS_MAIN(CASE(bcast_in_other_units), CASE(huge_bcast), CASE(huge_gather), CASE(huge_allreduce),
             CASE(huge_scattered_element), CASE(huge_alltoallv))
