/* Runs every algorithm of the table through the verifier, and tests the table itself. */
#include "verify/proof.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void verify_all(int fewest, int most)
{
    for (const struct algorithm *row = algorithms; row < algorithms + algorithm_count; row++)
        for (int ranks = fewest; row->build && ranks <= most; ranks++) {
            struct error_message error;
            int trials = ranks <= 12 ? 4 * PLACEMENTS : PLACEMENTS;
            int applied = algorithm_verify(row, ranks, trials, &error);
            if (applied < 0)
                fail_msg("%s", error.text);
            if ((row->flags & NEEDS_BOX) && ranks > 1)
                assert_true(applied > 0);
            else if (!(row->flags & NEEDS_BOX))
                assert_int_equal(applied, trials);
        }
}

static void are_right_on_1_to_9_ranks(void **state)
{
    (void)state;
    verify_all(1, 9);
}

static void are_right_on_10_to_64_ranks(void **state)
{
    (void)state;
    verify_all(10, 64);
}

/* Short data and sparse counts, since some algorithms send a million messages even so. */
static void are_right_on_over_1000_ranks(void **state)
{
    (void)state;
    for (const struct algorithm *row = algorithms; row < algorithms + algorithm_count; row++) {
        enum collective collective = row->collective;
        bool reduces = collective_reduces(collective);
        bool counts = collective_has_lists(collective);
        struct test_case test = {.collective = collective,
                                 .ranks = 1001,
                                 .root = collective_has_root(collective) ? 777 : 0,
                                 .placement = PLACE_UNEVEN_BLOCK,
                                 .nodes = 140,
                                 .count = collective == BARRIER ? 0 : 37,
                                 .element = reduces ? 8 : 1,
                                 .spread = counts ? SPREAD_SPARSE : SPREAD_EQUAL,
                                 .commutative = !reduces,
                                 .seed = 1};
        struct error_message error = {"it does not apply"};
        if (row->build && algorithm_try(row, test, &error) != 1)
            fail_msg("%s %s: %s", collective_name(collective), row->name, error.text);
    }
}

/* Each rank owns a block of the result, so every rank talks to every other. */
static void direct_is_right_where_it_is_quadratic(void **state)
{
    (void)state;
    const struct algorithm *direct = algorithm_find(ALLREDUCE, "direct");
    struct test_case test = {.collective = ALLREDUCE,
                             .ranks = 1001,
                             .placement = PLACE_UNEVEN_BLOCK,
                             .nodes = 140,
                             .count = 1001 * 128 + 37,
                             .element = 8,
                             .rounds_once = true,
                             .seed = 1};
    struct layout *layout = test_case_layout(&test);
    struct problem problem = {.shape = test_case_shape(&test, layout), .rank = 500};
    struct schedule schedule = {0};
    schedule_begin(&schedule, &problem);
    direct->build(&schedule);
    int sends = 0;
    for (step s = 0; s < schedule.count; s++)
        sends += schedule.steps[s].kind == STEP_SEND;
    assert_in_range(sends, 2 * 1000, 6 * 1000);
    schedule_destroy(&schedule);
    layout_destroy(layout);
    struct error_message error = {"it does not apply"};
    if (algorithm_try(direct, test, &error) != 1)
        fail_msg("%s", error.text);
}

static void rows_are_found_by_name(void **state)
{
    (void)state;
    for (const struct algorithm *row = algorithms; row < algorithms + algorithm_count; row++) {
        assert_ptr_equal(algorithm_find(row->collective, row->name), row);
        assert_int_equal(row->build != NULL, row->runner == RUN_SCHEDULE);
        assert_true(row == algorithms || row->collective >= row[-1].collective);
    }
    for (enum collective collective = 0; collective < COLLECTIVES; collective++) {
        assert_int_equal(algorithm_find(collective, "SHM")->runner, RUN_SHM);
        assert_int_equal(algorithm_find(collective, "Host")->runner, RUN_HOST);
        assert_null(algorithm_find(collective, "local"));
    }
}

static void some_schedule_serves_every_call(void **state)
{
    (void)state;
    for (enum collective collective = 0; collective < COLLECTIVES; collective++)
        for (int number = 0; number < 100; number++) {
            struct test_case test = test_case_draw(collective, 11, number);
            struct layout *layout = test_case_layout(&test);
            struct shape shape = test_case_shape(&test, layout);
            shape.may_offload = false;
            int serving = 0;
            for (const struct algorithm *row = algorithms; row < algorithms + algorithm_count;
                 row++)
                serving += row->build && !algorithm_obstacle(row, &shape);
            assert_true(serving > 0);
            layout_destroy(layout);
        }
}

static const char *obstacle(const char *name, struct shape shape)
{
    const char *text = algorithm_obstacle(algorithm_find(ALLREDUCE, name), &shape);
    return text ? text : "";
}

static void obstacles_name_their_cause(void **state)
{
    (void)state;
    struct layout *together = layout_create(2048, (int[2048]){0}, NULL);
    struct layout *apart = layout_create(2, (int[]){0, 1}, NULL);
    struct shape shape = {.collective = ALLREDUCE, .layout = together, .element = 32};
    assert_string_equal(obstacle("shm", shape), "the ranks have no room in shared memory");
    shape.shared = true;
    assert_string_equal(obstacle("shm", shape), "");
    shape.element = 33;
    assert_string_equal(obstacle("shm", shape),
                        "one element from each rank does not fit in shared memory");
    assert_string_equal(obstacle("ring", shape), "the operation is not commutative");
    shape.commutative = true;
    assert_string_equal(obstacle("rectangle", shape), "the ranks are all on one node");
    shape.layout = apart;
    assert_string_equal(obstacle("shm", shape), "the ranks are on more than one node");
    assert_string_equal(obstacle("rectangle", shape),
                        "the nodes fill no box of a known mesh or torus");
    assert_string_not_equal(obstacle("offload", shape), "");
    shape.rounds_once = true;
    assert_string_equal(obstacle("direct", shape), "");
    assert_string_equal(obstacle("host", shape),
                        "it would round an exact or 16-bit sum more than once");
    shape = (struct shape){ALLTOALL, apart, 4 << 20, 1, .swaps = true};
    assert_null(algorithm_obstacle(algorithm_find(ALLTOALL, "bruck"), &shape));
    shape.bytes++;
    assert_non_null(algorithm_obstacle(algorithm_find(ALLTOALL, "bruck"), &shape));
    assert_null(algorithm_obstacle(algorithm_find(ALLTOALL, "pairwise"), &shape));
    layout_destroy(together);
    layout_destroy(apart);
}

/* The trials are only as good as their variety. */
static void trials_vary(void **state)
{
    (void)state;
    int huge = 0, short_of_ranks = 0, moved_roots = 0, scattered = 0, sub_tori = 0, cubes = 0;
    for (int ranks = 33; ranks <= 64; ranks++)
        for (int number = 0; number < PLACEMENTS; number++) {
            struct test_case test = test_case_draw(REDUCE, ranks, number);
            struct layout *layout = test_case_layout(&test);
            huge += test.count * test.element > (size_t)1 << 31;
            short_of_ranks += test.count < (size_t)ranks;
            moved_roots += test.root > 0;
            scattered += !layout->in_rank_order && layout->fewest_per_node < layout->most_per_node;
            sub_tori += test.network == NETWORK_TORUS && layout->box.dimensions > 0 &&
                        !layout->box.wraps[0];
            cubes += layout->box.dimensions >= 3;
            layout_destroy(layout);
        }
    assert_true(huge && short_of_ranks && moved_roots && scattered && sub_tori && cubes);
}

/* With an argument, runs the long tests instead of the quick ones. */
int main(int count, char **words)
{
    (void)words;
    const struct CMUnitTest quick[] = {
        cmocka_unit_test(rows_are_found_by_name), cmocka_unit_test(obstacles_name_their_cause),
        cmocka_unit_test(some_schedule_serves_every_call), cmocka_unit_test(trials_vary),
        cmocka_unit_test(are_right_on_1_to_9_ranks)};
    const struct CMUnitTest wide[] = {cmocka_unit_test(are_right_on_10_to_64_ranks),
                                      cmocka_unit_test(are_right_on_over_1000_ranks),
                                      cmocka_unit_test(direct_is_right_where_it_is_quadratic)};
    return count > 1 ? cmocka_run_group_tests(wide, NULL, NULL)
                     : cmocka_run_group_tests(quick, NULL, NULL);
}
