/* Tests how much memory long calls take, how often they call a program's operation, and that a
 * communicator gets shared memory however many others exist. */
#include "harness/harness.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MOST_RANKS = 8,
    VALUES = 8 << 20,
    ALLOWED_KIB = 8192,
    PROMISED_KIB = 32768, /* by the manual, for any call across nodes */
    /* Both are less than one rank's block. */
    ALLOWED_ACROSS_NODES_KIB = 12288,
    ALLOWED_LATER_ACROSS_NODES_KIB = 16000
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

static void move_long_data(int *in, int *out, MPI_Datatype type, int step)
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
    for (int rank = 0; rank < world_size; rank++)
        places[rank] = rank * block;
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, type, out, counts, places, type, MPI_COMM_WORLD);
    expect_equal(*end, last + world_rank);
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
    /* Each call of the function must get at least 16 KiB. Across nodes it gets a segment, which may
     * be as short as 4 KiB. */
    expect(callbacks <= VALUES / (getenv("CHOIR_NODES") ? 1024 : 4096), "%ld calls of the function",
           callbacks);
    MPI_Reduce_scatter_block(MPI_IN_PLACE, in, block, type, op, MPI_COMM_WORLD);
    expect_equal(in[0], world_size * world_rank * block + ranks_sum);
}

/* Each side has 32 MiB of data, with gaps and without. Races begin at the eleventh call. */
static void long_calls_take_little_memory(void)
{
    const size_t room = 2 * sizeof(int) * VALUES;
    int *in = memset(allocate(room, 1), 1, room), *out = memset(allocate(room, 1), 1, room);
    bool one_node = !getenv("CHOIR_NODES");
    /* This counts what is in use at once. The next case counts the heap's holes too. */
    mallopt(M_MMAP_THRESHOLD, 128 * KIB);
    MPI_Op op;
    MPI_Op_create(add, 1, &op);
    long before = peak_kib();
    MPI_Datatype types[2];
    for (int i = 0; i < 2; i++) {
        MPI_Type_create_resized(MPI_INT, 0, (i + 1) * (MPI_Aint)sizeof(int), &types[i]);
        MPI_Type_commit(&types[i]);
    }
    for (int i = 0; i < 2; i++)
        move_long_data(in, out, types[i], 1 + i);
    expect(peak_kib() - before <= (one_node ? ALLOWED_KIB : ALLOWED_ACROSS_NODES_KIB),
           "calls took %ld KiB", peak_kib() - before);
    for (int lap = 0; lap < 2 * option("laps", 1); lap++) {
        reduce_long_data(in, out, types[lap % 2], 1 + lap % 2, op);
        move_long_data(in, out, types[lap % 2], 1 + lap % 2);
    }
    expect(peak_kib() - before <= (one_node ? ALLOWED_KIB : ALLOWED_LATER_ACROSS_NODES_KIB),
           "reductions and races took %ld KiB", peak_kib() - before);
    for (int i = 0; i < 2; i++)
        MPI_Type_free(&types[i]);
    MPI_Op_free(&op);
    free(in);
    free(out);
}

/* The calls have 128 MiB of data. In the reduce_scatter, the last rank's result covers nearly all
 * of its input. */
static void calls_in_place_take_no_copy(void)
{
    const int count = 4 * VALUES, ranks_sum = world_size * (world_size - 1) / 2;
    int *values = memset(allocate((size_t)count, sizeof(int)), 1, sizeof(int) * (size_t)count);
    int counts[MOST_RANKS], blocks[MOST_RANKS], places[MOST_RANKS], block = count / world_size;
    for (int rank = 0; rank < world_size; rank++) {
        counts[rank] = rank < world_size - 1 ? 1 : count - rank;
        blocks[rank] = block, places[rank] = rank * block;
    }
    long before = peak_kib();
    for (int call = 0; call < 22; call++) {
        for (int i = 0; i < count; i++)
            values[i] = i + world_rank;
        MPI_Reduce_scatter(MPI_IN_PLACE, values, counts, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        for (int i = 0; i < count; i += 1 + i / 64)
            expect_equal(values[i], i < counts[world_rank]
                                        ? world_size * (i + world_rank) + ranks_sum
                                        : i + world_rank);
        values[places[world_rank]] = call;
        MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_INT, values, blocks, places, MPI_INT,
                      MPI_COMM_WORLD);
        MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, values, block, MPI_INT, MPI_COMM_WORLD);
        expect_equal(values[places[world_rank]], call);
        for (int rank = 0; rank < world_size; rank++)
            values[places[rank]] = rank;
        MPI_Reduce_scatter_block(MPI_IN_PLACE, values, block, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        expect_equal(values[0], world_size * world_rank);
    }
    expect(peak_kib() - before <= PROMISED_KIB, "calls took %ld KiB", peak_kib() - before);
    free(values);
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

/* The scans show in the report what runs on a communicator that has been in use for a while. */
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

HARNESS_MAIN(CASE(calls_in_place_take_no_copy), CASE(long_calls_take_little_memory),
             CASE(a_long_reduce_gives_its_memory_back),
             CASE(the_thousandth_communicator_gets_shared_memory))
