/* Tests how an algorithm is chosen: the precedence of exact sums, forcing, tuning rules and shared
 * memory, the conditions of rules, and that predictions do not depend on the rounding mode. */
#include "fixtures.h"

#include "select/predict.h"

#include <fenv.h>

static struct layout *one_node, *cluster, *dealt, *torus;

static int lay_out(void **state)
{
    (void)state;
    struct network network = {NETWORK_TORUS, 2, {4, 3}, NULL};
    one_node = layout_regular(4, 1, false, NULL);
    cluster = layout_regular(16, 4, false, NULL);
    dealt = layout_regular(16, 4, true, NULL);
    torus = layout_regular(12, 12, false, &network);
    return 0;
}

static int clear_away(void **state)
{
    (void)state;
    layout_destroy(one_node);
    layout_destroy(cluster);
    layout_destroy(dealt);
    layout_destroy(torus);
    return 0;
}

static struct policy forcing(const char *text)
{
    struct policy policy = {0};
    struct error_message error;
    assert_true(forcing_parse(text, &policy.forced, &error));
    return policy;
}

static struct rule rule_for(enum collective collective, const char *name)
{
    return rule_always(algorithm_find(collective, name));
}

static void expect(const struct policy *policy, struct shape shape, const char *name,
                   enum reason reason)
{
    struct choice choice = select_algorithm(policy, &shape);
    assert_string_equal(choice.algorithm->name, name);
    assert_string_equal(reason_text(choice.reason), reason_text(reason));
}

static void forcing_goes_before_tuning_before_shared_memory(void **state)
{
    (void)state;
    struct shape shape = plain_shape(BCAST, one_node, 8);
    struct rule rule = rule_for(BCAST, "host");
    struct policy policy = forcing("bcast=chain");
    policy.tuning = &rule;
    policy.tuning_count = 1;
    expect(&policy, shape, "chain", REASON_FORCED);
    policy.forced = forcing("allreduce=ring").forced;
    expect(&policy, shape, "host", REASON_TUNING);
    expect(&policy, plain_shape(BARRIER, one_node, 0), "shm", REASON_ONE_NODE);
}

static void a_forced_algorithm_that_does_not_apply_gives_way(void **state)
{
    (void)state;
    struct shape shape = plain_shape(ALLREDUCE, cluster, MIB);
    struct choice usual = select_algorithm(&(struct policy){0}, &shape);
    struct policy policy = forcing("allreduce=rectangle:segment=1000");
    expect(&policy, shape, usual.algorithm->name, REASON_FORCED_DOES_NOT_APPLY);
    assert_int_equal(select_algorithm(&policy, &shape).parameters.segment,
                     usual.parameters.segment);
    shape.layout = torus;
    expect(&policy, shape, "rectangle", REASON_FORCED);
    assert_int_equal(select_algorithm(&policy, &shape).parameters.segment, 1000);
}

static void ranges_include_both_ends(void **state)
{
    (void)state;
    struct rule rules[] = {rule_for(ALLREDUCE, "binomial"), rule_for(ALLREDUCE, "ring")};
    rules[0].bytes = (struct range){8, 1023};
    struct policy policy = {.tuning = rules, .tuning_count = 2};
    expect(&policy, plain_shape(ALLREDUCE, cluster, 7), "ring", REASON_TUNING);
    expect(&policy, plain_shape(ALLREDUCE, cluster, 8), "binomial", REASON_TUNING);
    expect(&policy, plain_shape(ALLREDUCE, cluster, 1023), "binomial", REASON_TUNING);
    expect(&policy, plain_shape(ALLREDUCE, cluster, 1024), "ring", REASON_TUNING);
}

static void a_rule_that_does_not_apply_is_passed_over(void **state)
{
    (void)state;
    struct rule rules[] = {rule_for(ALLREDUCE, "ring"), rule_for(ALLREDUCE, "binomial")};
    struct policy policy = {.tuning = rules, .tuning_count = 2};
    struct shape shape = plain_shape(ALLREDUCE, cluster, 8);
    shape.commutative = false;
    assert_ptr_equal(select_algorithm(&policy, &shape).rule, &rules[1]);
}

static void expect_match(struct rule rule, const struct layout *yes, const struct layout *no)
{
    struct shape shape = plain_shape(BCAST, yes, 8);
    assert_true(rule_matches(&rule, &shape));
    shape.layout = no;
    assert_false(rule_matches(&rule, &shape));
}

static void each_condition_counts(void **state)
{
    (void)state;
    struct rule rules[8];
    for (size_t i = 0; i < LENGTH(rules); i++)
        rules[i] = rule_for(BCAST, "chain");
    rules[0].ranks = (struct range){12, 12};
    rules[1].nodes = (struct range){5, SIZE_MAX};
    rules[2].ranks_per_node = (struct range){1, 3};
    rules[3].network = WIRING_TORUS;
    rules[4].dimensions = (struct range){2, 2};
    rules[5].power_of_two = MUST_NOT;
    rules[7].total_bytes = (struct range){96, 96};
    rules[6].in_rank_order = MUST;
    for (size_t i = 0; i < LENGTH(rules); i++)
        expect_match(rules[i], torus, dealt);
}

static void without_shared_memory_the_bits_stay(void **state)
{
    (void)state;
    struct rule rules[] = {rule_for(ALLREDUCE, "shm"), rule_for(ALLREDUCE, "ring")};
    struct shape shape = plain_shape(ALLREDUCE, one_node, MIB);
    shape.shared = false;
    expect(&(struct policy){0}, shape, "direct", REASON_NO_SHARED_MEMORY);
    expect(&(struct policy){.tuning = rules, .tuning_count = 2}, shape, "direct",
           REASON_NO_SHARED_MEMORY);
    struct policy forced = forcing("allreduce=shm");
    expect(&forced, shape, "direct", REASON_FORCED_DOES_NOT_APPLY);
    shape.collective = EXSCAN;
    expect(&forced, shape, "chain", REASON_NO_SHARED_MEMORY);
    shape.collective = BCAST;
    assert_int_equal(select_algorithm(&forced, &shape).reason, REASON_NO_SHARED_MEMORY);
}

static void an_exact_sum_overrules_everything(void **state)
{
    (void)state;
    const enum collective sums[] = {ALLREDUCE, REDUCE, REDUCE_SCATTER, REDUCE_SCATTER_BLOCK};
    struct policy policy =
        forcing("allreduce=ring,reduce=host,reduce_scatter=host,reduce_scatter_block=host");
    for (size_t i = 0; i < LENGTH(sums); i++) {
        struct shape shape = plain_shape(sums[i], cluster, KIB);
        shape.rounds_once = true;
        struct choice choice = select_algorithm(&policy, &shape);
        assert_true(choice.algorithm->flags & ROUNDS_ONCE);
        assert_int_equal(choice.reason, REASON_EXACT_SUM);
        shape.layout = one_node;
        shape.shared = true;
        expect(&policy, shape, "shm", REASON_EXACT_SUM);
    }
}

static void expect_the_same_in_every_rounding_mode(const struct shape *shape)
{
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    struct prediction nearest[MOST_PREDICTIONS], other[MOST_PREDICTIONS];
    feclearexcept(FE_ALL_EXCEPT);
    int count = predict_all(shape, nearest);
    assert_false(fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT));
    for (size_t mode = 0; mode < LENGTH(modes); mode++) {
        fesetround(modes[mode]);
        assert_int_equal(predict_all(shape, other), count);
        assert_int_equal(fegetround(), modes[mode]);
        fesetround(FE_TONEAREST);
        for (int i = 0; i < count; i++) {
            assert_true(same_choice(&nearest[i], &other[i]));
            assert_memory_equal(&nearest[i].seconds, &other[i].seconds, sizeof(double));
        }
    }
}

static void the_rounding_mode_changes_no_prediction(void **state)
{
    (void)state;
    const struct layout *layouts[] = {cluster, dealt, torus};
    for (size_t i = 0; i < LENGTH(layouts); i++)
        for (enum collective collective = 0; collective < COLLECTIVES; collective++)
            for (size_t bytes = 8; bytes <= 64 * MIB; bytes *= 8) {
                struct shape shape = plain_shape(collective, layouts[i], bytes);
                expect_the_same_in_every_rounding_mode(&shape);
            }
}

static void distant_nodes_meet_in_one_round(void **state)
{
    (void)state;
    const struct loggp distant = {10e-3, 10e-3, 10e-6, 50e6, 50e6, 0, 64 * KIB};
    for (int nodes = 3; nodes <= 16; nodes++) {
        struct layout *layout = layout_regular(nodes, nodes, false, NULL);
        struct shape shape = plain_shape(ALLREDUCE, layout, 96);
        struct prediction ranked[MOST_PREDICTIONS];
        shape.loggp = &distant;
        predict_all(&shape, ranked);
        assert_true(ranked->seconds < 1.1 * distant.latency);
        layout_destroy(layout);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distant_nodes_meet_in_one_round),
        cmocka_unit_test(forcing_goes_before_tuning_before_shared_memory),
        cmocka_unit_test(a_forced_algorithm_that_does_not_apply_gives_way),
        cmocka_unit_test(ranges_include_both_ends),
        cmocka_unit_test(a_rule_that_does_not_apply_is_passed_over),
        cmocka_unit_test(each_condition_counts),
        cmocka_unit_test(without_shared_memory_the_bits_stay),
        cmocka_unit_test(the_rounding_mode_changes_no_prediction),
        cmocka_unit_test(an_exact_sum_overrules_everything)};
    return cmocka_run_group_tests(tests, lay_out, clear_away);
}
