/* What calls cost in memory and in calls of a program's function, and who gets shared memory. */
#include "harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MOST_RANKS = 8,
    VALUES = 8 << 20,
    ALLOWED_KIB = 8192,
    ALLOWED_ACROSS_NODES_KIB = 12288 /* less than one rank's block */
};

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static long resident_kib(void)
{
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    char line[128];
    if (file && fgets(line, sizeof line, file))
        pages = strtol(strchr(line, ' '), NULL, 10);
    expect(file && pages && !fclose(file), "cannot read /proc/self/statm");
    return pages * sysconf(_SC_PAGESIZE) / 1024;
}

static long callbacks;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature
static void add(void *in, void *inout, int *length, MPI_Datatype *type)
{
    MPI_Aint lower, extent;
    MPI_Type_get_extent(*type, &lower, &extent);
    for (ptrdiff_t i = 0, step = extent / (ptrdiff_t)sizeof(int); i < *length; i++)
        ((int *)inout)[i * step] += ((int *)in)[i * step];
    callbacks++;
}

static void number(int *values, int step)
{
    for (int i = 0; i < VALUES; i++)
        values[(ptrdiff_t)i * step] = i + world_rank;
}

static void move_long_data(int *in, int *out, MPI_Datatype type, int step, bool one_node)
{
    int block = VALUES / world_size, last = (world_size - 1) * block;
    int counts[MOST_RANKS], places[MOST_RANKS];
    MPI_Datatype types[MOST_RANKS];
    for (int rank = 0; rank < world_size; rank++) {
        counts[rank] = block;
        places[rank] = rank * block * step * (int)sizeof(int);
        types[rank] = type;
    }
    const int *end = &out[(ptrdiff_t)last * step];
    number(in, step);
    number(out, step);
    MPI_Bcast(out, VALUES, type, 0, MPI_COMM_WORLD);
    expect_equal(*end, last);
    MPI_Alltoallw(in, counts, places, types, out, counts, places, types, MPI_COMM_WORLD);
    expect_equal(*end, world_rank * block + world_size - 1);
    MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, out, counts, places, types, MPI_COMM_WORLD);
    expect_equal(*end, last + world_rank);
    MPI_Alltoall(MPI_IN_PLACE, 0, type, out, block, type, MPI_COMM_WORLD);
    expect_equal(*end, world_rank * block + world_size - 1);
    if (!one_node)
        return;
    MPI_Allgather(in, block, type, out, block, type, MPI_COMM_WORLD);
    expect_equal(*end, world_size - 1);
    MPI_Scatter(in, block, type, out, block, type, 0, MPI_COMM_WORLD);
    expect_equal(out[0], world_rank * block);
    MPI_Gather(in, block, type, out, block, type, 0, MPI_COMM_WORLD);
    expect_equal(*end, world_size - 1);
}

static void reduce_long_data(int *in, int *out, MPI_Datatype type, int step, MPI_Op op)
{
    int block = VALUES / world_size, ranks_sum = world_size * (world_size - 1) / 2;
    const int *end = &out[(ptrdiff_t)(VALUES - 1) * step];
    number(in, step);
    MPI_Scan(in, out, VALUES, type, op, MPI_COMM_WORLD);
    expect_equal(out[0], world_rank * (world_rank + 1) / 2);
    callbacks = 0;
    MPI_Allreduce(in, out, VALUES, type, op, MPI_COMM_WORLD);
    expect_equal(*end, world_size * (VALUES - 1) + ranks_sum);
    /* Each has 16 KiB at least. */
    expect(callbacks <= VALUES / 4096, "%ld calls of the function", callbacks);
    MPI_Reduce_scatter_block(MPI_IN_PLACE, in, block, type, op, MPI_COMM_WORLD);
    expect_equal(in[0], world_size * world_rank * block + ranks_sum);
}

/* Each side has 32 MiB of data, with gaps and without. */
static void long_calls_take_little_memory(void)
{
    const size_t room = 2 * sizeof(int) * VALUES;
    int *in = memset(allocate(room, 1), 1, room), *out = memset(allocate(room, 1), 1, room);
    bool one_node = !getenv("CHOIR_NODES");
    MPI_Op op;
    MPI_Op_create(add, 1, &op);
    long before = peak_kib();
    for (int step = 1; step <= 2; step++) {
        MPI_Datatype type;
        MPI_Type_create_resized(MPI_INT, 0, step * (MPI_Aint)sizeof(int), &type);
        MPI_Type_commit(&type);
        move_long_data(in, out, type, step, one_node);
        if (one_node)
            reduce_long_data(in, out, type, step, op);
        MPI_Type_free(&type);
    }
    expect(peak_kib() - before <= (one_node ? ALLOWED_KIB : ALLOWED_ACROSS_NODES_KIB),
           "calls took %ld KiB", peak_kib() - before);
    MPI_Op_free(&op);
    free(in);
    free(out);
}

static void a_long_reduce_gives_its_memory_back(void)
{
    const int count = 4 * VALUES;
    const size_t room = sizeof(int) * (size_t)count;
    int *in = memset(allocate(room, 1), 1, room), *out = memset(allocate(room, 1), 1, room);
    long before = resident_kib();
    for (int root = 0; root < world_size; root++)
        MPI_Reduce(in, out, count, MPI_INT, MPI_SUM, root, MPI_COMM_WORLD);
    expect_equal(out[count - 1], world_size * in[0]);
    expect(resident_kib() - before <= ALLOWED_KIB, "%ld KiB stayed", resident_kib() - before);
    free(in);
    free(out);
}

static void use(MPI_Comm comm, int calls)
{
    for (int call = 0; call < calls; call++)
        expect_equal(sum_of_ranks(comm), world_size * (world_size - 1) / 2);
}

/* Its scans show in the report what runs on a communicator that has been in use for a while. */
static void the_thousandth_communicator_gets_shared_memory(void)
{
    static MPI_Comm comms[1000];
    for (size_t i = 0; i < LENGTH(comms); i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (size_t i = 0; i < 2 * LENGTH(comms); i += 3) {
        MPI_Comm comm = comms[LENGTH(comms) - 1 - i % LENGTH(comms)];
        int sum = 0;
        use(comm, 20);
        made(SCAN, BLOCKING);
        MPI_Scan(&world_rank, &sum, 1, MPI_INT, MPI_SUM, comm);
        expect_equal(sum, world_rank * (world_rank + 1) / 2);
    }
    for (size_t i = 0; i < LENGTH(comms); i++) {
        use(comms[i], 1);
        MPI_Comm_free(&comms[i]);
    }
}

HARNESS_MAIN(CASE(long_calls_take_little_memory), CASE(a_long_reduce_gives_its_memory_back),
             CASE(the_thousandth_communicator_gets_shared_memory))
