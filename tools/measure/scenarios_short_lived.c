/* Scenarios in which a datatype, an operation or a communicator is created, used once or twice, and
 * freed. The time includes creating and freeing it. */
#include "measure/scenarios.h"

#include <stddef.h>

enum {
    STEPS = 100,
    MATRIX_SIDE = 16,
    LISTED_VALUES = 200
};

static struct turn end_turn(const struct host *side, double start, int wrong)
{
    struct turn turn = {.seconds = (job_clock() - start) / STEPS};
    scenario_check(side, !wrong);
    return turn;
}

struct record {
    double sum;
    int count;
};

static void add_records(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    const struct record *from = left;
    struct record *to = right;
    for (int i = 0; i < *count; i++)
        to[i] = (struct record){from[i].sum + to[i].sum, from[i].count + to[i].count};
}

static struct turn time_operation(void *subject, int round, int burst)
{
    (void)burst;
    const struct host *side = subject;
    const MPI_Datatype fields[] = {MPI_DOUBLE, MPI_INT};
    const MPI_Aint places[] = {offsetof(struct record, sum), offsetof(struct record, count)};
    int wrong = 0;
    double start = job_synchronise(side);
    for (int i = 0; i < STEPS; i++) {
        MPI_Datatype type;
        MPI_Op op;
        struct record own = {round + i, 1}, all = {0};
        side->Type_create_struct(2, (const int[]){1, 1}, places, fields, &type);
        side->Type_commit(&type);
        side->Op_create(add_records, true, &op);
        side->Allreduce(&own, &all, 1, type, op, host.world);
        side->Op_free(&op);
        side->Type_free(&type);
        wrong += all.sum != own.sum * job.ranks || all.count != job.ranks;
    }
    return end_turn(side, start, wrong);
}

/* Commits the type, broadcasts one element of it, and frees it. Returns whether `value` arrived at
 * index `last`, which the type must cover. */
static bool broadcast_once(const struct host *side, MPI_Datatype type, int last, int value)
{
    static double values[4 * LISTED_VALUES];
    int root = value % job.ranks;
    values[last] = job.rank == root ? value : -1;
    side->Type_commit(&type);
    side->Bcast(values, 1, type, root, host.world);
    side->Type_free(&type);
    return values[last] == value;
}

/* As in BLACS, each call has a tile of another shape. */
static struct turn time_tiles(void *subject, int round, int burst)
{
    (void)burst;
    const struct host *side = subject;
    MPI_Datatype element = MPI_DOUBLE;
    int wrong = 0;
    double start = job_synchronise(side);
    for (int i = 0; i < STEPS; i++) {
        MPI_Datatype type;
        int columns = 1 + i % 7, rows = 1 + i % MATRIX_SIDE;
        side->Type_vector(columns, rows, MATRIX_SIDE, element, &type);
        wrong += !broadcast_once(side, type, (columns - 1) * MATRIX_SIDE + rows - 1, round + i);
    }
    return end_turn(side, start, wrong);
}

static struct turn time_list(void *subject, int round, int burst)
{
    (void)burst;
    const struct host *side = subject;
    MPI_Datatype element = MPI_DOUBLE;
    int lengths[LISTED_VALUES], places[LISTED_VALUES], wrong = 0;
    for (int i = 0; i < LISTED_VALUES; i++)
        lengths[i] = 1, places[i] = 4 * i + i * i % 3;
    double start = job_synchronise(side);
    for (int i = 0; i < STEPS; i++) {
        MPI_Datatype type;
        side->Type_indexed(LISTED_VALUES, lengths, places, element, &type);
        wrong += !broadcast_once(side, type, places[LISTED_VALUES - 1], round + i);
    }
    return end_turn(side, start, wrong);
}

static struct turn time_communicator(void *subject, int round, int burst)
{
    (void)burst;
    const struct host *side = subject;
    MPI_Datatype type = MPI_DOUBLE;
    MPI_Op op = MPI_SUM;
    int wrong = 0;
    double start = job_synchronise(side);
    for (int i = 0; i < STEPS; i++) {
        MPI_Comm comm;
        double value = job.rank ? -1 : round + i, sum = -1;
        if (i % 2)
            side->Comm_dup(host.world, &comm);
        else
            side->Comm_split(host.world, 0, 0, &comm);
        side->Bcast(&value, 1, type, 0, comm);
        side->Allreduce(&value, &sum, 1, type, op, comm);
        side->Comm_free(&comm);
        wrong += sum != (double)(round + i) * job.ranks;
    }
    return end_turn(side, start, wrong);
}

const struct scenario an_operation_used_once = {time_operation, "allreduce", 1, false};
const struct scenario tiles_used_once = {time_tiles, "bcast", 1, false};
const struct scenario a_list_used_once = {time_list, "bcast", 1, false};
const struct scenario a_communicator_used_twice = {time_communicator, "allreduce", 1, false};
