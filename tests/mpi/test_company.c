/* Tests choir beside the rest of MPI: MPI-IO, one-sided calls, MPI_Alloc_mem, intercommunicators
 * and spawned processes. */
#include "harness/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The host's own collectives may come back through choir's entry points. */
static void file_io(void)
{
    enum {
        COUNT = 5000
    };
    char path[4096];
    snprintf(path, sizeof path, "%s.data", getenv("TEST_LEDGER"));
    static int out[COUNT], in[COUNT];
    for (int i = 0; i < COUNT; i++)
        out[i] = i * world_size + world_rank;
    MPI_Datatype interleaved;
    MPI_Type_vector(COUNT, 1, world_size, MPI_INT, &interleaved);
    MPI_Type_commit(&interleaved);

    MPI_File file;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, world_rank * (MPI_Offset)sizeof(int), MPI_INT, interleaved, "native",
                      MPI_INFO_NULL);
    MPI_File_write_all(file, out, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    check_world();
    MPI_File_sync(file);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_read_at_all(file, world_rank * COUNT, in, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    for (int i = 0; i < COUNT; i++)
        expect_equal(in[i], world_rank * COUNT + i);
    MPI_Type_free(&interleaved);
}

/* The target of the last access is already in a collective, and may have to serve it from there. */
static void one_sided(void)
{
    MPI_Win window;
    int *exposed, found = -1;
    MPI_Win_allocate(sizeof *exposed, sizeof *exposed, MPI_INFO_NULL, MPI_COMM_WORLD, &exposed,
                     &window);
    MPI_Win_fence(0, window);
    MPI_Put(&world_rank, 1, MPI_INT, (world_rank + 1) % world_size, 0, 1, MPI_INT, window);
    try_communicator(MPI_COMM_WORLD, 0, 10);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    expect_equal(*exposed, (world_rank + world_size - 1) % world_size);
    check_world();
    if (world_rank > 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Fetch_and_op(&(int){0}, &found, MPI_INT, 0, 0, MPI_SUM, window);
        MPI_Win_unlock(0, window);
        expect_equal(found, world_size - 1);
    }
    check_world();
    MPI_Win_free(&window);
}

static void allocated_memory(void)
{
    const int count = 300000;
    int *values;
    MPI_Alloc_mem(count * (MPI_Aint)sizeof *values, MPI_INFO_NULL, &values);
    for (int i = 0; i < count; i++)
        values[i] = i;
    made(ALLREDUCE, BLOCKING);
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++)
        expect_equal(values[i], i * world_size);
    MPI_Free_mem(values);
}

/* Each side gets the other's sum. */
static void expect_remote_size(MPI_Comm bridge)
{
    int sums[2], size;
    MPI_Request request;
    MPI_Comm_remote_size(bridge, &size);
    MPI_Allreduce(&(int){1}, &sums[0], 1, MPI_INT, MPI_SUM, bridge);
    MPI_Iallreduce(&(int){1}, &sums[1], 1, MPI_INT, MPI_SUM, bridge, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_equal(sums[0], size);
    expect_equal(sums[1], size);
}

static void intercommunicators(void)
{
    MPI_Comm half, bridge, copy;
    int side = world_rank > 0, value = side ? 0 : 42;
    MPI_Comm_split(MPI_COMM_WORLD, side, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, !side, 9, &bridge);
    MPI_Comm_dup(bridge, &copy);
    expect_remote_size(copy);
    MPI_Bcast(&value, 1, MPI_INT, side ? 0 : MPI_ROOT, bridge);
    expect_equal(value, 42);
    MPI_Comm_free(&copy);
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&half);
}

/* The children run this same case. */
static void spawn(void)
{
    MPI_Comm bridge, all;
    MPI_Comm_get_parent(&bridge);
    bool child = bridge != MPI_COMM_NULL;
    if (child) {
        unsetenv("TEST_LEDGER");
    } else {
        char *program = realpath("/proc/self/exe", NULL);
        char *arguments[] = {"run", program, "spawn", NULL};
        bool bare = option("bare", 0); /* the children have no choir */
        MPI_Comm_spawn(bare ? program : getenv("TEST_CHOIR"), arguments + (bare ? 2 : 0), 2,
                       MPI_INFO_NULL, 0, MPI_COMM_WORLD, &bridge, MPI_ERRCODES_IGNORE);
        free(program);
    }
    check_world();
    expect_remote_size(bridge);
    int size, sum = 1;
    MPI_Intercomm_merge(bridge, child, &all);
    MPI_Comm_size(all, &size);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, all);
    expect_equal(sum, size);
    MPI_Comm_free(&all);
    MPI_Comm_disconnect(&bridge);
}

HARNESS_MAIN(CASE(file_io), CASE(one_sided), CASE(allocated_memory), CASE(intercommunicators),
             CASE(spawn))
