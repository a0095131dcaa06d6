/* Tests the layout of a communicator's ranks: their order by node, and the box that their nodes
 * fill in a mesh or torus. */
#include "base/arithmetic.h"
#include "topology/layout.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#define LAYOUT(network, ...) \
    layout_create((int)LENGTH(((int[]){__VA_ARGS__})), (int[]){__VA_ARGS__}, network)
#define ASSERT_INTS(actual, ...) \
    assert_memory_equal(actual, ((int[]){__VA_ARGS__}), sizeof((int[]){__VA_ARGS__}))

static const struct network torus = {NETWORK_TORUS, 2, {4, 3}, NULL};
static const struct network mesh = {NETWORK_MESH, 2, {4, 3}, NULL};

static void assert_no_box(struct layout *layout)
{
    assert_int_equal(layout->box.dimensions, 0);
    layout_destroy(layout);
}

static void orders_ranks_node_by_node(void **state)
{
    (void)state;
    struct layout *layout = LAYOUT(NULL, 7, 2, 7, 5, 2, 7);
    assert_int_equal(layout->nodes, 3);
    assert_int_equal(layout->fewest_per_node, 1);
    assert_int_equal(layout->most_per_node, 3);
    assert_false(layout->in_rank_order);
    ASSERT_INTS(layout->node_of, 0, 1, 0, 2, 1, 0);
    ASSERT_INTS(layout->members, 0, 2, 5, 1, 4, 3);
    ASSERT_INTS(layout->first, 0, 3, 5, 6);
    ASSERT_INTS(layout->position_of, 0, 3, 1, 5, 4, 2);
    assert_no_box(layout);
}

static void only_whole_lines_of_a_torus_wrap(void **state)
{
    (void)state;
    struct layout *layout = LAYOUT(&torus, 4, 5, 6, 7, 8, 9, 10, 11);
    assert_int_equal(layout->box.dimensions, 2);
    ASSERT_INTS(layout->box.extent, 4, 2);
    assert_true(layout->box.wraps[0]);
    assert_false(layout->box.wraps[1]);
    layout_destroy(layout);

    layout = LAYOUT(&mesh, 4, 5, 6, 7);
    assert_int_equal(layout->box.dimensions, 1);
    assert_false(layout->box.wraps[0]);
    layout_destroy(layout);
}

static void flat_dimensions_are_left_out(void **state)
{
    (void)state;
    struct layout *layout = LAYOUT(&torus, 10, 2, 2, 6);
    assert_int_equal(layout->box.dimensions, 1);
    assert_int_equal(layout->box.extent[0], 3);
    assert_true(layout->box.wraps[0]);
    ASSERT_INTS(layout->box.node_at, 1, 2, 0);
    ASSERT_INTS(layout->box.place_of, 2, 0, 1);
    layout_destroy(layout);
}

static void a_box_may_lie_across_the_edges_of_a_torus(void **state)
{
    (void)state;
    struct layout *layout = LAYOUT(&torus, 0, 3, 8, 11);
    assert_int_equal(layout->box.dimensions, 2);
    ASSERT_INTS(layout->box.extent, 2, 2);
    ASSERT_INTS(layout->box.node_at, 3, 2, 1, 0);
    layout_destroy(layout);
    assert_no_box(LAYOUT(&mesh, 0, 3, 8, 11));
}

static void other_shapes_are_no_box(void **state)
{
    (void)state;
    assert_no_box(LAYOUT(&torus, 0, 1, 4));
    assert_no_box(LAYOUT(&torus, 0, 2));
    assert_no_box(LAYOUT(&torus, 0, 5));
    assert_no_box(LAYOUT(&torus, 3, 3));
}

static void nodes_stand_where_the_network_says(void **state)
{
    (void)state;
    struct network listed = mesh;
    listed.place_of = (int[]){6, 1, 5, 2, 6};
    struct layout *layout = LAYOUT(&listed, 0, 1, 2, 3);
    ASSERT_INTS(layout->box.extent, 2, 2);
    ASSERT_INTS(layout->box.node_at, 1, 3, 2, 0);
    layout_destroy(layout);
    assert_no_box(LAYOUT(&listed, 0, 1, 2, 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(orders_ranks_node_by_node),
                                       cmocka_unit_test(only_whole_lines_of_a_torus_wrap),
                                       cmocka_unit_test(flat_dimensions_are_left_out),
                                       cmocka_unit_test(a_box_may_lie_across_the_edges_of_a_torus),
                                       cmocka_unit_test(other_shapes_are_no_box),
                                       cmocka_unit_test(nodes_stand_where_the_network_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
