/* Scenarios of single calls whose arguments the options of `choir bench` cannot describe. */
#include "measure/scenarios.h"

#include "base/arithmetic.h"

#include <stdlib.h>

enum {
    COLUMN = 8,
    SHORT_CALLS = 64,
    LONG_DOUBLES = 100000,
    LONE_BLOCK = 2 * MIB / sizeof(double)
};

/* Times a gather in which each rank's values become a column of the root's matrix. The calls with a
 * negative `i` are an untimed warm-up. */
static struct turn time_columns(void *subject, int round, int burst)
{
    (void)burst;
    const struct host *side = subject;
    MPI_Datatype element = MPI_DOUBLE, strided, column;
    side->Type_vector(COLUMN, 1, job.ranks, element, &strided);
    side->Type_create_resized(strided, 0, sizeof(double), &column);
    side->Type_commit(&column);
    double own[COLUMN], *matrix = job_allocate((size_t)job.ranks, sizeof own), start = 0;
    bool is_right = true;
    for (int i = -SHORT_CALLS; i < SHORT_CALLS; i++) {
        int root = (SHORT_CALLS + i) % job.ranks;
        start = i ? start : job_synchronise(side);
        for (int row = 0; row < COLUMN; row++)
            own[row] = round + i + row * job.rank;
        side->Gather(own, COLUMN, element, matrix, 1, column, root, host.world);
        is_right &= job.rank != root ||
                    matrix[COLUMN * job.ranks - 1] == round + i + (COLUMN - 1) * (job.ranks - 1);
    }
    struct turn turn = {.seconds = (job_clock() - start) / SHORT_CALLS};
    scenario_check(side, is_right);
    side->Type_free(&column);
    side->Type_free(&strided);
    free(matrix);
    return turn;
}

static struct turn time_long_doubles(const struct host *side, int round, bool sums)
{
    long double *inputs = scenario_buffer(side, 2 * LONG_DOUBLES * sizeof *inputs);
    long double *outputs = inputs + LONG_DOUBLES;
    MPI_Datatype type = MPI_LONG_DOUBLE;
    MPI_Op op = sums ? MPI_SUM : MPI_MAX;
    for (int i = 0; i < LONG_DOUBLES; i++)
        inputs[i] = round + i + job.rank;
    double start = job_synchronise(side);
    side->Allreduce(inputs, outputs, LONG_DOUBLES, type, op, host.world);
    struct turn turn = {.seconds = job_clock() - start};
    long double last = job.ranks - 1;
    for (int i = 0; i < LONG_DOUBLES; i++)
        scenario_check(side, outputs[i] ==
                                 (sums ? job.ranks * (round + i + last / 2) : round + i + last));
    return turn;
}

static struct turn time_long_sum(void *side, int round, int burst)
{
    (void)burst;
    return time_long_doubles(side, round, true);
}

static struct turn time_long_maximum(void *side, int round, int burst)
{
    (void)burst;
    return time_long_doubles(side, round, false);
}

/* The last rank sends rank 0 one long block, and nobody else sends anything. */
static struct turn time_lone_block(const struct host *side, int round, bool gathers)
{
    int last = job.ranks - 1;
    double *block = scenario_buffer(side, (LONE_BLOCK + 1) * sizeof *block);
    int *sent = job_allocate(3 * (size_t)job.ranks, sizeof *sent);
    int *received = sent + job.ranks, *places = received + job.ranks;
    MPI_Datatype type = MPI_DOUBLE;
    sent[0] = job.rank == last ? LONE_BLOCK : 0;
    received[last] = job.rank == 0 ? LONE_BLOCK : 0;
    for (int i = 0; i < sent[0]; i++)
        block[i] = round + i;
    double *from = job.rank ? block : block + LONE_BLOCK,
           *to = job.rank ? block + LONE_BLOCK : block;
    double start = job_synchronise(side);
    if (gathers)
        side->Gatherv(from, sent[0], type, to, received, places, type, 0, host.world);
    else
        side->Alltoallv(from, sent, places, type, to, received, places, type, host.world);
    struct turn turn = {.seconds = job_clock() - start};
    for (int i = 0; i < received[last]; i++)
        scenario_check(side, block[i] == round + i);
    free(sent);
    return turn;
}

static struct turn time_lone_gatherv(void *side, int round, int burst)
{
    (void)burst;
    return time_lone_block(side, round, true);
}

static struct turn time_lone_alltoallv(void *side, int round, int burst)
{
    (void)burst;
    return time_lone_block(side, round, false);
}

const struct scenario gathers_into_columns = {time_columns, "gather", 1, false};
const struct scenario a_sum_of_long_doubles = {time_long_sum, "allreduce", 1, false};
const struct scenario a_maximum_of_long_doubles = {time_long_maximum, "allreduce", 1, false};
const struct scenario a_gatherv_of_one_block = {time_lone_gatherv, "gatherv", 1, false};
const struct scenario an_alltoallv_of_one_block = {time_lone_alltoallv, "alltoallv", 1, false};
