/* Holds the closed-form costs against the model that plays every rank's schedule. */
#include "fixtures.h"

#include "cost/cost.h"
#include "select/predict.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static struct cost_model *model;
static double worst_regret, regret_logs, worst_error;
static int cells;

static double played(const struct prediction *prediction, const struct shape *shape, double limit)
{
    const struct algorithm *algorithm = prediction->algorithm;
    struct cost_question question = {algorithm->build, *shape, prediction->parameters,
                                     NOMINAL_BLOCK,    limit,  SIZE_MAX,
                                     algorithm->flags};
    struct cost cost = cost_predict(model, &question);
    return cost.outcome == COST_KNOWN ? cost.seconds : HUGE_VAL;
}

/* Rows far behind are only shown not to win. */
static void judge(const struct shape *shape)
{
    struct prediction ranked[MOST_PREDICTIONS];
    int count = predict_all(shape, ranked);
    double chosen = played(ranked, shape, HUGE_VAL), best = chosen;
    for (int i = 0; i < count; i++) {
        bool is_close = ranked[i].seconds < 1.5 * ranked->seconds;
        double seconds = i ? played(&ranked[i], shape, is_close ? HUGE_VAL : best) : chosen;
        double error =
            is_close ? fmax(seconds / ranked[i].seconds, ranked[i].seconds / seconds) : 1;
        if (error > 2 || seconds < chosen / 1.3)
            print_message(
                "%s of %zu B on %d x %d (%d switches, %d dimensions): %s:%zu:%d takes %.1f us, "
                "not %.1f; %s takes %.1f\n",
                collective_name(shape->collective), shape->bytes, shape->layout->nodes,
                shape->layout->most_per_node, shape->layout->switches,
                shape->layout->box.dimensions, ranked[i].algorithm->name,
                ranked[i].parameters.segment, ranked[i].parameters.radix, seconds * 1e6,
                ranked[i].seconds * 1e6, ranked->algorithm->name, chosen * 1e6);
        worst_error = fmax(worst_error, error);
        best = fmin(best, seconds);
    }
    /* The formulas do not follow routes through a box. */
    assert_true(chosen < (shape->layout->box.dimensions ? 2 : 1.3) * best);
    worst_regret = fmax(worst_regret, chosen / best);
    regret_logs += log(chosen / best);
    cells++;
}

static void the_formulas_follow_the_schedules(void **state)
{
    (void)state;
    int leaves[32];
    for (size_t node = 0; node < LENGTH(leaves); node++)
        leaves[node] = (int)node / 8;
    const struct network torus = {NETWORK_TORUS, 3, {3, 3, 3}, NULL};
    const struct network square = {NETWORK_TORUS, 2, {4, 4}, NULL};
    const struct network tree = {NETWORK_TREE, 1, {0}, leaves};
    struct layout *layouts[] = {
        layout_regular(2, 2, false, NULL),      layout_regular(4, 4, false, NULL),
        layout_regular(21, 21, false, NULL),    layout_regular(64, 64, false, NULL),
        layout_regular(30, 10, true, NULL),     layout_regular(27, 27, false, &torus),
        layout_regular(16, 16, false, &square), layout_regular(32, 32, false, &tree)};
    model = cost_model_create();
    for (size_t i = 0; i < LENGTH(layouts); i++) {
        /* The model has no graphs. */
        for (enum collective collective = 0; !collective_follows_edges(collective); collective++)
            for (size_t bytes = 16; bytes <= (collective_has_size(collective) ? MIB : 16);
                 bytes *= 16) {
                struct shape shape = plain_shape(collective, layouts[i], bytes);
                shape.arithmetic = ARITHMETIC_EXACT;
                /* The model plays a call of one part, with whole elements for every rank. */
                size_t all = bytes * (size_t)layouts[i]->ranks;
                if (collective_family(collective) == FAMILY_REDUCE_SCATTER)
                    shape.bytes = all;
                if (all <= PART_BYTES ||
                    collective_traits(collective)->send + collective_traits(collective)->receive <=
                        2 * ONE_BLOCK)
                    judge(&shape);
            }
        layout_destroy(layouts[i]);
    }
    cost_model_destroy(model);
    print_message("worst error %.2f, worst regret %.2f, mean regret %.3f\n", worst_error,
                  worst_regret, exp(regret_logs / cells));
    assert_true(worst_error < 2.5);
    assert_true(exp(regret_logs / cells) < 1.02);
}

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
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_formulas_follow_the_schedules),
                                       cmocka_unit_test(every_call_has_a_finite_prediction)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
