/* Tests that the memory and the messages of one rank stay bounded in a large job. They are counted
 * from the schedule of each collective's usual choice. */
#include "fixtures.h"

#include "hierarchy/compose.h"
#include "kernels/partial_sums.h"

#include <stdlib.h>

enum {
    ENGINE_BYTES_PER_STEP = 49, /* its state, and room for a request */
    NEIGHBOURS = 26,
    PARTS_LOOKED_AT = 3
};

struct footprint {
    size_t schedule, scratch, messages;
};

/* Parts differ only at the ends of a call, so the first few tell. */
static struct footprint footprint_of(const struct problem *problem,
                                     const struct algorithm *algorithm)
{
    struct footprint most = {0, 0, 0};
    struct schedule s = {0};
    schedule_begin(&s, problem);
    for (int part = 0; part < PARTS_LOOKED_AT; part++, schedule_replace_part(&s)) {
        compose_part(&s, algorithm->build, algorithm->flags);
        assert_false(s.failed);
        most.schedule =
            larger(most.schedule, (size_t)s.capacity * (sizeof *s.steps + ENGINE_BYTES_PER_STEP) +
                                      (size_t)s.latest_size * sizeof(step) + s.table_bytes);
        most.scratch = larger(most.scratch, s.scratch_bytes);
        for (step at = 0; at < s.count; at++)
            most.messages += s.steps[at].kind == STEP_SEND;
        if (!s.continues)
            break;
    }
    schedule_destroy(&s);
    return most;
}

static struct neighbourhood *spread_neighbours(int rank, int ranks)
{
    int peers[NEIGHBOURS];
    for (int i = 0; i < NEIGHBOURS; i++)
        peers[i] = (rank + 1 + i * (ranks / NEIGHBOURS)) % ranks;
    return neighbourhood_create(rank, ranks, (const int *const[]){peers, peers},
                                (int[]){NEIGHBOURS, NEIGHBOURS}, false);
}

/* Returns the largest footprint among the root, another leader, and the last ranks of two nodes.
 * Blocks have `bytes` each. */
static struct footprint usual_footprint(struct shape shape, size_t bytes, const char **name)
{
    const struct layout *layout = shape.layout;
    enum collective collective = shape.collective;
    bool splits = collective_family(collective) == FAMILY_REDUCE_SCATTER;
    shape.bytes = !collective_has_size(collective) ? 0
                  : splits                         ? bytes * (size_t)layout->ranks
                                                   : bytes;
    shape.shared = true;
    shape.degree = NEIGHBOURS;
    shape.persists = collective_follows_edges(collective) && bytes < KIB;
    struct choice choice = select_algorithm(&(struct policy){0}, &shape);
    assert_int_equal(choice.algorithm->runner, RUN_SCHEDULE);
    *name = choice.algorithm->name;
    struct block *blocks = calloc((size_t)layout->ranks + NEIGHBOURS, sizeof *blocks);
    for (size_t rank = 0; rank < (size_t)layout->ranks + NEIGHBOURS; rank++)
        blocks[rank] = (struct block){(ptrdiff_t)(rank * bytes), bytes};
    struct footprint most = {0, 0, 0};
    const int ranks[] = {0, layout->members[layout->first[1] - 1],
                         layout_lowest_rank(layout, layout->nodes / 2), layout->ranks - 1};
    for (size_t i = 0; i < LENGTH(ranks); i++) {
        struct problem problem = {shape, choice.parameters, ranks[i], .own_bytes = bytes};
        problem.input_blocks = collective_sends(collective, !i) == LISTED_BLOCKS ? blocks : NULL;
        problem.output_blocks =
            collective_receives(collective, !i) == LISTED_BLOCKS ? blocks : NULL;
        struct neighbourhood *near = spread_neighbours(ranks[i], layout->ranks);
        problem.neighbourhood = collective_follows_edges(collective) ? near : NULL;
        problem.room = problem.neighbourhood ? bytes : 0;
        struct footprint own = footprint_of(&problem, choice.algorithm);
        free(near);
        most = (struct footprint){larger(most.schedule, own.schedule),
                                  larger(most.scratch, own.scratch),
                                  larger(most.messages, own.messages)};
    }
    free(blocks);
    return most;
}

static struct shape exact_shape(enum collective collective, const struct layout *layout)
{
    struct shape shape = plain_shape(collective, layout, 0);
    shape.rounds_once = true;
    shape.partial_bytes = (unsigned short)partial_sum_bytes(ELEMENT_DOUBLE);
    shape.partial_word = PARTIAL_SUM_WORD;
    return shape;
}

static int count_excesses(struct shape shape)
{
    int excesses = 0;
    for (size_t bytes = 8; bytes <= 2048 * MIB; bytes *= bytes < 4 * MIB ? 4 : 16) {
        const char *name;
        struct footprint most = usual_footprint(shape, bytes, &name);
        if (most.schedule > MIB || most.scratch > 32 * MIB) {
            print_error(
                "%s of %zu B by %s on %d x %d: a schedule of %zu B, and %zu B of scratch space\n",
                collective_name(shape.collective), bytes, name, shape.layout->nodes,
                shape.layout->most_per_node, most.schedule, most.scratch);
            excesses++;
        }
    }
    return excesses;
}

static void memory_is_bounded_at_any_size(void **state)
{
    (void)state;
    const struct network torus = {NETWORK_TORUS, 3, {8, 8, 16}, NULL};
    const struct {
        int nodes, each;
        bool round_robin;
        const struct network *network;
    } jobs[] = {{2, 4, false, NULL},      {2, 128, true, NULL},    {64, 96, false, NULL},
                {100, 3, true, NULL},     {256, 1, false, NULL},   {1024, 1, false, NULL},
                {1024, 2, false, &torus}, {1024, 128, false, NULL}};
    int excesses = 0;
    for (size_t i = 0; i < LENGTH(jobs); i++) {
        struct layout *layout = layout_regular(jobs[i].nodes * jobs[i].each, jobs[i].nodes,
                                               jobs[i].round_robin, jobs[i].network);
        for (enum collective collective = 0; collective < COLLECTIVES; collective++) {
            excesses += count_excesses(plain_shape(collective, layout, 0));
            if (collective_can_round_once(collective))
                excesses += count_excesses(exact_shape(collective, layout));
        }
        layout_destroy(layout);
    }
    assert_int_equal(excesses, 0);
}

static void short_calls_send_few_messages(void **state)
{
    (void)state;
    const char *name;
    struct layout *layout = layout_regular(64 * 128, 64, false, NULL);
    assert_in_range(usual_footprint(exact_shape(ALLREDUCE, layout), KIB, &name).messages, 1, 12);
    assert_string_equal(name, "partial_sums");
    assert_int_equal(usual_footprint(plain_shape(ALLTOALLV, layout, 0), 0, &name).messages, 0);
    assert_int_equal(usual_footprint(plain_shape(GATHER, layout, 0), MIB, &name).scratch, 0);
    for (enum collective collective = 0; collective < COLLECTIVES; collective++)
        if (!collective_hides_sizes(collective))
            assert_in_range(usual_footprint(plain_shape(collective, layout, 0), 8, &name).messages,
                            1, 64);
    layout_destroy(layout);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(memory_is_bounded_at_any_size),
                                       cmocka_unit_test(short_calls_send_few_messages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
