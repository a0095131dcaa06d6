/* Adapts test cases to an algorithm's preconditions, and verifies the algorithm on them. */
#include "verify/proof.h"

static struct test_case fitted(const struct algorithm *algorithm, struct test_case test)
{
    if (algorithm->flags & NEEDS_COMMUTATIVE)
        test.commutative = true;
    if (!(algorithm->flags & ROUNDS_ONCE))
        test.rounds_once = false;
    if ((algorithm->flags & NEEDS_BOX) && test.network != NETWORK_MESH)
        test.network = NETWORK_TORUS;
    if (algorithm->flags & WIDENS) {
        test.commutative = test.rounds_once = true;
        test.element = smaller(test.element, 16);
    }
    test.flags = algorithm->flags;
    test.swaps = test.in_place && algorithm->flags & SWAPS_IN_PLACE;
    return test;
}

int algorithm_try(const struct algorithm *algorithm, struct test_case test,
                  struct error_message *error)
{
    test = fitted(algorithm, test);
    struct layout *layout = test_case_layout(&test);
    if (!layout) {
        error_set(error, "out of memory");
        return -1;
    }
    struct shape shape = test_case_shape(&test, layout);
    bool applies = !algorithm_obstacle(algorithm, &shape);
    layout_destroy(layout);
    struct error_message cause;
    if (!applies || verify(algorithm->build, &test, &cause) == FAULT_NONE)
        return applies;
    error_set(error, "%s %s with %s: %s", collective_name(algorithm->collective), algorithm->name,
              test_case_describe(&test).text, cause.text);
    return -1;
}

int algorithm_verify(const struct algorithm *algorithm, int ranks, int trials,
                     struct error_message *error)
{
    int applied = 0;
    for (int number = 0; number < trials; number++) {
        int outcome =
            algorithm_try(algorithm, test_case_draw(algorithm->collective, ranks, number), error);
        if (outcome < 0)
            return outcome;
        applied += outcome;
    }
    return applied;
}
