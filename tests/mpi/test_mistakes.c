/* Tests calls that do not match, each on a communicator of its own. The last rank is the one that
 * differs. Each case prints a pattern, and check-mistakes requires exactly one message of choir's
 * for it.
 * Options: form=N */
#include "harness/trial.h"

#include <stdio.h>

static int handled, handled_class;

static void note_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    handled++;
    MPI_Error_class(*code, &handled_class);
}

static MPI_Comm open_comm(const char *pattern)
{
    MPI_Comm comm;
    MPI_Errhandler handler;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    handled = handled_class = 0;
    if (world_rank == 0 && pattern)
        printf("message: %s\n", pattern);
    return comm;
}

static bool is_odd_one(void)
{
    return world_rank == world_size - 1;
}

/* A persistent call is made by all ranks alike, so only its arguments can differ. */
static enum form form_of_cases(bool same_collective)
{
    enum form form = option("form", BLOCKING);
    return form == PERSISTENT && !same_collective ? NONBLOCKING : form;
}

static struct call_spec spec_of(enum collective collective, ptrdiff_t amount)
{
    return (struct call_spec){MPI_COMM_NULL, collective, form_of_cases(true),
                              DOUBLES,       amount,     .even = true};
}

/* Success must mean right data, and an error must have been to the handler. */
static int attempt(const struct call_spec *spec, struct trial *trial)
{
    int error = trial_create(trial, spec);
    error = error ? error : trial_start(trial);
    if (!error && spec->form != BLOCKING)
        error = MPI_Wait(&trial->request, MPI_STATUS_IGNORE);
    expect_equal(handled, error != MPI_SUCCESS);
    if (!error)
        trial_check(trial);
    return error;
}

/* Checks that the mistake was found quickly, and that some rank got an error of this class. The
 * call's buffers are not freed, since after an error the host may still be sending from them. */
static void conclude(MPI_Comm comm, double start, int class)
{
    expect(MPI_Wtime() - start < 5, "the call took %.1f s", MPI_Wtime() - start);
    expect(!handled || handled_class == class, "the error's class is %d", handled_class);
    MPI_Allreduce(MPI_IN_PLACE, &handled, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    expect(handled > 0, "no rank got an error");
    MPI_Comm_free(&comm);
}

static void differ(struct call_spec usual, struct call_spec odd, int class, const char *pattern)
{
    struct trial trial;
    struct call_spec spec = is_odd_one() ? odd : usual;
    spec.form = form_of_cases(usual.collective == odd.collective);
    spec.comm = open_comm(pattern);
    double start = MPI_Wtime();
    attempt(&spec, &trial);
    if (trial.request != MPI_REQUEST_NULL)
        MPI_Request_free(&trial.request);
    conclude(spec.comm, start, class);
}

static void sizes(void)
{
    differ(spec_of(BCAST, 100), spec_of(BCAST, 2), MPI_ERR_TRUNCATE, "800 bytes.*16 bytes");
    differ(spec_of(BCAST, 12), spec_of(BCAST, 12500), MPI_ERR_TRUNCATE, "96 bytes.*100000 bytes");
    differ(spec_of(BCAST, 1 << 18), spec_of(BCAST, 1 << 19), MPI_ERR_TRUNCATE,
           "2097152 bytes.*4194304 bytes");
    differ(spec_of(ALLREDUCE, 2), spec_of(ALLREDUCE, 4), MPI_ERR_TRUNCATE,
           "allreduce.*16 bytes.*allreduce.*32 bytes");
    differ(spec_of(ALLREDUCE, 50000), spec_of(ALLREDUCE, 100000), MPI_ERR_TRUNCATE,
           "400000 bytes.*800000 bytes");
    differ(spec_of(GATHER, 3), spec_of(GATHER, 32), MPI_ERR_TRUNCATE, "gather.*(256.*24|24.*256)");
    differ(spec_of(GATHERV, 5), spec_of(GATHERV, 33), MPI_ERR_TRUNCATE, "gatherv.*264.*40");
    differ(spec_of(SCATTERV, 9000), spec_of(SCATTERV, 6), MPI_ERR_TRUNCATE, "scatterv.*72000.*48");
}

static void collectives(void)
{
    differ(spec_of(ALLREDUCE, 1), spec_of(BARRIER, 0), MPI_ERR_OTHER,
           "allreduce.*8 bytes.*barrier");
    differ(spec_of(BCAST, 7), spec_of(ALLREDUCE, 7), MPI_ERR_OTHER, "bcast.*allreduce.*56 bytes");
}

static void roots_and_operations(void)
{
    struct call_spec odd = spec_of(REDUCE, 9);
    odd.root = world_size - 1;
    differ(spec_of(REDUCE, 9), odd, MPI_ERR_ROOT, "72 bytes.*root 0.*72 bytes.*root [1-9]");
    struct call_spec usual = spec_of(ALLREDUCE, 11);
    usual.values = WORDS;
    odd = usual;
    odd.values = SUMMED;
    differ(usual, odd, MPI_ERR_OP, "44 bytes, MPI_SUM.*44 bytes, a user's operation");
}

/* On two ranks neither receives or waits, so only the next call can tell. */
static void two_roots_of_a_bcast(void)
{
    MPI_Comm comm = open_comm("bcast .13 bytes, root 0.*bcast .13 bytes, root [1-9]");
    char text[13] = "";
    double start = MPI_Wtime();
    if (!MPI_Bcast(text, sizeof text, MPI_CHAR, is_odd_one() ? world_rank : 0, comm))
        expect(MPI_Barrier(comm), "the barrier succeeded");
    conclude(comm, start, MPI_ERR_ROOT);
}

static void blocks_that_never_come(void)
{
    int counts[64] = {0}, zeros[64] = {0}, in = 0, out;
    MPI_Comm comm = open_comm("alltoallv and waits for data.*sends it none");
    double start = MPI_Wtime();
    /* These two wait for each other. */
    if (world_rank == 0 || is_odd_one())
        counts[world_size - 1 - world_rank] = 1;
    MPI_Alltoallv(&in, zeros, zeros, MPI_INT, &out, counts, zeros, MPI_INT, comm);
    conclude(comm, start, MPI_ERR_OTHER);

    comm = open_comm("gatherv .root 0. and waits for data.*sends it none");
    start = MPI_Wtime();
    MPI_Gatherv(&in, 0, MPI_INT, &out, counts, zeros, MPI_INT, 0, comm);
    conclude(comm, start, MPI_ERR_OTHER);
}

/* Every other block comes, so an algorithm that passes blocks on still has all its messages. With
 * after=N, so many right calls come first, and the receiver has a plan that it has used. */
static void one_block_is_missing(void)
{
    int last = world_size - 1, ones[64], holed[64], places[64], in[64] = {0}, out[64];
    for (int rank = 0; rank < world_size; rank++) {
        ones[rank] = 1;
        holed[rank] = rank != 0;
        places[rank] = rank;
    }
    MPI_Comm comm = open_comm("rank 0 called alltoallv and waits for data.*sends it none");
    for (int call = 0; call < option("after", 0); call++)
        MPI_Alltoallv(in, ones, places, MPI_INT, out, ones, places, MPI_INT, comm);
    double start = MPI_Wtime();
    MPI_Alltoallv(in, is_odd_one() ? holed : ones, places, MPI_INT, out, ones, places, MPI_INT,
                  comm);
    conclude(comm, start, MPI_ERR_OTHER);

    comm = open_comm("rank 0 called gatherv .root 0. and waits for data.*sends it none");
    for (int call = 0; call < option("after", 0); call++)
        MPI_Gatherv(in, 1, MPI_INT, out, ones, places, MPI_INT, 0, comm);
    start = MPI_Wtime();
    MPI_Gatherv(in, !is_odd_one(), MPI_INT, out, ones, places, MPI_INT, 0, comm);
    conclude(comm, start, MPI_ERR_OTHER);

    comm = open_comm("rank 0 called scatterv .* and waits for data.*sends it none");
    for (int call = 0; call < option("after", 0); call++)
        MPI_Scatterv(in, ones, places, MPI_INT, out, 1, MPI_INT, last, comm);
    start = MPI_Wtime();
    MPI_Scatterv(in, holed, places, MPI_INT, out, 1, MPI_INT, last, comm);
    conclude(comm, start, MPI_ERR_OTHER);
}

/* The block is beyond the host's eager limit, so its sender waits. */
static void a_long_block_is_unwanted(void)
{
    static char in[100000];
    char out;
    int sent[64] = {is_odd_one() ? sizeof in : 0}, zeros[64] = {0};
    MPI_Comm comm = open_comm("alltoallv, rank [1-9] sent 100000 bytes and rank 0 had room for 0");
    double start = MPI_Wtime();
    MPI_Alltoallv(in, sent, zeros, MPI_CHAR, &out, zeros, zeros, MPI_CHAR, comm);
    conclude(comm, start, MPI_ERR_TRUNCATE);

    comm = open_comm("gatherv .root 0., rank [1-9] sent 100000 bytes and rank 0 had room for 0");
    start = MPI_Wtime();
    MPI_Gatherv(in, sent[0], MPI_CHAR, &out, zeros, zeros, MPI_CHAR, 0, comm);
    conclude(comm, start, MPI_ERR_TRUNCATE);
}

/* In a ring, the first and the last rank wait for each other. */
static void neighbours_send_nothing(void)
{
    int sent[2] = {0}, wanted[2] = {world_rank == 0, is_odd_one()}, places[2] = {0, 1};
    int in[2] = {0}, out[2];
    MPI_Comm ring, comm = open_comm("neighbor_alltoallv and waits for data.*sends it none");
    MPI_Cart_create(comm, 1, &world_size, &(int){true}, false, &ring);
    MPI_Comm_free(&comm);
    double start = MPI_Wtime();
    MPI_Neighbor_alltoallv(in, sent, places, MPI_INT, out, wanted, places, MPI_INT, ring);
    conclude(ring, start, MPI_ERR_OTHER);
}

/* Two edges lead from each rank to the next, and only the second has a block. `wanted` are the
 * counts of rank 0. */
static int call_on_two_edges(MPI_Comm *comm, const char *pattern, const int wanted[2], int out[2])
{
    int next = (world_rank + 1) % world_size, previous = (world_rank + world_size - 1) % world_size;
    int weights[2] = {1, 1}, sent[2] = {0, 1}, places[2] = {0, 1}, in[2] = {1, 2};
    MPI_Comm parent = open_comm(pattern);
    MPI_Dist_graph_create_adjacent(parent, 2, (int[]){previous, previous}, weights, 2,
                                   (int[]){next, next}, weights, MPI_INFO_NULL, false, comm);
    MPI_Comm_free(&parent);
    return MPI_Neighbor_alltoallv(in, sent, places, MPI_INT, out, world_rank ? sent : wanted,
                                  places, MPI_INT, *comm);
}

/* For edges that go as messages of their own. The block must not arrive in the first edge's
 * place. */
static void a_block_on_the_wrong_edge(void)
{
    MPI_Comm comm;
    int out[2] = {0};
    expect_equal(call_on_two_edges(&comm, NULL, (int[]){0, 1}, out), MPI_SUCCESS);
    expect(out[0] == 0 && out[1] == 2, "got %d and %d", out[0], out[1]);
    MPI_Comm_free(&comm);
    out[1] = 0;
    expect_equal(call_on_two_edges(&comm, NULL, (int[]){1, 1}, out), MPI_SUCCESS);
    expect(out[0] == 0 && out[1] == 2, "got %d and %d", out[0], out[1]);
    MPI_Comm_free(&comm);
    double start = MPI_Wtime();
    call_on_two_edges(&comm, "sent 4 bytes and rank 0 had room for 0", (int[]){1, 0}, out);
    conclude(comm, start, MPI_ERR_TRUNCATE);
}

/* For edges that go through shared memory, or that other ranks relay. */
static void one_edge_of_two_is_empty(void)
{
    MPI_Comm comm;
    int out[2];
    double start = MPI_Wtime();
    call_on_two_edges(&comm, "rank 0 called neighbor_alltoallv and waits.*sends it none",
                      (int[]){1, 1}, out);
    conclude(comm, start, MPI_ERR_OTHER);
}

static void own_block_too_long(void)
{
    char in[256] = "", out[64 * 12];
    MPI_Comm comm = open_comm("gather.*sent 256 bytes.*room for 12");
    double start = MPI_Wtime();
    MPI_Gather(in, sizeof in, MPI_CHAR, out, 12, MPI_CHAR, 0, comm);
    conclude(comm, start, MPI_ERR_TRUNCATE);
}

/* Each wait lasts long enough for choir to query the late ranks. One late rank is outside MPI. The
 * other waits in another call meanwhile, and so replies to all queries. */
static void a_late_rank_is_no_mistake(void)
{
    static const enum collective waiting[] = {ALLTOALLV, ALLREDUCE};
    MPI_Comm comm = open_comm(NULL);
    for (size_t i = 0; i < LENGTH(waiting); i++) {
        struct trial trial;
        struct call_spec spec = spec_of(waiting[i], 3);
        spec.comm = comm;
        expect_equal(trial_create(&trial, &spec), MPI_SUCCESS);
        if (world_rank == 0)
            sleep_microseconds(1800000);
        if (world_size > 2 && (world_rank == 0 || is_odd_one()))
            world_rank ? hear(0) : tell(world_size - 1);
        expect_equal(trial_start(&trial), MPI_SUCCESS);
        trial_end(&trial);
    }
    expect_equal(handled, 0);
    MPI_Comm_free(&comm);
}

/* The remaining cases end the job through the default error handler. */
static void fatal_sizes(void)
{
    int values[4] = {0};
    MPI_Allreduce(MPI_IN_PLACE, values, is_odd_one() ? 4 : 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    expect(false, "the call returned");
}

static void fatal_missing_call(void)
{
    if (!is_odd_one())
        MPI_Barrier(MPI_COMM_WORLD);
}

static void fatal_last_bcast(void)
{
    int value = 0;
    MPI_Bcast(&value, 1, MPI_INT, world_rank, MPI_COMM_WORLD);
}

/* Nobody waits or receives. */
static void last_reduce_on(MPI_Comm comm)
{
    int value = 1;
    if (is_odd_one())
        MPI_Reduce(&value, NULL, 1, MPI_INT, MPI_SUM, 0, comm);
}

static void fatal_last_reduce(void)
{
    last_reduce_on(MPI_COMM_WORLD);
}

static void fatal_unwanted_block(void)
{
    int in = 0, out = 0, sent[64] = {world_rank == 1}, none[64] = {0};
    MPI_Alltoallv(&in, sent, none, MPI_INT, &out, none, none, MPI_INT, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* By the time the mistake is found, the ranks have freed that communicator and many after it. */
static void fatal_reduce_long_ago(void)
{
    for (int i = 0; i < 40; i++) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        if (i == 0)
            last_reduce_on(comm);
        MPI_Comm_free(&comm);
    }
}

static void fatal_null_result(void)
{
    MPI_Reduce(&world_rank, NULL, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
}

static void fatal_root(void)
{
    MPI_Bcast(&(int){0}, 1, MPI_INT, is_odd_one() ? world_size : 0, MPI_COMM_WORLD);
}

HARNESS_MAIN(CASE(fatal_root), CASE(fatal_last_reduce), CASE(fatal_unwanted_block),
             CASE(fatal_reduce_long_ago), CASE(fatal_null_result), CASE(sizes), CASE(collectives),
             CASE(roots_and_operations), CASE(two_roots_of_a_bcast), CASE(blocks_that_never_come),
             CASE(one_block_is_missing), CASE(a_block_on_the_wrong_edge),
             CASE(one_edge_of_two_is_empty), CASE(a_long_block_is_unwanted),
             CASE(neighbours_send_nothing), CASE(own_block_too_long),
             CASE(a_late_rank_is_no_mistake), CASE(fatal_sizes), CASE(fatal_missing_call),
             CASE(fatal_last_bcast))
