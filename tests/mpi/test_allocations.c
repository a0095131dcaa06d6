/* Tests that once a call has been made a few times, choir allocates nothing for it. This needs
 * mocks/allocations.c. Each call that allocates gets a line, with an address for addr2line.
 *
 * Options: bytes=N, the size of a block; every=N, to make only each Nth kind of call; warm_up=N and
 * calls=N, how often a call is made before the counting and during it; counts=0, to make the calls
 * only; derived=0, for no derived types; packed_warm_up=N, the warm-up of a short blocking bcast of
 * a derived type, which choir packs until it makes a plan for the type, within 256 calls. */
#include "harness/halo.h"
#include "mocks/allocations.h"

#include <dlfcn.h>
#include <stdio.h>

enum variant {
    PLAIN,
    IN_PLACE,
    USER_OPERATION,
    DERIVED, /* A reduction has a user's operation with it. */
    DERIVED_IN_PLACE,
    VARIANTS
};

static const char *const variant_names[VARIANTS] = {"plain", "in place", "user's operation",
                                                    "derived types", "derived types in place"};

/* A trial or a halo, as the collective needs. */
struct repeated {
    bool on_ring;
    struct trial trial;
    struct halo halo;
};

static MPI_Comm ring;
static int kinds, allocating_kinds;

static long allocations(void **last_site)
{
    __typeof__(allocations_by_choir) *ask = dlsym(RTLD_DEFAULT, "allocations_by_choir");
    expect(ask, "allocations.so is not loaded");
    long count = ask(last_site);
    expect(count > 0, "not even the allocations of choir's start-up were seen");
    return count;
}

static bool applies(enum collective c, enum variant variant)
{
    if (variant == IN_PLACE || variant == DERIVED_IN_PLACE)
        return c != BARRIER && c != BCAST && !collective_follows_edges(c);
    return variant == USER_OPERATION ? collective_reduces(c) : variant == PLAIN || c != BARRIER;
}

static void create(struct repeated *call, enum collective c, enum form form, enum variant variant,
                   long bytes)
{
    bool derived = variant == DERIVED || variant == DERIVED_IN_PLACE;
    bool own_operation = collective_reduces(c) && (derived || variant == USER_OPERATION);
    call->on_ring = collective_follows_edges(c);
    /* More would need more buffers for packing than may stay cached between calls. */
    bytes = derived && bytes * world_size > 2000000 ? 2000000 / world_size : bytes;
    struct call_spec spec = {
        .comm = call->on_ring ? ring : MPI_COMM_WORLD,
        .collective = c,
        .form = form,
        .values = !own_operation              ? WORDS
                  : variant == USER_OPERATION ? ORDERED
                                              : SUMMED,
        .amount = (bytes / values_size(WORDS) + GRAIN - 1) / GRAIN * GRAIN,
        .even = variant != DERIVED,
        .root = (int)c % world_size,
        .in_place = variant == IN_PLACE || variant == DERIVED_IN_PLACE,
        .seed = mix(c, form),
        .send_layout = derived ? LAYOUT_SCATTERED : LAYOUT_PLAIN,
        .receive_layout = derived ? LAYOUT_PERMUTED : LAYOUT_PLAIN,
    };
    if (call->on_ring)
        halo_create(&call->halo, &spec);
    else
        expect_equal(trial_create(&call->trial, &spec), MPI_SUCCESS);
}

static void make_unchecked(struct repeated *call)
{
    if (call->on_ring)
        halo_repeat(&call->halo);
    else
        expect_equal(trial_repeat(&call->trial), MPI_SUCCESS);
    MPI_Request *request = call->on_ring ? &call->halo.request : &call->trial.request;
    expect_equal(MPI_Wait(request, MPI_STATUS_IGNORE), MPI_SUCCESS);
}

static void make_checked(struct repeated *call)
{
    if (call->on_ring) {
        halo_start(&call->halo);
        halo_finish(&call->halo);
    } else {
        expect_equal(trial_start(&call->trial), MPI_SUCCESS);
        trial_finish(&call->trial);
    }
}

/* Counts one kind of call, and has the rank that allocated most print a line if any did. The ranks
 * compare their counts through the host, so that choir sees only the calls that are repeated. */
static void judge(const char *name, long count, void *site)
{
    struct {
        long count;
        int rank;
    } most = {count, world_rank};
    UNSEEN(PMPI_Allreduce)(MPI_IN_PLACE, &most, 1, MPI_LONG_INT, MPI_MAXLOC, MPI_COMM_WORLD);
    kinds++;
    allocating_kinds += most.count > 0;
    Dl_info place;
    if (most.count > 0 && most.rank == world_rank && dladdr(site, &place))
        printf("%s: %ld allocations on rank %d, the last at %#tx\n", name, count, world_rank,
               (char *)site - (char *)place.dli_fbase - 1);
    fflush(stdout);
}

/* Makes the calls in turn, over and over, and destroys them. The last round's results are checked.
 */
static void repeat(const char *name, struct repeated *calls, size_t count, bool has_packed_bcast)
{
    void *site;
    long warm_up = option("warm_up", 3), before = 0;
    if (has_packed_bcast)
        warm_up = option("packed_warm_up", warm_up);
    long rounds = warm_up + option("calls", 4);
    for (long round = 0; round < rounds; round++) {
        if (round == warm_up)
            before = allocations(&site);
        for (size_t i = 0; i < count; i++)
            (round + 1 < rounds ? make_unchecked : make_checked)(&calls[i]);
    }
    long during = allocations(&site) - before;
    judge(name, option("counts", 1) ? during : 0, site);
    for (size_t i = 0; i < count; i++)
        calls[i].on_ring ? halo_destroy(&calls[i].halo) : trial_destroy(&calls[i].trial);
}

static void repeat_each(long bytes, long every)
{
    long number = 0;
    for (enum collective c = 0; c < COLLECTIVES; c++)
        for (enum variant variant = 0; variant < (option("derived", 1) ? VARIANTS : DERIVED);
             variant++)
            for (enum form form = 0; form < FORMS && applies(c, variant); form++) {
                if (number++ % every != 0)
                    continue;
                char name[128];
                snprintf(name, sizeof name, "%s of %ld bytes, %s", call_name(c, form), bytes,
                         variant_names[variant]);
                struct repeated call;
                create(&call, c, form, variant, bytes);
                repeat(name, &call, 1, c == BCAST && form == BLOCKING && variant == DERIVED);
            }
}

/* A program's main loop makes several calls in turn, and none may evict what choir has cached for
 * another. */
static void repeat_in_turn(long bytes)
{
    static const enum collective loop[] = {NEIGHBOR_ALLTOALLV, ALLREDUCE, BCAST,  ALLTOALLV,
                                           ALLREDUCE,          ALLGATHER, REDUCE, BARRIER};
    for (enum form form = 0; form < FORMS; form++) {
        char name[128];
        snprintf(name, sizeof name, "%s and others in turn, from %ld bytes",
                 call_name(loop[0], form), bytes);
        struct repeated calls[LENGTH(loop)];
        for (size_t i = 0; i < LENGTH(loop); i++)
            create(&calls[i], loop[i], form, i == 2 ? DERIVED : PLAIN, bytes + 16 * (long)i);
        repeat(name, calls, LENGTH(loop), form == BLOCKING);
    }
}

static void begin(void)
{
    ring = halo_ring();
    kinds = allocating_kinds = 0;
}

static void conclude(void)
{
    MPI_Comm_free(&ring);
    if (world_rank == 0)
        printf("%d of %d kinds of call allocate\n", allocating_kinds, kinds);
    fflush(stdout);
    UNSEEN(PMPI_Barrier)(MPI_COMM_WORLD);
    describe("after the last call");
    expect(world_rank != 0 || allocating_kinds == 0, "repeated calls allocate");
}

static void one_size(void)
{
    begin();
    repeat_each(option("bytes", 16), option("every", 1));
    conclude();
}

static void short_calls(void)
{
    begin();
    repeat_each(16, option("every", 1));
    repeat_in_turn(16);
    conclude();
}

/* The longest blocks need more than one part of 4 MiB. Longer calls are sampled more thinly, by
 * strides that have no factor in common with the number of forms. */
static void all_sizes(void)
{
    begin();
    repeat_each(16, 1);
    repeat_each(3000, 1);
    repeat_each(100000, option("every", 4));
    repeat_each(4500000, option("every", 29));
    repeat_in_turn(16);
    repeat_in_turn(40000);
    conclude();
}

HARNESS_MAIN(CASE(one_size), CASE(short_calls), CASE(all_sizes))
