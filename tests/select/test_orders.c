/* Tests that the reduction algorithms among which a measurement may choose give the same bits. The
 * verifier proves it: each element of each result is the same expression. */
#include "fixtures.h"

#include "select/names.h"
#include "select/predict.h"
#include "verify/verify.h"

enum {
    MOST_LISTED = 200
};

static int agreeing, differing;

static struct algorithm_text name_of(const struct prediction *candidate)
{
    return algorithm_format(candidate->algorithm->name, candidate->parameters);
}

static uint64_t fingerprint_of(const struct prediction *prediction, struct test_case test)
{
    struct error_message error;
    uint64_t fingerprint = 0;
    test.flags = prediction->algorithm->flags;
    test.parameters = prediction->parameters;
    if (verify_order(prediction->algorithm->build, &test, &fingerprint, &error) != FAULT_NONE)
        fail_msg("%s, %s: %s", prediction->algorithm->name, test_case_describe(&test).text,
                 error.text);
    return fingerprint;
}

static int list_candidates(const struct shape *shape, struct prediction *candidates)
{
    const struct parameters variants[] = {
        {0, 2}, {0, 3}, {0, 4}, {0, 16}, {shape->bytes / 3, 2}, {shape->bytes / 5, 8}};
    int count = 0;
    for (const struct algorithm *a = algorithms; a < algorithms + algorithm_count; a++)
        for (size_t i = 0; a->cost && !algorithm_obstacle(a, shape) && i < LENGTH(variants); i++)
            if (!i || a->flags & (variants[i].segment ? TAKES_SEGMENT : TAKES_RADIX))
                candidates[count++] = (struct prediction){
                    a, {variants[i].segment, a->flags & TAKES_RADIX ? variants[i].radix : 0}, 0};
    return count;
}

static void compare_candidates(struct test_case test)
{
    struct layout *layout = test_case_layout(&test);
    struct shape shape = test_case_shape(&test, layout);
    struct prediction candidates[MOST_LISTED];
    uint64_t fingerprints[MOST_LISTED];
    for (int i = 0, count = list_candidates(&shape, candidates); i < count; i++) {
        fingerprints[i] = fingerprint_of(&candidates[i], test);
        for (int j = 0; j < i; j++) {
            bool claimed = predictions_give_same_bits(&candidates[i], &candidates[j], &shape);
            if (claimed && fingerprints[i] != fingerprints[j])
                fail_msg("%s: %s and %s differ with %s; check IN_HALVES and SEGMENT_SETS_ORDER",
                         collective_name(test.collective), name_of(&candidates[i]).text,
                         name_of(&candidates[j]).text, test_case_describe(&test).text);
            agreeing += claimed && candidates[i].algorithm != candidates[j].algorithm;
            differing += fingerprints[i] != fingerprints[j];
        }
    }
    layout_destroy(layout);
}

static void candidates_that_agree_have_one_fingerprint(void **state)
{
    (void)state;
    for (enum collective collective = 0; collective < COLLECTIVES; collective++)
        for (int ranks = 2; collective_reduces(collective) && ranks < 70; ranks += 1 + ranks / 12)
            for (int number = 0; number < (ranks < 12 ? 12 : 3); number++) {
                struct test_case test = test_case_draw(collective, ranks, number);
                test.rounds_once = false;
                if (test.count * test.element < 8 * MIB)
                    compare_candidates(test);
            }
    assert_true(agreeing > 10000 && differing > 10000);
}

static void no_network_changes_the_order(void **state)
{
    (void)state;
    const struct loggp networks[] = {{50e-6, 30e-6, 5e-6, 25e6, 25e6, 0, 64 * KIB},
                                     {1e-6, 1e-6, 3e-6, 50e9, 50e9, 0, 64 * KIB},
                                     {1e-3, 1e-6, 1e-7, 1e9, 1e9, 4, 64 * KIB}};
    int changed = 0;
    for (int nodes = 2; nodes < 300; nodes += 1 + nodes / 3) {
        struct layout *layout = layout_regular(nodes * (1 + nodes % 3), nodes, nodes % 2, NULL);
        for (enum collective collective = 0; collective < COLLECTIVES; collective++)
            for (size_t bytes = 8; collective_reduces(collective) && bytes < 64 * MIB; bytes *= 8)
                for (size_t i = 0; i < LENGTH(networks); i++) {
                    struct shape shape = plain_shape(collective, layout, bytes);
                    struct prediction untimed[MOST_PREDICTIONS], timed[MOST_PREDICTIONS];
                    predict_all(&shape, untimed);
                    shape.loggp = &networks[i];
                    for (int count = predict_all(&shape, timed); count--;)
                        assert_true(predictions_give_same_bits(untimed, &timed[count], &shape));
                    changed += !same_choice(untimed, timed);
                }
        layout_destroy(layout);
    }
    assert_true(changed > 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(candidates_that_agree_have_one_fingerprint),
                                       cmocka_unit_test(no_network_changes_the_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
