#include "fixtures.h"

#include "cost/cost.h"
#include "files/tuning.h"
#include "select/built_in.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void the_compiled_rules_are_those_of_the_files(void **state)
{
    (void)state;
    for (enum collective collective = 0; collective < COLLECTIVES; collective++) {
        char path[4096];
        snprintf(path, sizeof path, RULES_DIRECTORY "/%s.json", collective_name(collective));
        struct rule *read = NULL;
        size_t count = 0;
        size_t compiled_count = 0;
        struct complaint complaint;
        if (!tuning_read(path, &read, &count, &complaint))
            fail_msg("%s", complaint.text);
        const struct rule *compiled = built_in_rules(collective, &compiled_count);
        assert_int_equal(compiled_count, count);
        for (size_t i = 0; i < count; i++) {
            assert_string_equal(rule_format(&compiled[i]).text, rule_format(&read[i]).text);
            assert_true(built_in_candidate(&algorithms[compiled[i].algorithm]));
        }
        free(read);
    }
}

static void expect_rules_for(const struct layout *layout)
{
    for (enum collective collective = 0; collective < COLLECTIVES; collective++)
        for (size_t bytes = 8; bytes < 4096 * MIB; bytes = bytes / 8 * 24)
            for (int ordered = 0; ordered <= collective_reduces(collective); ordered++) {
                struct shape shape = plain_shape(collective, layout, bytes);
                shape.commutative = !ordered;
                struct choice choice = select_algorithm(&(struct policy){0}, &shape);
                /* The rules are for one rank on each node, and leave out what grows with many. */
                bool needs_rule =
                    layout->most_per_node == 1 && layout->ranks > 2 && layout->ranks <= 64;
                if (choice.algorithm->runner != RUN_SCHEDULE || (needs_rule && !choice.rule))
                    fail_msg("no rule for %s of %zu bytes, %d ranks on %d nodes",
                             collective_name(collective), bytes, layout->ranks, layout->nodes);
                assert_null(algorithm_obstacle(choice.algorithm, &shape));
            }
}

static void every_call_across_nodes_has_a_rule(void **state)
{
    (void)state;
    const struct network networks[] = {{NETWORK_MESH, 1, {2}, NULL},
                                       {NETWORK_TORUS, 1, {5}, NULL},
                                       {NETWORK_MESH, 2, {6, 7}, NULL},
                                       {NETWORK_TORUS, 3, {2, 2, 2}, NULL},
                                       {NETWORK_TORUS, 5, {4, 4, 4, 8, 2}, NULL}};
    const int nodes[] = {2, 5, 42, 8, 1024};
    for (size_t i = 0; i < LENGTH(nodes); i++)
        for (int per_node = 1; per_node < 100; per_node = 3 * per_node + 1)
            for (int variant = 0; variant < 4; variant++) {
                struct layout *layout = layout_regular(nodes[i] * per_node, nodes[i], variant % 2,
                                                       variant / 2 ? &networks[i] : NULL);
                expect_rules_for(layout);
                layout_destroy(layout);
            }
}

static double predicted(struct cost_model *model, const struct shape *shape,
                        const struct algorithm *algorithm, struct parameters parameters,
                        double limit)
{
    struct cost_question question = {algorithm->build, *shape,          parameters, 0, limit,
                                     SIZE_MAX,         algorithm->flags};
    struct cost cost = cost_predict(model, &question);
    return cost.outcome == COST_KNOWN ? cost.seconds : HUGE_VAL;
}

static void expect_no_far_better(struct cost_model *model, const struct shape *shape)
{
    struct choice choice = select_algorithm(&(struct policy){0}, shape);
    double far_better = predicted(model, shape, choice.algorithm, choice.parameters, HUGE_VAL) / 2;
    for (const struct algorithm *a = algorithms; a < algorithms + algorithm_count; a++)
        if (built_in_candidate(a) && !algorithm_obstacle(a, shape) &&
            predicted(model, shape, a, (struct parameters){0}, far_better) < far_better)
            fail_msg("%s of %zu bytes on %d ranks: %s is far better than %s; run `make rules`",
                     collective_name(shape->collective), shape->bytes, shape->layout->ranks,
                     a->name, choice.algorithm->name);
}

/* None of these jobs and sizes is a point of the generator's grid. */
static void the_rules_hold_between_the_points_that_made_them(void **state)
{
    (void)state;
    struct network torus = {NETWORK_TORUS, 3, {3, 3, 3}, NULL};
    struct layout *layouts[] = {layout_regular(21, 21, false, NULL),
                                layout_regular(30, 10, true, NULL),
                                layout_regular(27, 27, false, &torus)};
    struct cost_model *model = cost_model_create();
    for (size_t i = 0; i < LENGTH(layouts); i++) {
        for (enum collective collective = 0; collective < COLLECTIVES; collective++)
            for (size_t bytes = 24; bytes < MIB && !collective_hides_sizes(collective);
                 bytes *= 30) {
                struct shape shape = plain_shape(collective, layouts[i], bytes);
                expect_no_far_better(model, &shape);
            }
        layout_destroy(layouts[i]);
    }
    cost_model_destroy(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_compiled_rules_are_those_of_the_files),
        cmocka_unit_test(every_call_across_nodes_has_a_rule),
        cmocka_unit_test(the_rules_hold_between_the_points_that_made_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
