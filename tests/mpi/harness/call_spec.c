/* Draws call specs at random from a seed. The fields that all ranks must agree on come from the
 * seed alone, and the others from the seed and the rank. */
#include "harness/trial.h"

/* Draws an amount of up to `most`. Each order of magnitude is about as likely as another. */
static ptrdiff_t draw_amount(uint64_t *seed, ptrdiff_t most)
{
    int halvings = draw(seed, 64 - __builtin_clzl((unsigned long)most | 1));
    return draw(seed, (int)(most >> halvings) + 1);
}

static void draw_layouts(struct call_spec *spec, uint64_t *shared, uint64_t *own)
{
    spec->amount = (spec->amount + GRAIN - 1) / GRAIN * GRAIN;
    if (collective_reduces(spec->collective)) {
        spec->values = draw(shared, 2) ? SUMMED : ORDERED;
        spec->receive_layout = draw(shared, FIXED_LAYOUT_COUNT);
    } else {
        int kinds = FILLED_LAYOUT_COUNT + (spec->amount == 0);
        spec->send_layout = draw(own, kinds);
        spec->receive_layout = draw(own, kinds);
    }
}

struct call_spec call_spec_for(enum collective collective, MPI_Comm comm, uint64_t seed,
                               ptrdiff_t most)
{
    int rank, ranks;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    struct call_spec spec = {.comm = comm, .collective = collective, .seed = seed};
    uint64_t shared = mix(seed, collective), own = mix(shared, (uint64_t)rank);
    spec.form = draw(&shared, (int)option("forms", FORMS));
    spec.values = draw(&shared, collective_reduces(collective) ? VALUES_COUNT : SUMMED);
    spec.amount = draw_amount(&shared, most);
    spec.even = draw(&shared, 4) == 0;
    spec.root = draw(&shared, ranks);
    spec.in_place = draw(&shared, 3) == 0;
    spec.large = draw(&own, 2);
    spec.nulls = draw(&own, 2);
    if (draw(&shared, 3) == 0)
        draw_layouts(&spec, &shared, &own);
    return spec;
}

struct call_spec call_spec_at_random(MPI_Comm comm, uint64_t seed, ptrdiff_t most)
{
    return call_spec_for(mix(seed, 99) % GLOBAL_COLLECTIVES, comm, seed, most);
}

void try_communicator(MPI_Comm comm, uint64_t seed, int calls)
{
    for (int call = 0; call < calls; call++) {
        struct call_spec spec = call_spec_at_random(comm, mix(seed, (uint64_t)call), 5000);
        trial_run(&spec);
    }
}
