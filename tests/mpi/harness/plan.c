/* Draws call specs at random from a seed. The fields that all ranks must agree on come from the
 * seed alone, and the others from the seed and the rank. */
#include "harness/trial.h"

/* Draws an amount of up to `most`. Each order of magnitude is about as likely as another. */
static ptrdiff_t draw_amount(uint64_t *seed, ptrdiff_t most)
{
    int halvings = draw(seed, 64 - __builtin_clzl((unsigned long)most | 1));
    return draw(seed, (int)(most >> halvings) + 1);
}

static void draw_layouts(struct plan *plan, uint64_t *shared, uint64_t *own)
{
    plan->amount = (plan->amount + GRAIN - 1) / GRAIN * GRAIN;
    if (collective_reduces(plan->collective)) {
        plan->values = draw(shared, 2) ? SUMMED : ORDERED;
        plan->receive_layout = draw(shared, FIXED_LAYOUT_COUNT);
    } else {
        int kinds = FILLED_LAYOUT_COUNT + (plan->amount == 0);
        plan->send_layout = draw(own, kinds);
        plan->receive_layout = draw(own, kinds);
    }
}

struct plan plan_for(enum collective collective, MPI_Comm comm, uint64_t seed, ptrdiff_t most)
{
    int rank, ranks;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    struct plan plan = {.comm = comm, .collective = collective, .seed = seed};
    uint64_t shared = mix(seed, collective), own = mix(shared, (uint64_t)rank);
    plan.form = draw(&shared, (int)option("forms", FORMS));
    plan.values = draw(&shared, collective_reduces(collective) ? VALUES_COUNT : SUMMED);
    plan.amount = draw_amount(&shared, most);
    plan.even = draw(&shared, 4) == 0;
    plan.root = draw(&shared, ranks);
    plan.in_place = draw(&shared, 3) == 0;
    plan.large = draw(&own, 2);
    plan.nulls = draw(&own, 2);
    if (draw(&shared, 3) == 0)
        draw_layouts(&plan, &shared, &own);
    return plan;
}

struct plan plan_at_random(MPI_Comm comm, uint64_t seed, ptrdiff_t most)
{
    return plan_for(mix(seed, 99) % GLOBAL_COLLECTIVES, comm, seed, most);
}

void try_communicator(MPI_Comm comm, uint64_t seed, int calls)
{
    for (int call = 0; call < calls; call++) {
        struct plan plan = plan_at_random(comm, mix(seed, (uint64_t)call), 5000);
        trial_run(&plan);
    }
}
