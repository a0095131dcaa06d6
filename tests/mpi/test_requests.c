/* Tests that the requests of nonblocking and persistent collectives behave as ordinary requests: in
 * every Wait, Test and Start call, by the thousand, and after their objects have been freed. */
#include "harness/trial.h"

#include <stdlib.h>

static struct call_spec spec_in_form(enum form form, MPI_Comm comm, uint64_t seed, ptrdiff_t most)
{
    struct call_spec spec = call_spec_at_random(comm, seed, most);
    spec.form = form;
    return spec;
}

/* The kinds of request in one array. */
enum {
    NULL_FIRST,
    OURS,
    RECEIVE,
    PERSISTENT_ONE,
    IDLE, /* persistent, and not started */
    SEND,
    PERSISTENT_TWO,
    PERSISTENT_RECEIVE,
    PERSISTENT_SEND,
    MIXED
};

struct mixture {
    int method;
    MPI_Request requests[MIXED];
    struct trial trials[MIXED];
    int completions[MIXED];
    int received[MIXED];
};

static bool is_trial(int kind)
{
    return kind == OURS || kind == PERSISTENT_ONE || kind == PERSISTENT_TWO;
}

static bool is_persistent(int kind)
{
    return kind >= PERSISTENT_ONE && kind != SEND;
}

static bool is_active(int kind)
{
    return kind != NULL_FIRST && kind != IDLE;
}

/* Results must be there as soon as a request is reported complete. */
static void completed(struct mixture *mixture, int kind, const MPI_Status *status)
{
    expect(kind >= 0 && kind < MIXED && is_active(kind), "request %d cannot complete", kind);
    mixture->completions[kind]++;
    if (is_trial(kind))
        trial_check(&mixture->trials[kind]);
    if (kind == RECEIVE || kind == PERSISTENT_RECEIVE) {
        describe("request %d, completed by method %d", kind, mixture->method);
        expect_equal(status->MPI_TAG, kind);
        expect_equal(status->MPI_SOURCE, (world_rank + world_size - 1) % world_size);
        expect_equal(mixture->received[kind], status->MPI_SOURCE);
    }
}

static void all_completed(struct mixture *mixture, const MPI_Status *statuses)
{
    for (int kind = 0; kind < MIXED; kind++)
        if (is_active(kind))
            completed(mixture, kind, &statuses[kind]);
}

enum method {
    WAIT,
    TEST,
    GET_STATUS,
    WAIT_ALL,
    TEST_ALL,
    WAIT_ANY,
    TEST_ANY,
    WAIT_SOME,
    TEST_SOME,
    METHODS
};

static void complete_each(struct mixture *mixture, enum method method)
{
    MPI_Status statuses[MIXED];
    for (int turn = 0; turn < MIXED; turn++) {
        int kind = (turn + 2 * world_rank) % MIXED, done = method == WAIT;
        MPI_Request *request = &mixture->requests[kind];
        while (!done)
            if (method == TEST)
                MPI_Test(request, &done, &statuses[kind]);
            else
                MPI_Request_get_status(*request, &done, &statuses[kind]);
        if (method == GET_STATUS && is_trial(kind))
            trial_check(&mixture->trials[kind]);
        /* MVAPICH and Intel MPI give a persistent receive's status only once. */
        if (method != TEST)
            MPI_Wait(request, method == WAIT ? &statuses[kind] : MPI_STATUS_IGNORE);
    }
    all_completed(mixture, statuses);
}

static void complete_all(struct mixture *mixture, enum method method)
{
    MPI_Status statuses[MIXED];
    if (method == WAIT_ALL)
        MPI_Waitall(MIXED, mixture->requests, statuses);
    for (int done = method == WAIT_ALL; !done;)
        MPI_Testall(MIXED, mixture->requests, &done, statuses);
    all_completed(mixture, statuses);
}

static void complete_any(struct mixture *mixture, enum method method)
{
    for (;;) {
        MPI_Status status;
        int kind, done = 1;
        if (method == WAIT_ANY)
            MPI_Waitany(MIXED, mixture->requests, &kind, &status);
        else
            MPI_Testany(MIXED, mixture->requests, &kind, &done, &status);
        if (done && kind == MPI_UNDEFINED)
            return;
        if (done)
            completed(mixture, kind, &status);
    }
}

static void complete_some(struct mixture *mixture, enum method method)
{
    for (int count = 0; count != MPI_UNDEFINED;) {
        MPI_Status statuses[MIXED];
        int kinds[MIXED];
        (method == WAIT_SOME ? MPI_Waitsome : MPI_Testsome)(MIXED, mixture->requests, &count, kinds,
                                                            statuses);
        expect(count != 0 || method == TEST_SOME, "MPI_Waitsome returned with nothing");
        for (int i = 0; i < count; i++)
            completed(mixture, kinds[i], &statuses[i]);
    }
}

static void create_mixture(struct mixture *mixture, uint64_t seed, int next)
{
    for (int kind = 0; kind < MIXED; kind++) {
        struct call_spec spec = spec_in_form(kind == OURS ? NONBLOCKING : PERSISTENT,
                                             MPI_COMM_WORLD, mix(seed, (uint64_t)kind), 50000);
        if (is_trial(kind))
            trial_create(&mixture->trials[kind], &spec);
        mixture->requests[kind] = is_trial(kind) ? mixture->trials[kind].request : MPI_REQUEST_NULL;
    }
    PERSISTENT_CALL(Barrier)(MPI_COMM_WORLD, MPI_INFO_NULL, &mixture->requests[IDLE]);
    MPI_Recv_init(&mixture->received[PERSISTENT_RECEIVE], 1, MPI_INT, MPI_ANY_SOURCE,
                  PERSISTENT_RECEIVE, MPI_COMM_WORLD, &mixture->requests[PERSISTENT_RECEIVE]);
    MPI_Send_init(&world_rank, 1, MPI_INT, next, PERSISTENT_RECEIVE, MPI_COMM_WORLD,
                  &mixture->requests[PERSISTENT_SEND]);
}

static void start_mixture(struct mixture *mixture, int next)
{
    MPI_Request *requests = mixture->requests;
    memset(mixture->completions, 0, sizeof mixture->completions);
    memset(mixture->received, -1, sizeof mixture->received);
    MPI_Irecv(&mixture->received[RECEIVE], 1, MPI_INT, MPI_ANY_SOURCE, RECEIVE, MPI_COMM_WORLD,
              &requests[RECEIVE]);
    trial_start(&mixture->trials[OURS]);
    requests[OURS] = mixture->trials[OURS].request;
    mixture->trials[OURS].request = MPI_REQUEST_NULL;
    trial_start(&mixture->trials[PERSISTENT_ONE]);
    trial_refill(&mixture->trials[PERSISTENT_TWO]);
    MPI_Startall(MIXED - PERSISTENT_TWO, &requests[PERSISTENT_TWO]);
    MPI_Isend(&world_rank, 1, MPI_INT, next, RECEIVE, MPI_COMM_WORLD, &requests[SEND]);
}

static void run_mixture(enum method method, uint64_t seed)
{
    struct mixture mixture = {.method = (int)method};
    int next = (world_rank + 1) % world_size;
    create_mixture(&mixture, seed, next);
    for (int round = 0; round < 2; round++) {
        start_mixture(&mixture, next);
        describe("method %d, seed %d", method, (int)seed);
        (method < WAIT_ALL    ? complete_each
         : method < WAIT_ANY  ? complete_all
         : method < WAIT_SOME ? complete_any
                              : complete_some)(&mixture, method);
        for (int kind = 0; kind < MIXED; kind++) {
            expect_equal(mixture.completions[kind], is_active(kind));
            expect_equal(mixture.requests[kind] != MPI_REQUEST_NULL, is_persistent(kind));
        }
    }
    for (int kind = 0; kind < MIXED; kind++)
        if (is_trial(kind)) {
            trial_destroy(&mixture.trials[kind]);
        } else if (is_persistent(kind)) {
            MPI_Request_free(&mixture.requests[kind]);
            expect(mixture.requests[kind] == MPI_REQUEST_NULL, "a freed request is not null");
        }
}

static void every_completion(void)
{
    for (uint64_t seed = 0; seed < 3 * METHODS; seed++)
        run_mixture((seed + (seed >= METHODS ? (uint64_t)world_rank : 0)) % METHODS, seed);
}

/* Each rank starts only after the one before it has, so a start that waited would hang. Nor may an
 * allreduce be complete before the last rank has started it. */
static void starting_never_waits(void)
{
    for (enum collective c = 0; c < GLOBAL_COLLECTIVES; c++)
        for (enum form form = NONBLOCKING; form < FORMS; form++) {
            struct trial trial;
            struct call_spec spec = {.collective = c, .form = form, .amount = c % 2 ? 100000 : 8};
            MPI_Comm_dup(MPI_COMM_WORLD, &spec.comm);
            trial_create(&trial, &spec);
            if (world_rank > 0)
                hear(world_rank - 1);
            trial_start(&trial);
            if (world_rank < world_size - 1) {
                int done = 0;
                if (c == ALLREDUCE || c == BARRIER)
                    MPI_Test(&trial.request, &done, MPI_STATUS_IGNORE);
                expect(!done, "complete before the last rank has started");
                tell(world_rank + 1);
            }
            trial_end(&trial);
            MPI_Comm_free(&spec.comm);
        }
}

/* Visits each index below a prime count once, in an order of this rank's own. */
static int shuffled(int turn, int count)
{
    return (turn * (1 + 7 * world_rank) + 3 * world_rank) % count;
}

static void thousands_in_flight(void)
{
    const int count = 3001;
    struct trial *trials = allocate(count, sizeof *trials);
    MPI_Comm comms[2] = {MPI_COMM_WORLD};
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
    /* Rank 0 has the first thousand in flight before another rank has any. */
    if (world_rank > 0)
        hear(0);
    for (int i = 0; i < count; i++) {
        struct call_spec spec = spec_in_form(NONBLOCKING, comms[i % 3 == 0], (uint64_t)i, 1500);
        trial_begin(&trials[i], &spec);
        for (int rank = 1; i == 1000 && world_rank == 0 && rank < world_size; rank++)
            tell(rank);
        if (i > 1000 && i % 900 == 0)
            check_world();
    }
    for (int turn = 0; turn < count; turn++)
        trial_end(&trials[shuffled(turn, count)]);
    MPI_Comm_free(&comms[1]);
    free(trials);
}

static void start_in_own_order(int count, ptrdiff_t most)
{
    struct trial *trials = allocate((size_t)count, sizeof *trials);
    for (int i = 0; i < count; i++) {
        struct call_spec spec = spec_in_form(PERSISTENT, MPI_COMM_WORLD, (uint64_t)i + 77, most);
        trial_create(&trials[i], &spec);
    }
    for (int round = 0; round < 2; round++) {
        for (int turn = 0; turn < count; turn++)
            trial_start(&trials[shuffled(turn, count)]);
        check_world();
        for (int i = 0; i < count; i++)
            trial_finish(&trials[i]);
    }
    for (int turn = 0; turn < count; turn++)
        trial_destroy(&trials[shuffled(turn, count)]);
    free(trials);
}

static void persistent_in_any_order(void)
{
    start_in_own_order(37, 200000);
}

static void more_persistent_than_channels(void)
{
    start_in_own_order(307, 3000);
}

/* New objects are made at once, since they tend to take over the freed ones' handles. */
static void objects_freed_meanwhile(void)
{
    for (uint64_t seed = 0; seed < 4 * GLOBAL_COLLECTIVES; seed++) {
        struct trial trial, other;
        struct call_spec spec = {.collective = seed / 4,
                                 .form = seed % 2 ? PERSISTENT : NONBLOCKING,
                                 .values = ORDERED,
                                 .amount = seed % 4 < 2 ? 8 : 40000,
                                 .send_layout = LAYOUT_PERMUTED,
                                 .receive_layout = LAYOUT_SCATTERED,
                                 .seed = seed};
        MPI_Comm_dup(MPI_COMM_WORLD, &spec.comm);
        trial_create(&trial, &spec);
        if (world_rank > 0)
            hear(world_rank - 1);
        trial_start(&trial);
        trial_free_handles(&trial);
        MPI_Comm_free(&spec.comm);
        trial_create(&other, &(struct call_spec){.comm = MPI_COMM_WORLD,
                                                 ALLREDUCE,
                                                 BLOCKING,
                                                 SUMMED,
                                                 8,
                                                 .receive_layout = LAYOUT_RESIZED});
        if (world_rank < world_size - 1)
            tell(world_rank + 1);
        trial_start(&other);
        if (spec.form == PERSISTENT) {
            trial_finish(&trial);
            trial_start(&trial);
        }
        trial_end(&trial);
        trial_end(&other);
    }
}

static void buffers_are_read_at_each_start(void)
{
    int own = -2, *all = allocate((size_t)world_size, sizeof *all);
    MPI_Request request;
    made(GATHER, PERSISTENT);
    PERSISTENT_CALL(Gather)
    (&own, 1, MPI_INT, all, 1, MPI_INT, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    for (int offset = 0; offset <= 100; offset += 100) {
        own = world_rank + offset;
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        for (int rank = 0; rank < world_size && world_rank == 0; rank++)
            expect_equal(all[rank], rank + offset);
    }
    MPI_Request_free(&request);
    free(all);
}

HARNESS_MAIN(CASE(every_completion), CASE(starting_never_waits), CASE(thousands_in_flight),
             CASE(persistent_in_any_order), CASE(more_persistent_than_channels),
             CASE(objects_freed_meanwhile), CASE(buffers_are_read_at_each_start))
