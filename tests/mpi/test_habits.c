/* Tests what MPI forbids or leaves open, and programs do all the same because hosts run it. */
#include "harness/trial.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    MOST_RANKS = 64
};

static char letter_of(int from, int to)
{
    return (char)('a' + (from * 5 + to) % 26);
}

static int sent_between(int from, int to, int most)
{
    return 1 + (from + 2 * to) % 3 * (most - 1) / 2;
}

struct bounded {
    enum collective collective;
    int most, room, step; /* `step` is 2 for a receive type with gaps */
    char *in, *out;
    int counts[MOST_RANKS], rooms[MOST_RANKS], places[MOST_RANKS];
};

static bool counts_differ(enum collective c)
{
    return c == GATHERV || c == SCATTERV || c == ALLTOALLV || c == ALLGATHER || c == ALLGATHERV ||
           (c == GATHER && option("one_node", 0));
}

static int length_of(const struct bounded *b, int from, int to)
{
    return counts_differ(b->collective) ? sent_between(from, to, b->most) : b->most;
}

static void call_bounded(const struct bounded *b, MPI_Datatype type)
{
    MPI_Comm comm = MPI_COMM_WORLD;
    const int *n = b->counts, *at = b->places;
    made(b->collective, BLOCKING);
    if (b->collective == GATHER)
        MPI_Gather(b->in, n[0], MPI_CHAR, b->out, b->room, type, 0, comm);
    else if (b->collective == GATHERV)
        MPI_Gatherv(b->in, n[0], MPI_CHAR, b->out, b->rooms, at, type, 0, comm);
    else if (b->collective == SCATTER)
        MPI_Scatter(b->in, n[0], MPI_CHAR, b->out, b->room, type, 0, comm);
    else if (b->collective == SCATTERV)
        MPI_Scatterv(b->in, n, at, MPI_CHAR, b->out, b->room, type, 0, comm);
    else if (b->collective == ALLGATHER)
        MPI_Allgather(b->in, n[0], MPI_CHAR, b->out, b->room, type, comm);
    else if (b->collective == ALLGATHERV)
        MPI_Allgatherv(b->in, n[0], MPI_CHAR, b->out, b->rooms, at, type, comm);
    else if (b->collective == ALLTOALL)
        MPI_Alltoall(b->in, n[0], MPI_CHAR, b->out, b->room, type, comm);
    else
        MPI_Alltoallv(b->in, n, at, MPI_CHAR, b->out, b->rooms, at, type, comm);
}

static void run_bounded(struct bounded b)
{
    enum collective c = b.collective;
    describe("%s of up to %d bytes into %d, step %d", collective_name(c), b.most, b.room, b.step);
    size_t bytes = (size_t)world_size * (size_t)b.room;
    b.in = allocate(bytes, 1);
    b.out = memset(allocate(bytes, 2), '.', 2 * bytes);
    bool packed = c == SCATTER || c == ALLTOALL;
    for (int to = 0; to < world_size; to++) {
        b.counts[to] = length_of(&b, world_rank, to);
        b.rooms[to] = b.room;
        b.places[to] = to * b.room;
        memset(b.in + (packed ? to * b.most : b.places[to]), letter_of(world_rank, to),
               (size_t)b.counts[to]);
    }
    MPI_Datatype type;
    MPI_Type_create_resized(MPI_CHAR, 0, b.step, &type);
    MPI_Type_commit(&type);
    call_bounded(&b, b.step == 1 ? MPI_CHAR : type);
    MPI_Type_free(&type);

    int senders = c == SCATTER || c == SCATTERV          ? 1
                  : collective_has_root(c) && world_rank ? 0
                                                         : world_size;
    int as = c == ALLGATHER || c == ALLGATHERV ? 0 : world_rank;
    for (int i = 0; i < 2 * (int)bytes; i++) {
        int from = i / b.step / b.room;
        bool sent =
            i % b.step == 0 && from < senders && i / b.step % b.room < length_of(&b, from, as);
        expect(b.out[i] == (sent ? letter_of(from, as) : '.'), "byte %d is %c", i, b.out[i]);
    }
    free(b.in);
    free(b.out);
}

/* A receive count may be larger than what is sent, as in point-to-point calls. Across nodes,
 * though, a scatter's ranks must agree on the size. */
static void receive_counts_are_upper_bounds(void)
{
    static const int sizes[][2] = {{9, 12},       {100, 3000},     {100, 100000},
                                   {3000, 20000}, {40000, 300000}, {250000, 300000}};
    for (enum collective c = ALLGATHER; c <= ALLTOALLV; c++)
        for (size_t i = 0; i < 2 * LENGTH(sizes) && (c != SCATTER || option("one_node", 0)); i++)
            run_bounded(
                (struct bounded){c, sizes[i / 2][0], sizes[i / 2][1], .step = 1 + (int)i % 2});
}

/* First the two sides have the same bytes, and then the same count. */
static void types_of_two_sizes(void)
{
    for (int pairs = 1; pairs <= 2; pairs++) {
        int own[] = {10 * world_rank + 1, 10 * world_rank + 2}, all[4 * MOST_RANKS] = {0};
        made(GATHER, BLOCKING);
        MPI_Gather(own, 2, MPI_INT, all, pairs, MPI_2INT, 0, MPI_COMM_WORLD);
        for (int i = 0; world_rank == 0 && i < 2 * pairs * world_size; i++)
            expect_equal(all[i], i % (2 * pairs) < 2 ? 10 * (i / (2 * pairs)) + i % 2 + 1 : 0);
    }
}

static void answer(const char *call, int error, int found, int right)
{
    int class;
    MPI_Error_class(error, &class);
    expect(error || world_rank != 1 || found == right, "%s gave %d", call, found);
    if (world_rank == 1)
        printf("answer to %s with one buffer: class %d\n", call, class);
}

/* check-one-buffer runs this on two ranks. A root whose call is refused leaves the other rank's
 * data unread, so each call has its own communicator. They are not freed, or a host might give that
 * data to a later one. */
static void one_buffer_twice(void)
{
    MPI_Comm comms[6];
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN); /* where Open MPI takes some */
    for (size_t i = 0; i < LENGTH(comms); i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        MPI_Comm_set_errhandler(comms[i], MPI_ERRORS_RETURN);
    }
    int v[6][2] = {{1, 1}, {1, 1}, {1, 1}, {1, 1}, {5, 7}, {5, 7}};
    int error = MPI_Reduce(v[0], v[0], 1, MPI_INT, MPI_SUM, 1, comms[0]);
    answer("reduce", error, v[0][0], 2);
    error = MPI_Allreduce(v[1], v[1], 1, MPI_INT, MPI_SUM, comms[1]);
    answer("allreduce of 1", error, v[1][0], 2);
    error = MPI_Allreduce(v[2], v[2], 2, MPI_INT, MPI_SUM, comms[2]);
    answer("allreduce of 2", error, v[2][1], 2);
    error = MPI_Scan(v[3], v[3], 1, MPI_INT, MPI_SUM, comms[3]);
    answer("scan", error, v[3][0], 2);
    v[4][1 - world_rank] = v[5][1 - world_rank] = 0;
    error = MPI_Gather(&v[4][world_rank], 1, MPI_INT, v[4], 1, MPI_INT, 1, comms[4]);
    answer("gather", error, v[4][0], 5);
    error = MPI_Allgather(&v[5][world_rank], 1, MPI_INT, v[5], 1, MPI_INT, comms[5]);
    answer("allgather", error, v[5][0], 5);
}

static long resident_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* Nothing in these calls makes a sender wait, so 100 MB would pile up at the collector. */
static void senders_run_ahead_of_a_collector(void)
{
    enum {
        LONG = 256,
        CALLS = 100000
    };
    static int in[LONG], out[MOST_RANKS * LONG];
    int sends[MOST_RANKS] = {LONG}, zeros[MOST_RANKS] = {0}, rooms[MOST_RANKS], at[MOST_RANKS];
    for (int rank = 0; rank < world_size; rank++) {
        rooms[rank] = world_rank ? 0 : LONG;
        at[rank] = rank * LONG;
    }
    long before = resident_kib();
    for (int call = 0; call < CALLS; call++) {
        in[LONG - 1] = call + world_rank;
        made(ALLTOALLV, BLOCKING);
        MPI_Alltoallv(in, sends, zeros, MPI_INT, out, rooms, at, MPI_INT, MPI_COMM_WORLD);
        for (int rank = 0; world_rank == 0 && rank < world_size; rank++)
            expect_equal(out[rank * LONG + LONG - 1], call + rank);
        for (double start = MPI_Wtime(); world_rank == 0 && MPI_Wtime() < start + 4e-6;)
            continue;
    }
    expect(resident_kib() - before < 8192, "memory grew by %ld KiB", resident_kib() - before);
}

/* choir times its copies in some of these, and must divide by no count of bytes that is 0. */
static void only_the_own_block_under_traps(void)
{
    enum {
        LONG_BLOCK = 600000
    };
    char *data = allocate(2, LONG_BLOCK);
    int *counts = allocate(2 * (size_t)world_size, sizeof *counts), *places = counts + world_size;
    counts[world_rank] = LONG_BLOCK;
    feenableexcept(FE_DIVBYZERO | FE_INVALID);
    for (char call = 0; call < 40; call++) {
        data[LONG_BLOCK - 1] = call;
        made(ALLTOALLV, BLOCKING);
        MPI_Alltoallv(data, counts, places, MPI_BYTE, data + LONG_BLOCK, counts, places, MPI_BYTE,
                      MPI_COMM_WORLD);
        expect_equal(data[2 * LONG_BLOCK - 1], call);
    }
    fedisableexcept(FE_DIVBYZERO | FE_INVALID);
    free(counts);
    free(data);
}

HARNESS_MAIN(CASE(only_the_own_block_under_traps), CASE(receive_counts_are_upper_bounds),
             CASE(one_buffer_twice), CASE(types_of_two_sizes),
             CASE(senders_run_ahead_of_a_collector))
