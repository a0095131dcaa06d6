/* Tests how `choir tune --from` picks from a report the calls to tune, and the late ranks to
 * replay. */
#include "base/arithmetic.h"
#include "common/targets.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static struct report_row row(enum collective collective, enum form form, size_t ranks,
                             double seconds)
{
    return (struct report_row){.collective = collective,
                               .form = form,
                               .algorithm = "host",
                               .bytes = {64, 127},
                               .mean_bytes = 80,
                               .ranks = {ranks, ranks},
                               .seconds = seconds};
}

static void takes_the_costliest_calls_on_all_ranks(void **state)
{
    (void)state;
    struct report_row rows[] = {row(BCAST, BLOCKING, 8, 3), row(ALLREDUCE, BLOCKING, 8, 1.5),
                                row(ALLREDUCE, NONBLOCKING, 8, 2.5), row(REDUCE, BLOCKING, 4, 8),
                                row(ALLTOALLV, BLOCKING, 8, 1)};
    struct report report = {.ranks = 8, .rows = rows, .count = LENGTH(rows)};
    struct target targets[LENGTH(rows)];
    double elsewhere = 0;
    assert_int_equal(targets_from_report(&report, 8, targets, &elsewhere), 3);
    assert_true(elsewhere == 0.5);
    assert_int_equal(targets[0].collective, ALLREDUCE);
    assert_int_equal(targets[0].form, NONBLOCKING);
    assert_int_equal(targets[0].bytes, 80);
    assert_int_equal(targets[0].covers.most, 127);
    assert_true(targets[0].delay == 0);
    assert_int_equal(targets[1].collective, BCAST);
    assert_int_equal(targets[2].covers.most, SIZE_MAX);
}

static struct target target_under(struct lateness late)
{
    struct report_row only = row(BCAST, BLOCKING, 8, 1);
    only.sampled = 100;
    only.skew = 0.007;
    only.late = late;
    struct target target;
    double elsewhere = 0;
    struct report report = {.ranks = 8, .rows = &only, .count = 1};
    assert_int_equal(targets_from_report(&report, 8, &target, &elsewhere), 1);
    return target;
}

static void replays_the_late_ranks(void **state)
{
    (void)state;
    struct target target = target_under((struct lateness){3, {{5, 1}, {2, 0.8}, {1, 0.1}}});
    assert_true(target.delay == 0.007);
    for (int rank = 0; rank < 8; rank++)
        assert_true(arrival_fraction(&target.arrival, rank, 8, 0) == (rank == 2 || rank == 5));

    target = target_under((struct lateness){6, {{5, 1}, {2, 1}, {1, 1}, {3, 1}, {4, 1}, {7, 1}}});
    assert_int_equal(target.arrival.kind, ARRIVAL_RANDOM);
    assert_true(target.delay > 0.007);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(takes_the_costliest_calls_on_all_ranks),
                                       cmocka_unit_test(replays_the_late_ranks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
