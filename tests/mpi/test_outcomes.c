/* A short random program, legal or with one mistake on one rank. It prints what came of it, and
 * check-outcomes runs it with and without choir.
 * Options: seed=N  mistake=0|1 */
#include "harness/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CALLS = 12
};

static _Noreturn void end_with(const char *outcome)
{
    fprintf(stderr, "outcome: %s\n", outcome);
    _exit(3);
}

static void on_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    end_with("error");
}

/* Plants a random mistake in the call. Returns false if the mistake that was drawn does not apply
 * to this call. */
static bool spoil(struct call_spec *spec, uint64_t *seed)
{
    enum collective c = spec->collective;
    switch (draw(seed, 5)) {
    case 0:
        spec->collective =
            (c + 1 + (unsigned)draw(seed, GLOBAL_COLLECTIVES - 1)) % GLOBAL_COLLECTIVES;
        return spec->form != PERSISTENT;
    case 1:
        spec->root = (spec->root + 1) % world_size;
        return collective_has_root(c);
    case 2:
        spec->values = SUMMED;
        return collective_reduces(c);
    case 3:
        spec->amount *= 2 + draw(seed, 40);
        return c != BARRIER;
    default:
        spec->amount /= 2;
        return c != BARRIER;
    }
}

static struct call_spec spec_with_mistake(struct call_spec spec, uint64_t seed)
{
    spec.amount += 2;
    spec.even = true;
    spec.in_place = false;
    spec.values = WORDS;
    spec.send_layout = spec.receive_layout = LAYOUT_PLAIN;
    int culprit = draw(&seed, world_size);
    struct call_spec spoilt = spec;
    while (!spoil(&spoilt, &seed)) {
        spec.collective = mix(seed, 1) % GLOBAL_COLLECTIVES;
        spoilt = spec;
    }
    if (world_rank == 0)
        printf("mistake: rank %d has %s of %td with root %d and values %d for %s of %td with root "
               "%d\n",
               culprit, call_name(spoilt.collective, spoilt.form), spoilt.amount, spoilt.root,
               spoilt.values, call_name(spec.collective, spec.form), spec.amount, spec.root);
    fflush(stdout);
    return world_rank == culprit ? spoilt : spec;
}

static void program(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
    uint64_t seed = (uint64_t)option("seed", 1);
    int wrong_call = option("mistake", 0) ? draw(&seed, CALLS) : -1;
    for (int call = 0; call < CALLS; call++) {
        struct trial trial;
        struct call_spec spec =
            call_spec_at_random(MPI_COMM_WORLD, mix(seed, (uint64_t)call), 20000);
        bool planted = call == wrong_call;
        if (planted)
            spec = spec_with_mistake(spec, seed);
        trial_begin(&trial, &spec);
        if (spec.form != BLOCKING)
            MPI_Wait(&trial.request, MPI_STATUS_IGNORE);
        if (!trial_is_right(&trial, planted && collective_pairs_ranks(spec.collective)))
            end_with("wrong");
        trial_destroy(&trial);
    }
    check_world();
}

HARNESS_MAIN(CASE(program))
