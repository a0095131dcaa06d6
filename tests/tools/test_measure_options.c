/* Tests the options of `choir bench`: sizes, times, groups of calls, buffers and arrival
 * patterns. */
#include "base/arithmetic.h"
#include "common/bench_options.h"
#include "text/quantity.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static struct error_message error;

static void reads_lists_and_ranges_of_sizes(void **state)
{
    (void)state;
    struct sizes sizes;
    assert_true(options_sizes("1 KiB, 8:40,16", &sizes, &error));
    const size_t expected[] = {8, 16, 32, 40, 1024};
    assert_int_equal(sizes.count, LENGTH(expected));
    assert_memory_equal(sizes.bytes, expected, sizeof expected);
    const char *const bad[] = {"", "8,", "0", "8:", ":8", "8:16:32", "-8", "1025M"};
    for (size_t i = 0; i < LENGTH(bad); i++)
        assert_false(options_sizes(bad[i], &sizes, &error));
}

static void reads_times(void **state)
{
    (void)state;
    const struct {
        const char *text;
        double seconds;
    } good[] = {{"30", 30}, {"720us", 720e-6}, {"720 µs", 720e-6}, {"0.5ms", 5e-4}, {"2min", 120}};
    double seconds = 0;
    for (size_t i = 0; i < LENGTH(good); i++) {
        assert_true(duration_parse("--time", good[i].text, &seconds, &error));
        assert_true(fabs(seconds / good[i].seconds - 1) < 1e-12);
    }
    const char *const bad[] = {"", "s", "0", "-1", "nan", "inf", "25h", "1,5", "3 days"};
    for (size_t i = 0; i < LENGTH(bad); i++)
        assert_false(duration_parse("--time", bad[i], &seconds, &error));
}

static size_t calls_of(char **words)
{
    struct bench_options options;
    int count = 0;
    while (words[count])
        count++;
    assert_true(bench_options_parse(count, words, &options, &error));
    return options.call_count;
}

static void groups_hold_the_calls_that_suit_the_options(void **state)
{
    (void)state;
    assert_int_equal(calls_of((char *[]){"bench", NULL}), 4);
    assert_int_equal(calls_of((char *[]){"bench", "all", "MPI_Bcast,ibcast", NULL}), 23);
    assert_int_equal(calls_of((char *[]){"bench", "--exact", NULL}), 1);
    assert_int_equal(calls_of((char *[]){"bench", "all", "--exact", NULL}), 4);
    assert_int_equal(calls_of((char *[]){"bench", "persistent", "--type", "int", NULL}), 6);
    assert_int_equal(calls_of((char *[]){"bench", "pingpong", NULL}), 0);
}

static void refuses_buffers_that_make_no_sense(void **state)
{
    (void)state;
    char *bad[][4] = {
        {"bench", "--offset", "4096", "bcast"},     {"bench", "--offset", "3", "bcast"},
        {"bench", "--layout", "sparse", "bcast"},   {"bench", "--layout", "rows", "barrier"},
        {"bench", "--operation", "user", "bcast"},  {"bench", "--layout", "rows", "--exact"},
        {"bench", "--layout", "rows", "habits"},    {"bench", "--pages", "large", "bcast"},
        {"bench", "--read", "--overlap", "ibcast"}, {"bench", "--pages", "huge", "habits"}};
    struct bench_options options;
    for (size_t i = 0; i < LENGTH(bad); i++)
        assert_false(bench_options_parse(4, bad[i], &options, &error));
}

static void patterns_delay_the_right_ranks(void **state)
{
    (void)state;
    const struct {
        const char *name;
        double root, all; /* fractions of the delay: rank 0's, and the sum over 16 ranks */
    } patterns[] = {{"none", 0, 0},       {"first_late", 1, 1}, {"last_late", 0, 1},
                    {"half_late", 0, 8},  {"some_late", 0, 2},  {"ascending", 0, 8},
                    {"descending", 0, 8}, {"random", 0, 7.5},   {"3, 5", 0, 2}};
    const int rounds = 1000;
    for (size_t i = 0; i < LENGTH(patterns); i++) {
        struct arrival arrival;
        assert_true(arrival_parse(patterns[i].name, &arrival, &error));
        assert_true(arrival_fraction(&arrival, 0, 16, 7) == patterns[i].root);
        double sum = 0;
        for (int round = 0; round < rounds; round++)
            for (int rank = 0; rank < 16; rank++)
                sum += arrival_fraction(&arrival, rank, 16, round);
        assert_true(fabs(sum / rounds - patterns[i].all) < 0.1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_lists_and_ranges_of_sizes), cmocka_unit_test(reads_times),
        cmocka_unit_test(groups_hold_the_calls_that_suit_the_options),
        cmocka_unit_test(refuses_buffers_that_make_no_sense),
        cmocka_unit_test(patterns_delay_the_right_ranks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
