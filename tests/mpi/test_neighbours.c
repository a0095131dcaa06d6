/* Tests the neighbourhood collectives, mainly in seeded random programs: on any topology, in any
 * form and layout, between other collectives, and skipped by ranks that have no neighbours. */
#include "harness/trial.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_EDGES = 16,
    UNTOUCHED = 0xa5
};

/* This rank's view of a graph. The arrays are indexed by block, and `mate` is the sender's block
 * that MPI says must arrive in that block. `skips` says that this rank leaves out the neighbourhood
 * calls. */
struct graph {
    MPI_Comm comm;
    int outs, ins;
    int destinations[MOST_EDGES], sources[MOST_EDGES], mate[MOST_EDGES];
    bool skips;
};

static void make_grid(struct graph *g, uint64_t *seed)
{
    int dimensions = 1 + draw(seed, 3), extents[3], periods[3];
    for (int d = 0, left = world_size; d < dimensions; left /= extents[d++]) {
        for (extents[d] = d + 1 == dimensions ? left : 1 + draw(seed, 3); left % extents[d];)
            extents[d]--;
        periods[d] = draw(seed, 3) > 0;
    }
    MPI_Cart_create(MPI_COMM_WORLD, dimensions, extents, periods, false, &g->comm);
    g->outs = g->ins = 2 * dimensions;
    for (int block = 0; block < g->ins; block++) {
        if (block % 2 == 0)
            MPI_Cart_shift(g->comm, block / 2, 1, &g->sources[block], &g->sources[block + 1]);
        g->destinations[block] = g->sources[block];
        g->mate[block] = block ^ 1;
    }
}

static bool is_isolated(uint64_t seed, int rank)
{
    return seed % 2 && mix(seed, (uint64_t)rank) % 3 == 0;
}

/* All ranks draw the same list of edges. Where two ranks have several edges, the sender's k-th
 * matches the receiver's k-th. */
static void draw_edges(struct graph *g, uint64_t seed, bool both_directions, int *outs,
                       int (*all)[MOST_EDGES])
{
    int *ins = allocate((size_t)world_size, sizeof *ins);
    uint64_t state = seed;
    for (int left = 3 * world_size; left; left--) {
        int ends[] = {draw(&state, world_size), draw(&state, world_size)};
        int most = ins[ends[0]] + ins[ends[1]] + outs[ends[0]] + outs[ends[1]];
        if (most > MOST_EDGES - 2 || is_isolated(seed, ends[0]) || is_isolated(seed, ends[1]))
            continue;
        for (int direction = 0; direction <= both_directions; direction++) {
            int from = ends[direction], to = ends[1 - direction];
            if (to == world_rank) {
                g->sources[ins[to]] = from;
                g->mate[ins[to]] = outs[from];
            }
            all[from][outs[from]++] = to;
            ins[to]++;
        }
    }
    g->ins = ins[world_rank];
    g->outs = outs[world_rank];
    memcpy(g->destinations, all[world_rank], sizeof g->destinations);
    free(ins);
}

static void make_graph(struct graph *g, uint64_t seed, bool both_directions)
{
    int *outs = allocate((size_t)world_size, sizeof *outs), weights[MOST_EDGES] = {0};
    int(*all)[MOST_EDGES] = allocate((size_t)world_size, sizeof *all);
    draw_edges(g, seed, both_directions, outs, all);
    int *edges = &all[0][0];
    for (int rank = 0, end = 0; both_directions && rank < world_size; outs[rank++] = end) {
        memmove(edges + end, all[rank], (size_t)outs[rank] * sizeof *edges);
        end += outs[rank];
    }
    /* A graph may be made from a grid. */
    MPI_Comm parent;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &world_size, (int[]){true}, false, &parent);
    MPI_Comm from = seed % 4 < 2 ? parent : MPI_COMM_WORLD;
    if (both_directions)
        MPI_Graph_create(from, world_size, outs, edges, false, &g->comm);
    else
        MPI_Dist_graph_create_adjacent(from, g->ins, g->sources, weights, g->outs, g->destinations,
                                       weights, MPI_INFO_NULL, false, &g->comm);
    g->skips = !g->ins && !g->outs && world_rank % 2 == 0;
    MPI_Comm_free(&parent);
    free(all);
    free(outs);
}

struct exchange {
    const struct graph *graph;
    enum collective collective;
    enum form form;
    ptrdiff_t amount;
    uint64_t seed, round;
    struct side send, receive;
    MPI_Request request;
};

static int block_sent(const struct exchange *e, int block)
{
    return collective_traits(e->collective)->send == ONE_BLOCK ? 0 : block;
}

static ptrdiff_t amount_of(const struct exchange *e, int rank, int block)
{
    ptrdiff_t grains = e->amount / GRAIN, choices[] = {0, 1, grains / 3, grains, grains};
    uint64_t pick = mix(e->seed, (uint64_t)rank * MOST_EDGES + (uint64_t)block_sent(e, block));
    return collective_has_lists(e->collective) ? GRAIN * choices[pick % LENGTH(choices)]
                                               : e->amount;
}

static void create_side(struct exchange *e, bool sends, uint64_t *own)
{
    const struct graph *g = e->graph;
    enum spread spread =
        sends ? collective_traits(e->collective)->send : collective_traits(e->collective)->receive;
    int count = spread == ONE_BLOCK ? 1 : sends ? g->outs : g->ins;
    ptrdiff_t amounts[MOST_EDGES] = {0};
    for (int i = 0; i < count; i++)
        amounts[i] = sends ? amount_of(e, world_rank, i) : amount_of(e, g->sources[i], g->mate[i]);
    side_create(sends ? &e->send : &e->receive, WORDS,
                draw(own, 2) ? LAYOUT_PLAIN : draw(own, FIXED_LAYOUT_COUNT),
                collective_is_typed(e->collective) ? EACH_OWN
                : spread == LISTED_BLOCKS          ? DISPLACED
                                                   : IN_ORDER,
                amounts, count ? count : 1, *own);
}

static void write_block(const struct exchange *e, const struct side *side, int block, int rank,
                        int sent)
{
    uint64_t stream = mix(mix(e->seed + e->round, (uint64_t)rank), (uint64_t)block_sent(e, sent));
    for (ptrdiff_t i = 0; i < side->blocks[block].amount; i++)
        value_store(WORDS, side->mirror + side_place(side, &side->blocks[block], i),
                    value_at(WORDS, stream, i));
}

#define IN_FORM(Name, name, ...)                                  \
    (e->form == BLOCKING ? MPI_Neighbor_##name(__VA_ARGS__, comm) \
     : e->form == NONBLOCKING                                     \
         ? MPI_Ineighbor_##name(__VA_ARGS__, comm, &e->request)   \
         : PERSISTENT_CALL(Name)(__VA_ARGS__, comm, MPI_INFO_NULL, &e->request))

static int invoke(struct exchange *e)
{
    const struct side_arguments *s = &e->send.arguments, *r = &e->receive.arguments;
    MPI_Comm comm = e->graph->comm;
    made(e->collective, e->form);
    switch (e->collective) {
    case NEIGHBOR_ALLGATHER:
        return IN_FORM(Neighbor_allgather, allgather, s->buffer, s->count, s->type, r->buffer,
                       r->count, r->type);
    case NEIGHBOR_ALLGATHERV:
        return IN_FORM(Neighbor_allgatherv, allgatherv, s->buffer, s->count, s->type, r->buffer,
                       r->counts, r->displacements, r->type);
    case NEIGHBOR_ALLTOALL:
#if HAS_LARGE_COUNTS
        if (e->form == BLOCKING && world_rank % 2)
            return MPI_Neighbor_alltoall_c(s->buffer, s->count, s->type, r->buffer, r->count,
                                           r->type, comm);
#endif
        return IN_FORM(Neighbor_alltoall, alltoall, s->buffer, s->count, s->type, r->buffer,
                       r->count, r->type);
    case NEIGHBOR_ALLTOALLV:
#if HAS_LARGE_COUNTS
        if (e->form == NONBLOCKING && world_rank % 2)
            return MPI_Ineighbor_alltoallv_c(s->buffer, s->large_counts, s->large_displacements,
                                             s->type, r->buffer, r->large_counts,
                                             r->large_displacements, r->type, comm, &e->request);
#endif
        return IN_FORM(Neighbor_alltoallv, alltoallv, s->buffer, s->counts, s->displacements,
                       s->type, r->buffer, r->counts, r->displacements, r->type);
    default:
        return IN_FORM(Neighbor_alltoallw, alltoallw, s->buffer, s->counts, s->large_displacements,
                       s->types, r->buffer, r->counts, r->large_displacements, r->types);
    }
}

static void start(struct exchange *e)
{
    e->round++;
    describe("%s of %td values, seed %llu", call_name(e->collective, e->form), e->amount,
             (unsigned long long)e->seed);
    memset(e->send.mirror, UNTOUCHED, e->send.bytes);
    for (int block = 0; block < e->send.block_count; block++)
        write_block(e, &e->send, block, world_rank, block);
    memcpy(e->send.memory, e->send.mirror, e->send.bytes);
    memset(e->receive.mirror, UNTOUCHED, e->receive.bytes);
    memset(e->receive.memory, UNTOUCHED, e->receive.bytes);
    for (int block = 0; block < e->graph->ins; block++)
        if (e->graph->sources[block] != MPI_PROC_NULL)
            write_block(e, &e->receive, block, e->graph->sources[block], e->graph->mate[block]);
    expect_equal(e->form == PERSISTENT ? MPI_Start(&e->request) : invoke(e), MPI_SUCCESS);
}

static void finish(struct exchange *e)
{
    expect_equal(MPI_Wait(&e->request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    side_check(&e->receive, "receive");
    side_check(&e->send, "send");
}

/* A persistent call runs three times, and some run around a collective of all ranks. */
static void run_exchange(const struct graph *g, uint64_t seed)
{
    uint64_t state = seed, own = mix(seed, (uint64_t)world_rank);
    const ptrdiff_t amounts[] = {GRAIN, 28, 200, 260, 5000, option("most", 70000)};
    struct exchange e = {g,
                         NEIGHBOR_ALLGATHER + (unsigned)draw(&state, 5),
                         (enum form)draw(&state, FORMS),
                         amounts[draw(&state, (int)option("sizes", LENGTH(amounts)))],
                         seed,
                         .request = MPI_REQUEST_NULL};
    bool surrounds = draw(&state, 4) == 0;
    create_side(&e, true, &own);
    create_side(&e, false, &own);
    if (e.form == PERSISTENT && !g->skips)
        expect_equal(invoke(&e), MPI_SUCCESS);
    for (int run = 0; run < (e.form == PERSISTENT ? 3 : 1); run++) {
        if (!g->skips)
            start(&e);
        if (surrounds)
            try_communicator(g->comm, seed, 1);
        if (!g->skips)
            finish(&e);
    }
    if (e.request != MPI_REQUEST_NULL)
        MPI_Request_free(&e.request);
    side_destroy(&e.send);
    side_destroy(&e.receive);
}

static void random_programs(void)
{
    for (uint64_t number = 0; number < (uint64_t)option("graphs", 18); number++) {
        uint64_t seed = mix((uint64_t)option("seed", 1), number);
        struct graph g = {0};
        if (number % 3 == 0)
            make_grid(&g, &seed);
        else
            make_graph(&g, seed, number % 3 == 1);
        if (number % 4 == 3) {
            MPI_Comm original = g.comm;
            MPI_Comm_dup(original, &g.comm);
            MPI_Comm_free(&original);
        }
        for (uint64_t call = 0; call < (uint64_t)option("calls", 20); call++)
            run_exchange(&g, mix(seed, call));
        MPI_Comm_free(&g.comm);
    }
}

static MPI_Comm make_ring(void)
{
    MPI_Comm ring;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &world_size, (int[]){true}, false, &ring);
    MPI_Comm_set_errhandler(ring, MPI_ERRORS_RETURN);
    return ring;
}

/* Rank 0 has no neighbours, and makes no collective call until the others have finished theirs. So
 * nobody can have waited for it or relayed through it. */
static void an_isolated_rank_is_left_alone(void)
{
    int last = world_size - 1, degree = world_rank > 0, next = world_rank % last + 1,
        before = (world_rank + last - 2) % last + 1;
    MPI_Comm ring;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, degree, &before, &last, degree, &next, &last,
                                   MPI_INFO_NULL, false, &ring);
    int own = 0, theirs = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    if (degree)
        PERSISTENT_CALL(Neighbor_allgather)
    (&own, 1, MPI_INT, &theirs, 1, MPI_INT, ring, MPI_INFO_NULL, &request);
    for (int call = 0; degree && call < 1000; call++) {
        own = call + world_rank;
        if (call % 2)
            MPI_Neighbor_alltoall(&own, 1, MPI_INT, &theirs, 1, MPI_INT, ring);
        else
            expect(!MPI_Start(&request) && !MPI_Wait(&request, MPI_STATUS_IGNORE), "it failed");
        expect_equal(theirs, call + before);
    }
    if (degree) {
        MPI_Request_free(&request);
        tell(0);
    }
    for (int rank = 1; !degree && rank < world_size; rank++)
        hear(rank);
    expect_equal(sum_of_ranks(ring), last * world_size / 2);
    MPI_Comm_free(&ring);
}

/* Open MPI crashes on MPI_PROC_NULL in a distributed graph, so no race may try it. */
static void a_chain_with_open_ends(void)
{
    int peers[] = {world_rank ? world_rank - 1 : MPI_PROC_NULL,
                   world_rank + 1 < world_size ? world_rank + 1 : MPI_PROC_NULL};
    int weights[] = {1, 1};
    MPI_Comm chain;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, peers, weights, 2, peers, weights,
                                   MPI_INFO_NULL, false, &chain);
    for (int call = 0; call < 300; call++) {
        int from[] = {call - world_rank, call + world_rank}, to[] = {-1, -1};
        made(NEIGHBOR_ALLTOALL, BLOCKING);
        MPI_Neighbor_alltoall(from, 1, MPI_INT, to, 1, MPI_INT, chain);
        expect_equal(to[0], peers[0] == MPI_PROC_NULL ? -1 : call + peers[0]);
        expect_equal(to[1], peers[1] == MPI_PROC_NULL ? -1 : call - peers[1]);
    }
    MPI_Comm_free(&chain);
}

/* The first rank is blocked in the host until the others have had their blocks. */
static void a_blocked_rank_delivers(void)
{
    enum {
        VALUES = 1 << 18
    };
    MPI_Comm ring = make_ring();
    MPI_Request request;
    int *from = allocate(VALUES, 3 * sizeof *from), *to = from + VALUES;
    from[VALUES - 1] = world_rank;
    made(NEIGHBOR_ALLGATHER, NONBLOCKING);
    MPI_Ineighbor_allgather(from, VALUES, MPI_INT, to, VALUES, MPI_INT, ring, &request);
    for (int rank = 1; world_rank == 0 && rank < world_size; rank++)
        hear(rank);
    MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    expect_equal(to[2 * VALUES - 1], (world_rank + 1) % world_size);
    if (world_rank)
        tell(0);
    free(from);
    MPI_Comm_free(&ring);
}

/* Hosts differ in the order of a ring of two, so this only makes the call. */
static void on_the_host(void)
{
    MPI_Comm ring = make_ring();
    int from[2] = {0}, to[2], counts[] = {1, 1}, places[] = {0, 1};
    made(NEIGHBOR_ALLTOALLV, BLOCKING);
    expect_equal(
        MPI_Neighbor_alltoallv(from, counts, places, MPI_INT, to, counts, places, MPI_INT, ring),
        MPI_SUCCESS);
    MPI_Comm_free(&ring);
}

static void a_block_is_too_long(void)
{
    MPI_Comm ring = make_ring();
    int from[8] = {0}, to[8], class = 0;
    MPI_Error_class(MPI_Neighbor_alltoall(from, 4, MPI_INT, to, 2, MPI_INT, ring), &class);
    expect_equal(class, MPI_ERR_TRUNCATE);
    MPI_Comm_free(&ring);
}

static void ranks_call_different_ones(void)
{
    MPI_Comm ring = make_ring();
    int from[2] = {0}, to[2];
    expect((world_rank ? MPI_Neighbor_alltoall : MPI_Neighbor_allgather)(from, 1, MPI_INT, to, 1,
                                                                         MPI_INT, ring),
           "it succeeded");
    MPI_Comm_free(&ring);
}

HARNESS_MAIN(CASE(a_chain_with_open_ends), CASE(a_blocked_rank_delivers), CASE(random_programs),
             CASE(an_isolated_rank_is_left_alone), CASE(on_the_host), CASE(a_block_is_too_long),
             CASE(ranks_call_different_ones))
