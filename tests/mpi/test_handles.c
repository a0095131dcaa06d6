/* Tests handles that are freed without choir seeing it, and errors in an array of requests that
 * mixes choir's with the host's. */
#include "harness/trial.h"

static struct call_spec spec_on_world(enum collective collective, enum form form, ptrdiff_t amount)
{
    return (struct call_spec){
        .comm = MPI_COMM_WORLD, collective, form, WORDS, amount, .even = true};
}

static void datatypes_freed_unseen(void)
{
    for (int length = 1; length <= 8; length++) {
        int values[16];
        MPI_Datatype type;
        MPI_Request request;
        MPI_Type_vector(length, 1, 1 + length % 2, MPI_INT, &type);
        MPI_Type_commit(&type);
        for (int i = 0; i < 16; i++)
            values[i] = world_rank ? 0 : 7;
        if (world_rank == 0) /* so that the others free it while their calls are in flight */
            hear(1);
        made(BCAST, NONBLOCKING);
        MPI_Ibcast(values, 1, type, 0, MPI_COMM_WORLD, &request);
        UNSEEN(MPI_Type_free)(&type);
        if (world_rank == 1)
            tell(0);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        for (int i = 0, step = 1 + length % 2; world_rank && i < 16; i++)
            expect_equal(values[i], i % step == 0 && i / step < length ? 7 : 0);
    }
}

static void append_digits(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++) {
        int shift = 10;
        while (shift <= ((int *)out)[i])
            shift *= 10;
        ((int *)out)[i] += shift * ((int *)in)[i];
    }
}

static void add(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)out)[i] += ((int *)in)[i];
}

/* The launch forces an algorithm that is only for commutative operations, so the result is wrong if
 * choir takes the new operation for the freed one whose handle it has. */
static void operations_freed_unseen(void)
{
    int digits = 0;
    for (int rank = 0; rank < world_size; rank++)
        digits = 10 * digits + rank + 1;
    for (int turn = 0; turn < 4; turn++) {
        MPI_Op op;
        int values[64];
        for (int i = 0; i < 64; i++)
            values[i] = world_rank + 1;
        MPI_Op_create(turn % 2 ? append_digits : add, turn % 2 == 0, &op);
        made(ALLREDUCE, BLOCKING);
        MPI_Allreduce(MPI_IN_PLACE, values, 64, MPI_INT, op, MPI_COMM_WORLD);
        UNSEEN(MPI_Op_free)(&op);
        for (int i = 0; i < 64; i++)
            expect_equal(values[i], turn % 2 ? digits : world_size * (world_size + 1) / 2);
    }
}

static void communicators_freed_unseen(void)
{
    for (int turn = 0; turn < 4; turn++) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        try_communicator(comm, 1, 3);
        UNSEEN(MPI_Comm_free)(&comm);
        UNSEEN(MPI_Comm_split)(MPI_COMM_WORLD, world_rank, 0, &comm);
        expect_equal(sum_of_ranks(comm), world_rank);
        MPI_Comm_free(&comm);
    }
}

static void requests_freed_unseen(void)
{
    for (int turn = 0; turn < 4; turn++) {
        MPI_Request request;
        int in = turn + 1, out = 0;
        PERSISTENT_CALL(Barrier)(MPI_COMM_WORLD, MPI_INFO_NULL, &request);
        UNSEEN(MPI_Request_free)(&request);
        MPI_Recv_init(&out, 1, MPI_INT, world_rank, 0, MPI_COMM_WORLD, &request);
        MPI_Start(&request);
        MPI_Send(&in, 1, MPI_INT, world_rank, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Request_free(&request);
        expect_equal(out, in);
    }
}

enum finisher {
    WAITALL,
    TESTALL,
    WAITSOME,
    TESTSOME,
    WAITANY,
    TESTANY,
    FINISHERS
};

/* Makes one Wait or Test call, and records the error class of each request that it reports
 * finished. */
static void finish_some(enum finisher finisher, MPI_Request requests[2], int classes[2])
{
    MPI_Status statuses[2];
    int indices[2] = {0, 1}, done = 2, flag = true, error;
    if (finisher == WAITALL)
        error = MPI_Waitall(2, requests, statuses);
    else if (finisher == TESTALL)
        error = MPI_Testall(2, requests, &flag, statuses);
    else if (finisher == WAITSOME || finisher == TESTSOME)
        error = (finisher == WAITSOME ? MPI_Waitsome : MPI_Testsome)(2, requests, &done, indices,
                                                                     statuses);
    else if (finisher == WAITANY)
        error = MPI_Waitany(2, requests, indices, statuses);
    else
        error = MPI_Testany(2, requests, indices, &flag, statuses);
    done = !flag && !error ? 0 : finisher >= WAITANY ? 1 : done;
    for (int i = 0; i < done; i++) {
        int class, index = indices[i];
        MPI_Error_class(error && finisher < WAITANY ? statuses[i].MPI_ERROR : error, &class);
        if (class != MPI_ERR_PENDING && classes[index] < 0)
            classes[index] = class;
    }
}

/* A request that is reported finished can be started again, whatever became of its neighbour. */
static void truncated_receive_beside_a_persistent_call(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    struct trial trial;
    struct call_spec spec = spec_on_world(ALLREDUCE, PERSISTENT, 3);
    trial_create(&trial, &spec);
    for (int turn = 0; turn < 2 * FINISHERS; turn++) {
        int two[2] = {0}, ours = turn % 2, classes[2] = {-1, -1}, room[2];
        MPI_Request requests[2];
        expect_equal(trial_start(&trial), MPI_SUCCESS);
        describe("finisher %d, ours at %d", turn / 2, ours);
        requests[ours] = trial.request;
        MPI_Irecv(room, 1, MPI_INT, world_rank ^ 1, 0, MPI_COMM_WORLD, &requests[!ours]);
        MPI_Send(two, 2, MPI_INT, world_rank ^ 1, 0, MPI_COMM_WORLD);
        while (classes[0] < 0 || classes[1] < 0)
            finish_some(turn / 2, requests, classes);
        expect_equal(classes[ours], MPI_SUCCESS);
        expect_equal(classes[!ours], MPI_ERR_TRUNCATE);
        trial_check(&trial);
    }
    trial_destroy(&trial);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

/* The world's handler is fatal, so the error must go to the call's own communicator alone. */
static void failed_call_beside_a_receive(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    for (int turn = 0; turn < 2 * FINISHERS; turn++) {
        int values[2] = {0}, room, ours = turn % 2, classes[2] = {-1, -1};
        MPI_Request requests[2];
        describe("finisher %d, ours at %d", turn / 2, ours);
        MPI_Iallreduce(MPI_IN_PLACE, values, 1 + world_rank, MPI_INT, MPI_SUM, comm,
                       &requests[ours]);
        MPI_Irecv(&room, 1, MPI_INT, world_rank ^ 1, 0, MPI_COMM_WORLD, &requests[!ours]);
        MPI_Send(&turn, 1, MPI_INT, world_rank ^ 1, 0, MPI_COMM_WORLD);
        while (classes[0] < 0 || classes[1] < 0)
            finish_some(turn / 2, requests, classes);
        expect_equal(classes[ours], MPI_ERR_TRUNCATE);
        expect_equal(classes[!ours], MPI_SUCCESS);
        expect(requests[0] == MPI_REQUEST_NULL && requests[1] == MPI_REQUEST_NULL, "one is left");
    }
    MPI_Comm_free(&comm);
}

HARNESS_MAIN(CASE(datatypes_freed_unseen), CASE(operations_freed_unseen),
             CASE(communicators_freed_unseen), CASE(requests_freed_unseen),
             CASE(truncated_receive_beside_a_persistent_call), CASE(failed_call_beside_a_receive))
