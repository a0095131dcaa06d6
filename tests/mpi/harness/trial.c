/* Implements trial.h. Every value is a function of the seed, the round, the sender, the receiver
 * and its index, so each rank works out its own right result without communicating. */
#include "harness/trial.h"

#include <stdlib.h>

#define UNTOUCHED 0xa5

static bool scatters_result(enum collective c)
{
    return c == REDUCE_SCATTER || c == REDUCE_SCATTER_BLOCK;
}

static bool exchanges(enum collective c)
{
    return c == ALLTOALL || c == ALLTOALLV || c == ALLTOALLW;
}

static bool scatters(enum collective c)
{
    return c == SCATTER || c == SCATTERV;
}

static bool gathers(enum collective c)
{
    return c == GATHER || c == GATHERV;
}

static bool sends_many(enum collective c)
{
    return scatters(c) || exchanges(c) || scatters_result(c);
}

static bool receives_many(enum collective c)
{
    return gathers(c) || exchanges(c) || c == ALLGATHER || c == ALLGATHERV;
}

static bool is_uneven(enum collective c)
{
    return collective_hides_sizes(c) || c == ALLGATHERV || c == REDUCE_SCATTER;
}

static bool is_root(const struct trial *trial)
{
    return trial->rank == trial->spec.root;
}

static bool in_place(const struct trial *trial)
{
    enum collective c = trial->spec.collective;
    return trial->spec.in_place && c != BCAST && (!collective_has_root(c) || is_root(trial));
}

/* The number of values that go from one rank to another. */
static ptrdiff_t amount_between(const struct call_spec *spec, int from, int to)
{
    enum collective c = spec->collective;
    if (spec->even || !is_uneven(c))
        return spec->amount;
    int pair = !sends_many(c)                ? from
               : !exchanges(c)               ? to
               : spec->in_place && from > to ? to * 1000 + from
                                             : from * 1000 + to;
    ptrdiff_t grain = spec->amount % GRAIN == 0 ? GRAIN : 1, grains = spec->amount / grain;
    ptrdiff_t choices[] = {0, grains > 0, grains / 3, grains, grains};
    return grain * choices[mix(spec->seed, (uint64_t)pair) % LENGTH(choices)];
}

static uint64_t stream_between(const struct trial *trial, int from, int to)
{
    uint64_t stream = mix(mix(trial->spec.seed, trial->round), (uint64_t)from);
    return sends_many(trial->spec.collective) ? mix(stream, (uint64_t)to) : stream;
}

static void create_side(struct trial *trial, struct side *side)
{
    const struct call_spec *spec = &trial->spec;
    enum collective c = spec->collective;
    bool sending = side == &trial->send;
    /* A reduce-scatter's receive buffer has room for the input, which it holds when in place. */
    bool as_sender = sending || scatters_result(c);
    bool many = as_sender ? sends_many(c) : receives_many(c);
    int count = many ? trial->ranks : 1;
    ptrdiff_t *amounts = allocate((size_t)count, sizeof *amounts);
    for (int i = 0; i < count; i++)
        amounts[i] =
            as_sender ? amount_between(spec, trial->rank, i) : amount_between(spec, i, trial->rank);

    enum arrangement arrangement = c == ALLTOALLW                                   ? EACH_OWN
                                   : many && is_uneven(c) && !collective_reduces(c) ? DISPLACED
                                                                                    : IN_ORDER;
    side_create(side, spec->values,
                sending && !collective_reduces(c) ? spec->send_layout : spec->receive_layout,
                arrangement, amounts, count, mix(spec->seed, (uint64_t)trial->rank * 2 + sending));
    free(amounts);
}

static void describe_trial(const struct trial *trial)
{
    const struct call_spec *p = &trial->spec;
    describe("%s%s as %d of %d, amount %td, values %d, layouts %d and %d, root %d%s%s, seed %llu",
             call_name(p->collective, p->form), p->large ? " (large)" : "", trial->rank,
             trial->ranks, p->amount, p->values, p->send_layout, p->receive_layout, p->root,
             p->in_place ? ", in place" : "", p->nulls ? ", nulls" : "",
             (unsigned long long)p->seed);
}

static int call(struct trial *trial)
{
    const struct call_spec *spec = &trial->spec;
    enum collective c = spec->collective;
    struct side_arguments send = trial->send.arguments, receive = trial->receive.arguments;
    struct side_arguments *merged = scatters(c) ? &receive : &send;
    if (spec->nulls) {
        const struct side_arguments null = {.type = MPI_DATATYPE_NULL};
        if (in_place(trial))
            *merged = null;
        if (scatters(c) && !is_root(trial))
            send = null;
        if (gathers(c) && !is_root(trial))
            receive = null;
        if (c == REDUCE && !is_root(trial))
            receive.buffer = NULL;
    }
    if (in_place(trial))
        merged->buffer = MPI_IN_PLACE;

    made(c, spec->form);
    if (spec->comm == MPI_COMM_WORLD && spec->values != ORDERED &&
        !(spec->in_place && exchanges(c) &&
          (is_uneven(c) || trial->ranks * spec->amount * values_size(spec->values) > 8 << 20)) &&
        (c == BARRIER || (spec->amount > 0 && (spec->even || !is_uneven(c)))))
        made_plain(c, spec->form);
    return trial_invoke(trial, &send, &receive);
}

int trial_create(struct trial *trial, const struct call_spec *spec)
{
    *trial = (struct trial){.spec = *spec, .operation = MPI_OP_NULL, .request = MPI_REQUEST_NULL};
    if (spec->values >= SUMMED && spec->form != BLOCKING && option("predefined", 0)) {
        trial->spec.values = WORDS;
        trial->spec.send_layout = trial->spec.receive_layout = LAYOUT_PLAIN;
        spec = &trial->spec;
    }
    MPI_Comm_rank(spec->comm, &trial->rank);
    MPI_Comm_size(spec->comm, &trial->ranks);
    describe_trial(trial);
    create_side(trial, &trial->send);
    create_side(trial, &trial->receive);
    if (collective_reduces(spec->collective))
        trial->operation = values_operation(spec->values, spec->receive_layout);
    return spec->form == PERSISTENT ? call(trial) : MPI_SUCCESS;
}

/* Writes to a block of the mirror what `from` sends to `to`. */
static void write_block(const struct trial *trial, const struct side *side, int block, int from,
                        int to)
{
    uint64_t stream = stream_between(trial, from, to);
    const struct side local = *side; /* which no store can alias */
    const struct block target = side->blocks[block];
    for (ptrdiff_t i = 0; i < target.amount; i++)
        value_store(local.values, local.mirror + side_place(&local, &target, i),
                    value_at(local.values, stream, i));
}

static void write_input(struct trial *trial)
{
    enum collective c = trial->spec.collective;
    int me = trial->rank;
    if (c == BCAST) {
        if (is_root(trial))
            write_block(trial, &trial->receive, 0, me, me);
    } else if (in_place(trial) && receives_many(c) && !exchanges(c)) {
        write_block(trial, &trial->receive, me, me, me);
    } else {
        struct side *side = in_place(trial) && !scatters(c) ? &trial->receive : &trial->send;
        for (int to = 0; to < side->block_count; to++)
            write_block(trial, side, to, me, to);
    }
}

void trial_refill(struct trial *trial)
{
    trial->round++;
    memset(trial->send.mirror, UNTOUCHED, trial->send.bytes);
    memset(trial->receive.mirror, UNTOUCHED ^ trial->rank, trial->receive.bytes);
    write_input(trial);
    memcpy(trial->send.memory, trial->send.mirror, trial->send.bytes);
    memcpy(trial->receive.memory, trial->receive.mirror, trial->receive.bytes);
    side_upload(&trial->send);
    side_upload(&trial->receive);
}

int trial_repeat(struct trial *trial)
{
    return trial->spec.form == PERSISTENT ? MPI_Start(&trial->request) : call(trial);
}

int trial_start(struct trial *trial)
{
    describe_trial(trial);
    trial_refill(trial);
    return trial_repeat(trial);
}

/* Accepts whatever the receive buffer's values are. */
static void leave_undefined(const struct side *side)
{
    for (int b = 0; b < side->block_count; b++)
        for (ptrdiff_t i = 0; i < side->blocks[b].amount; i++) {
            ptrdiff_t place = side_place(side, &side->blocks[b], i);
            memcpy(side->mirror + place, side->memory + place, (size_t)values_size(side->values));
        }
}

static void write_reduction(struct trial *trial)
{
    enum collective c = trial->spec.collective;
    enum values values = trial->spec.values;
    const struct side *side = &trial->receive;
    int me = trial->rank, inputs = c == SCAN ? me + 1 : c == EXSCAN ? me : trial->ranks;
    if (inputs == 0 && !in_place(trial))
        leave_undefined(side);
    if (inputs == 0)
        return;

    ptrdiff_t amount = amount_between(&trial->spec, 0, me);
    uint32_t *result = allocate((size_t)amount, sizeof *result);
    for (int from = 0; from < inputs; from++) {
        uint64_t stream = stream_between(trial, from, me);
        for (ptrdiff_t i = 0; i < amount; i++) {
            uint32_t value = value_at(values, stream, i);
            result[i] = from == 0 ? value : value_combine(values, result[i], value);
        }
    }
    for (ptrdiff_t i = 0; i < amount; i++)
        value_store(values, side->mirror + side_place(side, side->blocks, i), result[i]);
    free(result);
}

static void write_output(struct trial *trial)
{
    enum collective c = trial->spec.collective;
    if (c == BARRIER || ((gathers(c) || c == REDUCE) && !is_root(trial)) ||
        (scatters(c) && in_place(trial)))
        return;
    if (collective_reduces(c))
        write_reduction(trial);
    else
        for (int b = 0; b < trial->receive.block_count; b++)
            write_block(trial, &trial->receive, b, receives_many(c) ? b : trial->spec.root,
                        trial->rank);
}

void trial_check(struct trial *trial)
{
    describe_trial(trial);
    side_download(&trial->send);
    side_download(&trial->receive);
    write_output(trial);
    side_check(&trial->receive, "receive");
    side_check(&trial->send, "send");
}

bool trial_is_right(struct trial *trial, bool partly)
{
    write_output(trial);
    const struct side *side = &trial->receive;
    for (size_t i = 0; i < side->bytes; i++)
        if (side->memory[i] != side->mirror[i] &&
            !(partly && side->memory[i] == (char)(UNTOUCHED ^ trial->rank)))
            return false;
    return memcmp(trial->send.memory, trial->send.mirror, trial->send.bytes) == 0;
}

void trial_finish(struct trial *trial)
{
    describe_trial(trial);
    if (trial->spec.form != BLOCKING)
        expect_equal(MPI_Wait(&trial->request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    trial_check(trial);
}

void trial_free_handles(struct trial *trial)
{
    side_free_types(&trial->send);
    side_free_types(&trial->receive);
    if (trial->spec.values >= SUMMED && trial->operation != MPI_OP_NULL)
        MPI_Op_free(&trial->operation);
}

void trial_destroy(struct trial *trial)
{
    if (trial->request != MPI_REQUEST_NULL)
        MPI_Request_free(&trial->request);
    trial_free_handles(trial);
    side_destroy(&trial->send);
    side_destroy(&trial->receive);
}

void trial_begin(struct trial *trial, const struct call_spec *spec)
{
    expect_equal(trial_create(trial, spec), MPI_SUCCESS);
    expect_equal(trial_start(trial), MPI_SUCCESS);
}

void trial_end(struct trial *trial)
{
    trial_finish(trial);
    trial_destroy(trial);
}

void trial_run(const struct call_spec *spec)
{
    struct trial trial;
    trial_begin(&trial, spec);
    if (spec->form == PERSISTENT) {
        trial_finish(&trial);
        expect_equal(trial_start(&trial), MPI_SUCCESS);
    }
    trial_end(&trial);
}
