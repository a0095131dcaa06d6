/* A random legal program: all call forms on communicators that come and go, with messages and
 * delays between. All ranks follow one script; each finishes its requests when it likes, and picks
 * its own rounding mode.
 * Options: seed=N  steps=N  most=VALUES  naps=N (how often a rank is so late that others ask) */
#include "harness/trial.h"

#include <fenv.h>
#include <stdlib.h>

enum {
    COMMS = 5,
    SLOTS = 12,
    HABITS = 12
};

static MPI_Comm comms[COMMS];
static uint64_t script, whim;

static struct slot {
    struct trial trial;
    bool exists, running;
} slots[SLOTS];

static void finish(struct slot *slot)
{
    if (slot->running)
        trial_finish(&slot->trial);
    slot->running = false;
}

static void empty(struct slot *slot)
{
    finish(slot);
    if (slot->exists)
        trial_destroy(&slot->trial);
    slot->exists = false;
}

static void call(struct slot *slot, MPI_Comm comm)
{
    empty(slot);
    if (comm == MPI_COMM_NULL)
        return;
    struct call_spec spec = call_spec_at_random(comm, script, option("most", 40000));
    trial_begin(&slot->trial, &spec);
    slot->exists = slot->running = true;
    if (draw(&whim, 4) == 0)
        trial_free_handles(&slot->trial);
}

/* Programs repeat a few blocking calls, and those are raced. Most are such as the host may get. */
static void repeat_habit(MPI_Comm comm, int habit, int times)
{
    if (comm == MPI_COMM_NULL)
        return;
    struct call_spec spec = call_spec_at_random(
        comm, mix((uint64_t)option("seed", 1), (uint64_t)habit), option("most", 40000));
    if (habit % 4)
        spec = (struct call_spec){comm, spec.collective, .amount = spec.amount, .root = spec.root};
    for (spec.form = BLOCKING; times > 0; times--, spec.seed++)
        trial_run(&spec);
}

/* One at a time, and never beside another constructor, since hosts get those wrong. */
static struct duplication {
    MPI_Comm *place, comm;
    MPI_Request request;
} duplication;

static void finish_duplication(void)
{
    if (!duplication.place)
        return;
    describe("waiting for a duplicate");
    MPI_Wait(&duplication.request,
             MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    if (*duplication.place != MPI_COMM_NULL)
        MPI_Comm_free(duplication.place);
    *duplication.place = duplication.comm;
    duplication.place = NULL;
}

static void duplicate(MPI_Comm *place, const MPI_Comm *parent)
{
    finish_duplication();
    duplication = (struct duplication){place, MPI_COMM_NULL, MPI_REQUEST_NULL};
    if (*parent != MPI_COMM_NULL)
        MPI_Comm_idup(*parent, &duplication.comm, &duplication.request);
}

static void restart(struct slot *slot)
{
    if (!slot->exists || slot->trial.spec.form != PERSISTENT)
        return;
    finish(slot);
    trial_start(&slot->trial);
    slot->running = true;
}

static void replace(MPI_Comm *comm, int colours)
{
    uint64_t bits = mix(script, (uint64_t)world_rank);
    int colour = draw(&bits, 8) == 0 ? MPI_UNDEFINED : draw(&bits, colours);
    finish_duplication();
    if (*comm != MPI_COMM_NULL)
        MPI_Comm_free(comm);
    describe("splitting");
    MPI_Comm_split(MPI_COMM_WORLD, colour, draw(&bits, 100), comm);
}

/* The receive is a wildcard, so it would catch a stray message of choir's. */
static void exchange(int distance, int count)
{
    int *out = allocate((size_t)count, sizeof *out), *in = allocate((size_t)count, sizeof *in);
    static int number;
    MPI_Status status;
    out[count - 1] = ++number;
    describe("exchanging");
    MPI_Sendrecv(out, count, MPI_INT, (world_rank + distance) % world_size, 3, in, count, MPI_INT,
                 (world_rank + world_size - distance) % world_size, MPI_ANY_TAG, MPI_COMM_WORLD,
                 &status);
    expect_equal(status.MPI_TAG, 3);
    expect_equal(in[count - 1], number);
    free(out);
    free(in);
}

/* A duplication keeps the host out of its parent's races, so the world has none at first. */
static void follow_script(bool duplicates_world)
{
    struct slot *slot = &slots[draw(&script, SLOTS)];
    int action = draw(&script, 37), comm = draw(&script, COMMS), other = draw(&script, 30000);
    if (action < 22)
        call(slot, comms[comm]);
    else if (action < 28)
        restart(slot);
    else if (action < 31)
        exchange(other % world_size, 1 + other % 2 * other);
    else if (action < 35)
        repeat_habit(comms[other % 3 ? 0 : comm], other / 3 % HABITS, 1 + other % 7);
    else if (comm > 0 && action == 35)
        duplicate(&comms[comm],
                  &comms[other % 2 && duplicates_world ? 0 : 1 + other % (COMMS - 1)]);
    else if (comm > 0)
        replace(&comms[comm], 1 + other % 2);
}

static void follow_whim(void)
{
    struct slot *slot = &slots[draw(&whim, SLOTS)];
    int action = draw(&whim, 64), done = 0;
    const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    if (action == 0)
        sleep_microseconds(draw(&whim, 1000));
    else if (action == 1)
        fesetround(modes[draw(&whim, LENGTH(modes))]);
    else if (action == 2 && duplication.place)
        MPI_Test(&duplication.request, &(int){0}, MPI_STATUS_IGNORE);
    else if (action < 16 && slot->running)
        MPI_Test(&slot->trial.request, &done, MPI_STATUS_IGNORE);
    if (done || action >= 56)
        finish(slot);
}

static void mixed_program(void)
{
    script = (uint64_t)option("seed", 1);
    whim = mix(script, (uint64_t)world_rank + 1000);
    comms[0] = MPI_COMM_WORLD;
    for (int i = 1; i < COMMS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    long steps = option("steps", 3000), between_naps = steps / (option("naps", 0) + 1) + 1;
    for (long step = steps; step > 0; step--) {
        if (step % between_naps == 0 && draw(&script, world_size) == world_rank)
            sleep_microseconds(1300000);
        follow_script(step < steps / 3);
        follow_whim();
    }
    finish_duplication();
    for (int i = 0; i < SLOTS; i++)
        empty(&slots[i]);
    for (int i = 1; i < COMMS; i++)
        if (comms[i] != MPI_COMM_NULL)
            MPI_Comm_free(&comms[i]);
}

HARNESS_MAIN(CASE(mixed_program))
