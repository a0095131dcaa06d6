/* Tests every collective that needs no graph, in every form, over counts, roots, sizes and
 * datatypes.
 * Options: only=bcast,scan  forms=1 (blocking alone)  most=BYTES  rounds=N */
#include "harness/trial.h"

#include <stdio.h>

static bool wanted(enum collective collective)
{
    char list[512], name[64];
    const char *only = option_text("only", collective_name(collective));
    snprintf(list, sizeof list, ",%s,", only);
    snprintf(name, sizeof name, ",%s,", collective_name(collective));
    return strstr(list, name);
}

/* Runs the call for each collective and form, with a new seed each time. */
static void run_all(struct call_spec spec)
{
    static uint64_t seed;
    spec.comm = MPI_COMM_WORLD;
    for (spec.collective = 0; spec.collective < GLOBAL_COLLECTIVES; spec.collective++)
        for (spec.form = 0; spec.form < option("forms", FORMS); spec.form++) {
            spec.seed = ++seed;
            spec.large = mix(seed, (uint64_t)world_rank) & 1;
            spec.nulls = mix(seed, (uint64_t)world_rank) & 2;
            if (wanted(spec.collective))
                trial_run(&spec);
        }
}

static void counts(void)
{
    int amounts[] = {0, 1, world_size - 1, world_size, world_size + 1, 1000};
    for (int i = 0; i < (int)LENGTH(amounts); i++)
        for (int in_place = 0; in_place < 2; in_place++)
            run_all((struct call_spec){.amount = amounts[i],
                                       .in_place = in_place,
                                       .even = (i + in_place) % 2,
                                       .values = in_place ? DOUBLES : WORDS,
                                       .root = i % world_size});
}

static void roots_and_order(void)
{
    for (int root = 0; root < world_size; root++)
        run_all((struct call_spec){.amount = root % 2 ? 3 : 2500,
                                   .values = ORDERED,
                                   .root = root,
                                   .in_place = root % 3 == 1});
}

static void run_size(ptrdiff_t bytes)
{
    static uint64_t seed;
    for (enum collective c = BCAST; c < GLOBAL_COLLECTIVES; c++) {
        struct call_spec drawn = call_spec_for(c, MPI_COMM_WORLD, ++seed, 0);
        if (wanted(c))
            trial_run(&(struct call_spec){.comm = MPI_COMM_WORLD,
                                          c,
                                          drawn.form,
                                          BYTES,
                                          bytes,
                                          drawn.even,
                                          drawn.root,
                                          drawn.in_place,
                                          seed,
                                          .large = drawn.large});
    }
}

static void run_either_side_of(ptrdiff_t bytes)
{
    for (ptrdiff_t size = bytes - 1; size <= bytes + 1 && bytes > 0; size++)
        run_size(size);
}

/* Tries sizes on either side of each power of two. A limit of choir's may apply to one block or to
 * all blocks together, and a header takes a few bytes off some limits. */
static void sizes(void)
{
    for (ptrdiff_t bytes = 1; bytes <= 130; bytes++)
        run_size(bytes);
    for (ptrdiff_t bytes = 256; bytes <= option("most", 1 << 20); bytes *= 2) {
        run_either_side_of(bytes);
        if (world_size & (world_size - 1))
            run_either_side_of(bytes / world_size);
        for (ptrdiff_t header = 16; header <= 32 && bytes <= 8192; header += 16)
            run_either_side_of(bytes - header);
    }
}

static void run_layout(enum collective collective, enum layout_kind layout, int rank, uint64_t seed)
{
    struct call_spec spec = call_spec_for(collective, MPI_COMM_WORLD, seed, 0);
    spec.amount = layout == LAYOUT_EMPTY ? 0 : seed % 4 == 0 ? 20000 : 1 + (int)(seed % 3);
    spec.amount *= GRAIN;
    spec.send_layout = spec.receive_layout = LAYOUT_PLAIN;
    if (collective_reduces(collective)) {
        spec.values = seed % 8 < 4 ? ORDERED : SUMMED;
        spec.receive_layout = layout % FIXED_LAYOUT_COUNT;
    } else if (rank == world_rank || rank == world_size) {
        spec.send_layout = spec.receive_layout = layout;
    }
    trial_run(&spec);
}

/* Each rank in turn has the layout while the others have plain values; then all have it. */
static void datatypes(void)
{
    uint64_t seed = 0;
    for (enum collective c = BCAST; c < GLOBAL_COLLECTIVES; c++)
        for (enum layout_kind layout = 0; layout <= LAYOUT_EMPTY && wanted(c); layout++)
            for (int rank = 0; rank <= world_size; rank++)
                run_layout(c, layout, rank, mix(++seed, 0) >> 40);
}

static void at_random(void)
{
    for (long round = 0; round < option("rounds", 20); round++)
        for (enum collective c = 0; c < GLOBAL_COLLECTIVES; c++) {
            struct call_spec spec =
                call_spec_for(c, MPI_COMM_WORLD, (uint64_t)(option("seed", 0) + round),
                              option("most", 1 << 20) / 8);
            if (wanted(c))
                trial_run(&spec);
        }
}

/* Long enough for several segments of any pipeline, and no multiple of one. */
static void long_blocks(void)
{
    run_all((struct call_spec){
        .amount = option("most", 1 << 20) / 4 + 37, .even = true, .root = world_size - 1});
}

/* Makes enough long calls for choir to try each of its copy methods. Only a dense block can be read
 * by single copy. */
static void ways_of_copying(void)
{
    for (enum collective c = BCAST; c < ALLREDUCE; c++)
        for (int call = 0; call < 11 && wanted(c); call++)
            trial_run(&(struct call_spec){
                MPI_COMM_WORLD, c, .amount = 140000, .even = call % 4 < 3, .in_place = call == 10,
                .seed = (uint64_t)call, .send_layout = call == 5 ? LAYOUT_SCATTERED : LAYOUT_PLAIN,
                .receive_layout = call % 2 && world_rank ? LAYOUT_SCATTERED : LAYOUT_PLAIN});
}

HARNESS_MAIN(CASE(counts), CASE(roots_and_order), CASE(sizes), CASE(datatypes), CASE(at_random),
             CASE(long_blocks), CASE(ways_of_copying))
