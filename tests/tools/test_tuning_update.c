/* Tests which old rules of a tuning file stay when new ones are added. */
#include "files/tuning.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

static struct rule rule(enum collective collective, size_t ranks, size_t least, size_t most)
{
    struct rule made = rule_always(algorithm_find(collective, "host"));
    made.ranks = (struct range){ranks, ranks};
    made.bytes = (struct range){least, most};
    return made;
}

/* Adds two rules to a file that has one old rule, for 8 ranks and 100 to 999 bytes. Returns how
 * many old rules were kept. */
static size_t kept_by(struct rule first, struct rule second)
{
    struct error_message error;
    char path[] = "/tmp/choir-tuning-XXXXXX";
    assert_int_equal(close(mkstemp(path)), 0);
    struct rule old = rule(BCAST, 8, 100, 999);
    old.algorithm = rule_always(algorithm_find(BCAST, "shm")).algorithm;
    size_t kept = 1;
    assert_true(tuning_update(path, &old, 1, &kept, &error));
    assert_int_equal(kept, 0);
    assert_true(tuning_update(path, (struct rule[]){first, second}, 2, &kept, &error));

    struct rule *rules = NULL;
    size_t count = 0;
    assert_true(tuning_read(path, &rules, &count, &error));
    unlink(path);
    assert_int_equal(count, 2 + kept);
    assert_string_equal(rule_format(&rules[0]).text, rule_format(&first).text);
    assert_string_equal(rule_format(&rules[count - 1]).text,
                        rule_format(kept ? &old : &second).text);
    free(rules);
    return kept;
}

static void an_old_rule_goes_only_when_wholly_covered(void **state)
{
    (void)state;
    assert_int_equal(kept_by(rule(BCAST, 8, 500, SIZE_MAX), rule(BCAST, 8, 0, 499)), 0);
    assert_int_equal(kept_by(rule(BCAST, 8, 100, 999), rule(BCAST, 4, 0, 9)), 0);
    assert_int_equal(kept_by(rule(BCAST, 8, 0, 499), rule(BCAST, 8, 501, SIZE_MAX)), 1);
    assert_int_equal(kept_by(rule(BCAST, 8, 0, 499), rule(BCAST, 8, 500, 998)), 1);
    struct rule learnt = rule(BCAST, 8, 0, SIZE_MAX);
    learnt.origin = LEARNT;
    assert_int_equal(kept_by(learnt, rule(BCAST, 4, 0, 9)), 1);
    assert_int_equal(kept_by(rule(BCAST, 4, 0, SIZE_MAX), rule(REDUCE, 8, 0, SIZE_MAX)), 1);
}

static void only_the_learnt_rule_that_lost_is_withdrawn(void **state)
{
    (void)state;
    struct error_message error;
    char path[] = "/tmp/choir-tuning-XXXXXX";
    assert_int_equal(close(mkstemp(path)), 0);
    struct rule old[] = {rule(BCAST, 8, 4, 4), rule(BCAST, 8, 4, 4), rule(BCAST, 8, 8, 8)}, *rules;
    old[0].origin = old[2].origin = LEARNT;
    size_t kept, count;
    assert_true(tuning_update(path, old, LENGTH(old), &kept, &error));
    old[0].origin = WITHDRAWN;
    assert_true(tuning_update(path, old, 1, &kept, &error));
    assert_true(tuning_read(path, &rules, &count, &error));
    unlink(path);
    assert_int_equal(count, 2);
    assert_true(rules[0].origin == WRITTEN && rules[1].origin == LEARNT &&
                rules[1].bytes.most == 8);
    free(rules);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_old_rule_goes_only_when_wholly_covered),
        cmocka_unit_test(only_the_learnt_rule_that_lost_is_withdrawn)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
