/* Implements sample.h. */
#include "sample.h"

#include "harness/trial.h"

#include <stdlib.h>

static size_t ranks_of(const struct sample *sample)
{
    int ranks;
    MPI_Comm_size(sample->comm, &ranks);
    return (size_t)ranks;
}

size_t sample_allocate(struct sample *sample, size_t block)
{
    size_t count = ranks_of(sample) * ranks_of(sample) * block;
    sample->block = block;
    sample->inputs = allocate(count, oracle_size(sample->element));
    return count;
}

static void left_fold(const struct sample *sample, void *out, const void *arrays,
                      size_t operand_count, size_t count)
{
    size_t bytes = count * oracle_size(sample->element);
    memcpy(out, arrays, bytes);
    for (size_t operand = 1; operand < operand_count; operand++)
        oracle_combine(sample->operation, sample->element, out, out,
                       (const char *)arrays + operand * bytes, count);
}

/* Copies elements between the oracle's packed form and the datatype's layout, in the direction that
 * `pack` says. Only pairs have holes, and their int ends their true extent. */
static void convert(const struct sample *sample, char *packed, char *spread, size_t count,
                    bool pack)
{
    MPI_Aint lower, extent, end;
    MPI_Type_get_extent(sample->type, &lower, &extent);
    MPI_Type_get_true_extent(sample->type, &lower, &end);
    size_t size = oracle_size(sample->element);
    size_t index = size == (size_t)extent ? size : size - sizeof(int), hole = (size_t)end - size;
    for (; count--; packed += size, spread += extent)
        for (size_t byte = 0; byte < size; byte++) {
            char *place = spread + (byte < index ? byte : byte + hole);
            *(pack ? packed + byte : place) = *(pack ? place : packed + byte);
        }
}

static void invoke(struct trial *trial, void *input, struct side_arguments *receive)
{
    expect_equal(trial_invoke(trial, &(struct side_arguments){.buffer = input}, receive),
                 MPI_SUCCESS);
    made(trial->spec.collective, trial->spec.form);
    if (trial->spec.form == PERSISTENT)
        MPI_Start(&trial->request);
    if (trial->spec.form != BLOCKING)
        MPI_Wait(&trial->request, MPI_STATUS_IGNORE);
    if (trial->spec.form == PERSISTENT)
        MPI_Request_free(&trial->request);
}

static void check_result(const struct sample *sample, const struct trial *trial, char *output,
                         size_t count)
{
    enum collective collective = trial->spec.collective;
    size_t size = oracle_size(sample->element), rank = (size_t)trial->rank;
    size_t total = ranks_of(sample) * sample->block, first = count < total ? rank * count : 0;
    size_t operand_count = collective == SCAN     ? rank + 1
                           : collective == EXSCAN ? rank
                                                  : ranks_of(sample);
    if (operand_count == 0 || (collective == REDUCE && trial->rank != trial->spec.root))
        return;

    char *right = allocate(total, size), *got = allocate(count, size);
    (sample->fold ? sample->fold : left_fold)(sample, right, sample->inputs, operand_count, total);
    convert(sample, got, output, count, true);
    expect(same_elements(got, right + first * size, count, size, "rank %zu", rank), "wrong result");
    free(right);
    free(got);
}

void sample_check(const struct sample *sample, enum collective collective, enum form form,
                  unsigned turn)
{
    size_t ranks = ranks_of(sample), total = ranks * sample->block;
    struct trial trial = {.spec = {sample->comm, collective, form, .root = (int)(turn / 2 % ranks),
                                   .large = turn % 3 == 0},
                          .operation = sample->op};
    MPI_Comm_rank(sample->comm, &trial.rank);
    bool in_place = turn % 2 && (collective != REDUCE || trial.rank == trial.spec.root);
    describe("%s of %s, operation %d, block %zu, turn %u", call_name(collective, form),
             sample->name, sample->operation, sample->block, turn);

    bool scatters = collective == REDUCE_SCATTER || collective == REDUCE_SCATTER_BLOCK;
    struct side_arguments receive = {
        allocate(total, LARGEST_ELEMENT), (int)(scatters ? sample->block : total),
        allocate(ranks, sizeof(int)), .large_counts = allocate(ranks, sizeof(MPI_Count)),
        .type = sample->type};
    for (size_t i = 0; i < ranks; i++)
        receive.large_counts[i] = receive.counts[i] = receive.count;
    char *input = allocate(total, LARGEST_ELEMENT);
    char *mine = sample->inputs + (size_t)trial.rank * total * oracle_size(sample->element);
    convert(sample, mine, in_place ? receive.buffer : input, total, false);

    invoke(&trial, in_place ? MPI_IN_PLACE : input, &receive);
    check_result(sample, &trial, receive.buffer, (size_t)receive.count);
    free(input);
    free(receive.buffer);
    free(receive.counts);
    free(receive.large_counts);
}

void sample_check_calls(const struct sample *sample, enum collective last)
{
    static uint64_t seed;
    for (enum collective collective = ALLREDUCE; collective <= last; collective++)
        for (enum form form = 0; form < option("forms", FORMS); form++)
            sample_check(sample, collective, form, (unsigned)draw(&seed, 1000));
}
