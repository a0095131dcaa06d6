/* Plays jobs with known waiting through each rank's journal, and checks the joined estimates. */
#include "base/arithmetic.h"
#include "os/clock.h"
#include "recording/join.h"

#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
    RANKS = 8
};

static const double microsecond = 1e-6;

static struct {
    struct journal journals[RANKS];
    double now[RANKS];
    double seconds, waiting; /* the truth */
    struct report report;
} job;

static int end_job(void **state)
{
    (void)state;
    for (int rank = 0; rank < RANKS; rank++)
        tallies_clear(&job.journals[rank].tallies);
    free(job.report.rows);
    memset(&job, 0, sizeof job);
    return 0;
}

static struct record call_of(enum collective collective, size_t bytes)
{
    return (struct record){.collective = collective,
                           .algorithm = algorithm_find(collective, "shm"),
                           .reason = REASON_ONE_NODE,
                           .bytes = bytes,
                           .communicator = 1,
                           .ranks = RANKS};
}

static void pass(int rank, struct record record, double left)
{
    record.entered = job.now[rank];
    record.left = job.now[rank] = left;
    job.seconds += record.left - record.entered;
    journal_add(&job.journals[rank], &record);
}

/* Ranks `first` to `first + ranks - 1` all leave `cost` after the last has come. */
static void meet(int first, int ranks, uint64_t sequence, double cost)
{
    struct record record = call_of(ALLREDUCE, 8);
    record.communicator = (uint64_t)first * RANKS + (uint64_t)ranks;
    record.sequence = sequence;
    record.ranks = ranks;
    double last = 0;
    for (int rank = first; rank < first + ranks; rank++)
        last = fmax(last, job.now[rank]);
    for (int rank = first; rank < first + ranks; rank++) {
        job.waiting += last - job.now[rank];
        pass(rank, record, last + cost);
    }
}

static const struct report_row *finish(void)
{
    struct sample *samples = calloc((size_t)RANKS * SAMPLES_A_RANK, sizeof *samples);
    struct tallies all = {0};
    size_t count = 0;
    assert_non_null(samples);
    for (int rank = 0; rank < RANKS; rank++) {
        const struct journal *journal = &job.journals[rank];
        assert_true(journal->room <= SAMPLES_A_RANK);
        count += journal_samples(journal, rank, samples + count);
        for (const struct tally_entry *entry = journal->tallies.first; entry; entry = entry->next)
            tallies_merge(&all, &entry->tally);
    }
    samples_join(samples, count, &all);
    assert_true(tallies_to_report(&all, &job.report));
    tallies_clear(&all);
    free(samples);
    return job.report.rows;
}

#define assert_near(value, right, tolerance) assert_true(fabs((value) - (right)) <= (tolerance))

static void few_calls_are_exact(void **state)
{
    (void)state;
    for (uint64_t call = 0; call < 100; call++) {
        job.now[call % 4 ? 5 : 2] += 30 * microsecond;
        meet(0, RANKS, call, 10 * microsecond);
    }
    const struct report_row *row = finish();
    assert_int_equal(job.report.count, 1);
    assert_int_equal(row->count, 800);
    assert_int_equal(row->sampled, 800);
    assert_near(row->seconds, job.seconds, 1e-12);
    assert_near(row->waiting, 100 * 7 * 30 * microsecond, 1e-12);
    assert_near(row->skew, 30 * microsecond, 1e-12);
    assert_int_equal(row->late.count, 2);
    assert_int_equal(row->late.of[0].rank, 5);
    assert_near(row->late.of[0].seconds, 0.75 * row->waiting, 1e-12);
    assert_int_equal(row->late.of[1].rank, 2);
}

static void many_calls_are_estimated_from_few(void **state)
{
    (void)state;
    srand48(1);
    for (uint64_t call = 0; call < 100000; call++) {
        for (int rank = 0; rank < RANKS; rank++)
            job.now[rank] += drand48() * (rank == 3 ? 20 : 10) * microsecond;
        meet(0, RANKS, call, 5 * microsecond);
    }
    const struct report_row *row = finish();
    assert_int_equal(row->count, 800000);
    assert_in_range(row->sampled, RANKS * SAMPLES_A_ROW / 2, RANKS * SAMPLES_A_ROW);
    assert_near(row->waiting, job.waiting, 0.03 * job.seconds);
    assert_int_equal(row->late.of[0].rank, 3);
}

static void one_long_wait_among_many_calls_is_found(void **state)
{
    (void)state;
    for (uint64_t call = 0; call < 100000; call++) {
        job.now[6] += call == 77777 ? 1 : 0;
        meet(0, RANKS, call, 10 * microsecond);
    }
    const struct report_row *row = finish();
    assert_near(row->waiting, 7, 1e-6);
    assert_int_equal(row->late.count, 1);
    assert_int_equal(row->late.of[0].rank, 6);
}

/* The busy half keeps one call in 400 and the other half every call, all in one row. */
static void quiet_communicators_do_not_count_for_more(void **state)
{
    (void)state;
    for (uint64_t call = 0; call < 100000; call++)
        meet(0, 4, call, microsecond);
    for (uint64_t call = 0; call < 100; call++) {
        job.now[7] += 1000 * microsecond;
        meet(4, 4, call, microsecond);
    }
    const struct report_row *row = finish();
    assert_near(row->waiting, job.waiting, 0.05 * job.seconds);
    assert_int_equal(row->ranks.least, 4);
    assert_int_equal(row->ranks.most, 4);
}

/* The root is 4 s late and rank 7 another 5 s. The others get their data without rank 7. */
static void nobody_waits_for_a_rank_that_came_after_they_left(void **state)
{
    (void)state;
    job.now[0] = 4;
    job.now[7] = 9;
    for (int rank = 0; rank < RANKS; rank++)
        pass(rank, call_of(BCAST, 8), rank == 7 ? 10 : 5);
    const struct report_row *row = finish();
    assert_near(row->waiting, 6 * 4, 1e-9);
    assert_near(row->skew, 9, 1e-9);
    assert_int_equal(row->late.count, 1);
    assert_int_equal(row->late.of[0].rank, 0);
}

static void one_call_may_lie_in_several_rows(void **state)
{
    (void)state;
    job.now[0] = 2;
    for (int rank = 0; rank < RANKS; rank++)
        pass(rank, call_of(GATHERV, rank < 5 ? 1023 : 1024), 3);
    const struct report_row *rows = finish();
    assert_int_equal(job.report.count, 2);
    assert_int_equal(rows[0].bytes.least, 512);
    assert_int_equal(rows[0].bytes.most, 1023);
    assert_near(rows[0].waiting, 4 * 2, 1e-9);
    assert_int_equal(rows[1].bytes.least, 1024);
    assert_near(rows[1].mean_bytes, 1024, 0);
    assert_near(rows[1].waiting, 3 * 2, 1e-9);
}

static void calls_without_a_name_are_counted_but_not_judged(void **state)
{
    (void)state;
    struct record handed_over = {.collective = ALLREDUCE,
                                 .form = NONBLOCKING,
                                 .algorithm = algorithm_find(ALLREDUCE, "host"),
                                 .reason = REASON_INTERCOMMUNICATOR,
                                 .inexact = true};
    for (int rank = 0; rank < RANKS; rank++) {
        pass(rank, handed_over, 1);
        pass(rank, (struct record){.collective = BCAST, .reason = REASON_ONE_RANK, .ranks = 1}, 2);
    }
    const struct report_row *rows = finish();
    assert_int_equal(job.report.count, 2);
    assert_string_equal(rows[0].algorithm, "local");
    assert_string_equal(rows[1].algorithm, "host");
    assert_string_equal(rows[1].reason, "intercommunicator");
    assert_int_equal(rows[1].form, NONBLOCKING);
    assert_int_equal(rows[1].inexact, RANKS);
    assert_int_equal(rows[0].sampled + rows[1].sampled, 0);
    assert_false(range_is_known(rows[1].ranks));
}

static void counts_stay_exact_when_the_samples_have_no_room(void **state)
{
    (void)state;
    uint64_t sequence = 0;
    for (enum collective collective = 0; collective < COLLECTIVES; collective++)
        for (size_t bytes = 1; bytes <= 16 * MIB; bytes *= 2)
            for (int call = 0; call < 300; call++) {
                struct record record = call_of(collective, bytes);
                record.sequence = sequence++;
                pass(0, record, job.now[0] + microsecond);
            }
    const struct report_row *rows = finish();
    assert_int_equal(job.journals[0].room, SAMPLES_A_RANK);
    assert_int_equal(job.report.count, COLLECTIVES * 25);
    for (size_t i = 0; i < job.report.count; i++)
        assert_int_equal(rows[i].count, 300);
}

static void lateness_keeps_the_worst(void **state)
{
    (void)state;
    struct lateness late = {0};
    for (int rank = 0; rank < 100; rank++)
        lateness_add(&late, rank, rank * 37 % 100);
    lateness_add(&late, 70, 50);
    assert_int_equal(late.count, LATE_RANKS);
    assert_int_equal(late.of[0].rank, 70);
    assert_near(late.of[0].seconds, 90 + 50, 0);
    assert_near(late.of[1].seconds, 99, 0);
    assert_near(late.of[LATE_RANKS - 1].seconds, 84, 0);
}

static double now;

static double fake_clock(void)
{
    return now;
}

/* Two calls start in a second each, the program works for ten, and one wait of four ends both. */
static void a_nonblocking_call_takes_the_time_of_its_start_and_waits(void **state)
{
    (void)state;
    struct record record = call_of(ALLREDUCE, 8);
    struct open_record *open[2];
    record_use_clock(fake_clock);
    record.form = NONBLOCKING;
    for (int i = 0; i < 2; i++) {
        open[i] = record_open(&record);
        record_pause(open[i], ++now, 1);
    }
    now += 10;
    record_resume(open[0], now);
    record_resume(open[1], now);
    now += 4;
    for (int i = 0; i < 2; i++) {
        record_pause(open[i], now, 0.5);
        record_close(open[i]);
    }
    record_use_clock(clock_seconds);
    record_take(&job.journals[0]);
    assert_near(job.journals[0].busy, 6, 0);
    assert_near(finish()->seconds, 6, 0);
}

/* Rank 0 is 5 s late. The others work for 3 s before they wait, and the call then takes 1 s. */
static void work_between_start_and_wait_is_no_waiting(void **state)
{
    (void)state;
    struct record record = call_of(ALLREDUCE, 8);
    job.now[0] = 5;
    for (int rank = 0; rank < RANKS; rank++) {
        record.outside = rank ? 3 : 0;
        pass(rank, record, 6);
    }
    const struct report_row *row = finish();
    assert_near(row->seconds, 1 + 7 * 3, 1e-9);
    assert_near(row->waiting, 7 * 2, 1e-9);
}

static void a_costly_site_outlasts_many_cheap_ones(void **state)
{
    (void)state;
    static const char code[1000];
    struct callers callers = {0};
    /* It comes when all places are taken, and no single call of its is the longest. */
    for (size_t call = 0; call < 100000; call++)
        if (call > 5000 && call % 2)
            callers_add(&callers, code, 1);
        else
            callers_add(&callers, code + 1 + call % 999, 2);
    double seconds = 0;
    for (int i = 0; i < callers.count; i++)
        seconds += callers.of[i].address == code ? callers.of[i].seconds : 0;
    assert_in_range((uintmax_t)seconds, 47000, 47500);
}

static void *record_many(void *communicator)
{
    struct record record = call_of(BARRIER, 0);
    record.communicator = (uintptr_t)communicator;
    for (; record.sequence < 50000; record.sequence++)
        record_close(record_open(&record));
    return NULL;
}

static void threads_lose_no_call(void **state)
{
    (void)state;
    pthread_t threads[4];
    for (size_t i = 0; i < LENGTH(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, record_many, (void *)(i + 1)), 0);
    for (size_t i = 0; i < LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
    record_take(&job.journals[0]);
    assert_int_equal(finish()->count, 200000);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_teardown(name, end_job)
    const struct CMUnitTest tests[] = {
        TEST(few_calls_are_exact),
        TEST(many_calls_are_estimated_from_few),
        TEST(one_long_wait_among_many_calls_is_found),
        TEST(quiet_communicators_do_not_count_for_more),
        TEST(nobody_waits_for_a_rank_that_came_after_they_left),
        TEST(one_call_may_lie_in_several_rows),
        TEST(calls_without_a_name_are_counted_but_not_judged),
        TEST(counts_stay_exact_when_the_samples_have_no_room),
        TEST(lateness_keeps_the_worst),
        TEST(a_nonblocking_call_takes_the_time_of_its_start_and_waits),
        TEST(work_between_start_and_wait_is_no_waiting),
        TEST(a_costly_site_outlasts_many_cheap_ones),
        TEST(threads_lose_no_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
