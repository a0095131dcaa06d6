/* Tests that the cost formulas leave no call without an algorithm. tests/sim/check-formulas checks
 * their times. */
#include "fixtures.h"

static void every_call_has_a_finite_prediction(void **state)
{
    (void)state;
    const struct network networks[] = {{NETWORK_MESH, 1, {2}, NULL},
                                       {NETWORK_TORUS, 1, {5}, NULL},
                                       {NETWORK_MESH, 2, {6, 7}, NULL},
                                       {NETWORK_TORUS, 5, {4, 4, 4, 8, 2}, NULL}};
    const int nodes[] = {2, 5, 42, 1024};
    for (size_t job = 0; job < 12 * LENGTH(nodes); job++) {
        size_t i = job / 12;
        struct layout *layout = layout_regular(nodes[i] * (int[]){1, 4, 40}[job % 3], nodes[i],
                                               job / 3 % 2, job / 6 % 2 ? &networks[i] : NULL);
        for (enum collective collective = 0; collective < COLLECTIVES; collective++)
            for (size_t bytes = 8; bytes < 4096 * MIB; bytes *= 27)
                for (int ordered = 0; ordered <= collective_reduces(collective); ordered++) {
                    struct shape shape = plain_shape(collective, layout, bytes);
                    shape.commutative = !ordered;
                    struct choice choice = select_algorithm(&(struct policy){0}, &shape);
                    if (!choice.algorithm)
                        fail_msg("%s of %zu B on %d ranks", collective_name(collective), bytes,
                                 layout->ranks);
                    assert_true(choice.algorithm && choice.algorithm->runner == RUN_SCHEDULE);
                    assert_null(algorithm_obstacle(choice.algorithm, &shape));
                }
        layout_destroy(layout);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_call_has_a_finite_prediction)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
