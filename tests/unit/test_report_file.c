/* Tests report files: writing and reading them, their summary, the messages for bad ones, and how
 * their path is worked out. */
#include "reports/read.h"

#include "report/summary.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static char directory[] = "/tmp/choir-test-XXXXXX";
static const char path[] = "run.json";
static struct error_message error;

static int enter(void **state)
{
    (void)state;
    return !mkdtemp(directory) || chdir(directory) != 0;
}

static int leave(void **state)
{
    (void)state;
    unlink(path);
    return rmdir(directory);
}

static bool read_text(const char *text, struct report *report)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    return report_read(path, report, &error);
}

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in: %s", part, text);
}

static void what_is_written_is_read_back(void **state)
{
    (void)state;
    struct report_row rows[] = {{.collective = ALLTOALL,
                                 .form = PERSISTENT,
                                 .kind = {SPACING_SUBARRAY, KIND_NONCOMMUTATIVE},
                                 .algorithm = "host",
                                 .reason = "no progress hook",
                                 .bytes = {4096, 8191},
                                 .ranks = {2, 64},
                                 .count = 5000000000,
                                 .inexact = 7,
                                 .mean_bytes = 5000.5,
                                 .seconds = 2.5,
                                 .sampled = 256,
                                 .waiting = 1.25,
                                 .skew = 0.125,
                                 .late = {2, {{63, 1}, {4, 0.25}}}}};
    struct report written = {.ranks = 64,
                             .program = "caf\u00e9 \"x\"",
                             .host = "Open MPI v4.1.4",
                             .elapsed = 10,
                             .clock_error = 0.5,
                             .unrecorded = 3,
                             .count = 1,
                             .rows = rows};
    struct report read;
    assert_true(report_write(path, &written, &error));
    assert_true(report_read(path, &read, &error));

    assert_int_equal(read.ranks, 64);
    assert_int_equal(read.ranks_counted, 64);
    assert_false(read.rows->spread_known);
    assert_string_equal(read.program, written.program);
    assert_string_equal(read.host, written.host);
    assert_true(read.elapsed == 10 && read.clock_error == 0.5 && read.unrecorded == 3);
    assert_int_equal(read.count, 1);
    const struct report_row *row = read.rows;
    assert_true(row->collective == ALLTOALL && row->form == PERSISTENT);
    assert_string_equal(row->reason, "no progress hook");
    assert_true(row->kind.spacing == SPACING_SUBARRAY &&
                row->kind.operation == KIND_NONCOMMUTATIVE);
    assert_memory_equal(&row->bytes, &rows->bytes, sizeof row->bytes);
    assert_memory_equal(&row->ranks, &rows->ranks, sizeof row->ranks);
    assert_true(row->count == 5000000000 && row->inexact == 7 && row->sampled == 256);
    assert_true(row->mean_bytes == 5000.5 && row->seconds == 2.5);
    assert_true(row->waiting == 1.25 && row->skew == 0.125);
    assert_true(row->late.count == 2 && row->late.of[1].rank == 4);
    free(read.rows);
}

static void races_sites_and_a_partial_end_are_read_back(void **state)
{
    (void)state;
    struct report_row row = {.count = 9,
                             .seconds = 2,
                             .spread_known = true,
                             .sites = {2, {{"f+0x1", 4, 1.5}, {"caf\xc3+0x2", 5, 0.5}}}};
    static struct race_row races[] = {{ALLREDUCE,
                                       {4096, 8191},
                                       8,
                                       2,
                                       "exact",
                                       3,
                                       "ring",
                                       "chain:segment=64KiB",
                                       1.5,
                                       2,
                                       {{"ring", 0.75}, {"chain:segment=64KiB", 0.5}}},
                                      {.collective = BARRIER,
                                       .bytes = {0, SIZE_MAX},
                                       .gain = NAN,
                                       .count = 1,
                                       .tried = {{"host", INFINITY}}},
                                      {.collective = BCAST, .bytes = {MIB, SIZE_MAX}}};
    struct report written = {.ranks = 8,
                             .ranks_counted = 1,
                             .partial = "timeout",
                             .busy = 1.5,
                             .count = 1,
                             .rows = &row,
                             .race_count = 3,
                             .races = races,
                             .network = {0.25, 0.125, 1e9}};
    struct report read;
    assert_true(report_write(path, &written, &error));
    assert_true(report_read(path, &read, &error));

    assert_string_equal(read.partial, "timeout");
    assert_true(read.ranks_counted == 1 && read.busy == 1.5 && read.rows->spread_known);
    assert_memory_equal(&read.rows->sites.of[0], &row.sites.of[0], sizeof(struct site));
    assert_string_equal(read.rows->sites.of[1].name, "caf?+0x2");
    assert_memory_equal(&read.network, &written.network, sizeof read.network);
    assert_int_equal(read.race_count, 3);
    assert_memory_equal(&read.races[0], &races[0], sizeof *races);
    assert_memory_equal(&read.races[2], &races[2], sizeof *races);
    assert_true(read.races[1].gain == 0 && read.races[1].tried[0].seconds == 0);
    assert_false(range_is_known(read.races[1].bytes));
    free(read.rows);
}

static void a_name_that_is_not_utf8_costs_only_itself(void **state)
{
    (void)state;
    struct report report = {.ranks = 2, .program = "caf\xe9"};
    assert_true(report_write(path, &report, &error));
    assert_true(report_read(path, &report, &error));
    assert_int_equal(report.ranks, 2);
    assert_string_equal(report.program, "");
    free(report.rows);
}

static void the_least_file_is_summed_up(void **state)
{
    (void)state;
    struct report report;
    assert_true(read_text(
        "\xef\xbb\xbf{\"Ranks\": 8, \"program\": \"a\\u001b[2Jb\\u009bc\", \"calls\": [\r\n"
        "{\"collective\": \"MPI_Iallgather\", \"algorithm\": \"bruck\", \"reason\": \"forced\", "
        "\"count\": 800, \"seconds\": 0.012},\r\n"
        "{\"collective\": \"allreduce\", \"algorithm\": \"HOST\", \"reason\": "
        "\"intercommunicator\", \"count\": 8.0, \"seconds\": 0.004}], \"format\": 1}\r\n",
        &report));
    assert_false(range_is_known(report.rows->bytes));

    char text[4096];
    FILE *out = fmemopen(text, sizeof text, "w");
    struct summary summary;
    assert_true(summary_make(&summary, &report));
    summary_print(out, &summary, SIZE_MAX);
    fclose(out);
    assert_holds(text, "a?[2Jb??c on 8 ranks\nCollectives took at most 2.00 ms a rank.\n"
                       "choir took 800 of 808 calls");
    assert_holds(text, "  call        count     time  share  waiting  by choir\n"
                       "  iallgather    800  1.50 ms  75.0%        -    100.0%\n"
                       "  allreduce       8   500 us  25.0%        -      0.0%\n");
    assert_holds(text, "  allreduce  intercommunicator      8  500 us  25.0%        0\n");
    assert_null(strstr(text, "Late ranks"));
    summary_free(&summary);
    free(report.rows);
}

static void late_ranks_are_summed_over_rows(void **state)
{
    (void)state;
    struct report_row rows[] = {{.late = {2, {{1, 3}, {2, 2}}}}, {.late = {1, {{2, 2.5}}}}};
    struct report report = {.ranks = 4, .count = 2, .rows = rows};
    size_t count = 0;
    struct blame *blame = blame_of(&report, &count);
    assert_int_equal(count, 2);
    assert_true(blame[0].rank == 2 && blame[0].seconds == 4.5 && blame[0].worst == &rows[1]);
    assert_true(blame[1].rank == 1 && blame[1].seconds == 3);
    free(blame);
}

#define JOB(row) "{\"format\": 1, \"ranks\": 4, \"calls\": [{\"algorithm\": \"shm\", " row "}]}"
#define ROW(more) JOB("\"collective\": \"bcast\", \"count\": 4, \"seconds\": 1, " more)
#define TOP(more) "{\"format\": 1, \"ranks\": 4, \"calls\": [], " more "}"
#define RACE(more) \
    TOP("\"races\": [{\"predicted\": \"a\", \"winner\": \"b\", \"gain\": 2, " more "}]")

static void faults_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{\"format\": 1, \"ranks\": 4, \"calls\": [", "cut short"},
        {"{\"format\": 2, \"ranks\": 4, \"calls\": []}", "only format 1"},
        {"{\"format\": 1, \"rules\": []}", "unknown key \"rules\""},
        {"{\"format\": 1, \"calls\": []}", "\"ranks\" is missing"},
        {"{\"format\": 1, \"ranks\": 0, \"calls\": []}", "\"ranks\" must be a whole number from 1"},
        {"{\"format\": 1, \"ranks\": 4, \"calls\": {}}", "\"calls\" must be a list"},
        {JOB("\"collective\": \"bcast\", \"count\": 4"), "row 1 of \"calls\": the key \"seconds\""},
        {JOB("\"collective\": \"send\", \"count\": 4, \"seconds\": 1"), "a call's name"},
        {JOB("\"collective\": \"bcast\", \"count\": -4, \"seconds\": 1"), "\"count\" must be"},
        {JOB("\"collective\": \"bcast\", \"count\": 4, \"seconds\": \"1,5\""), "not 1,5"},
        {ROW("\"bytes\": [8, 4]"), "\"bytes\" must be [least, most]"},
        {ROW("\"waiting\": 2"), "at most \"seconds\""},
        {ROW("\"inexact\": 5"), "from 0 to 4"},
        {ROW("\"late\": [{\"rank\": 4, \"seconds\": 1}]"), "late rank 1: \"rank\" must be"},
        {ROW("\"spread\": -1"), "\"spread\" must be a number"},
        {ROW("\"sites\": [{\"name\": \"f\", \"count\": 1, \"seconds\": 2}]"),
         "site 1: \"seconds\" must be at most"},
        {TOP("\"ranks_counted\": 5"), "\"ranks_counted\" must be a whole number from 1 to 4"},
        {TOP("\"partial\": true"), "\"partial\" must be a text"},
        {TOP("\"network\": {\"latency\": \"2us\"}"), "\"network\": \"latency\" must be"},
        {RACE("\"collective\": \"ibcast\""), "row 1 of \"races\": \"collective\" must be"},
        {RACE("\"collective\": \"bcast\", \"tried\": [1, 2, 3, 4, 5, 6, 7, 8, 9]"), "at most 8"},
        {RACE("\"collective\": \"bcast\", \"tried\": [{}]"), "algorithm 1 of \"tried\""},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct report report;
        assert_false(read_text(cases[i][0], &report));
        assert_null(report.rows);
        assert_holds(error.text, "run.json: ");
        assert_holds(error.text, cases[i][1]);
    }
}

static void the_destination_is_fixed_at_the_start(void **state)
{
    (void)state;
    char *destination = report_destination("new.json", "ann", &error);
    assert_int_equal(destination[0], '/');
    assert_holds(destination, strrchr(directory, '/'));
    assert_int_not_equal(access("new.json", F_OK), 0);
    free(destination);

    destination = report_destination("-", "ann", &error);
    assert_string_equal(destination, "-");
    free(destination);

    assert_null(report_destination("nowhere/run.json", "ann", &error));
    assert_holds(error.text, "nowhere/run.json: cannot write");
    assert_null(report_destination(".", "ann", &error));
}

static void assert_expands(const char *pattern, const char *name)
{
    char *destination = report_destination(pattern, "ann", &error);
    assert_non_null(destination);
    assert_string_equal(strrchr(destination, '/') + 1, name);
    free(destination);
}

static void the_destination_may_name_the_job(void **state)
{
    (void)state;
    static const char *const weakest_first[] = {"JOB_ID", "FLUX_JOB_ID", "LSB_JOBID", "PBS_JOBID",
                                                "SLURM_JOB_ID"};
    for (size_t i = 0; i < LENGTH(weakest_first); i++)
        setenv(weakest_first[i], "", 1);
    char process[32];
    snprintf(process, sizeof process, "%d", (int)getpid());
    assert_expands("%j", process);
    for (size_t i = 0; i < LENGTH(weakest_first); i++) {
        setenv(weakest_first[i], weakest_first[i], 1);
        assert_expands("%j", weakest_first[i]);
    }
    setenv("SLURM_JOB_ID", "../%e", 1);
    assert_expands("%e-%j.json", "test_report_file-.._%e.json");
    assert_expands("%%j-50%-%x%", "%j-50%-%x%");
    setenv("SLURM_STEP_ID", "3", 1);
    assert_expands("%u-%s", "ann-3");
    assert_expands("%u/jobs/run.json", "run.json");
    assert_int_equal(rmdir("ann/jobs"), 0);
    assert_int_equal(rmdir("ann"), 0);
    assert_null(report_destination("nowhere/%e/run.json", "ann", &error));
    assert_holds(error.text, "nowhere/test_report_file/run.json: cannot write");
}

static void times_have_three_digits(void **state)
{
    (void)state;
    assert_string_equal(time_format(0).text, "0 s");
    assert_string_equal(time_format(86400).text, "86400 s");
    assert_string_equal(time_format(0.9996).text, "1.00 s");
    assert_string_equal(time_format(0.09996).text, "100 ms");
    assert_string_equal(time_format(12.34e-6).text, "12.3 us");
    assert_string_equal(time_format(5e-10).text, "0.50 ns");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_is_read_back),
        cmocka_unit_test(a_name_that_is_not_utf8_costs_only_itself),
        cmocka_unit_test(the_least_file_is_summed_up),
        cmocka_unit_test(late_ranks_are_summed_over_rows),
        cmocka_unit_test(faults_are_named),
        cmocka_unit_test(the_destination_is_fixed_at_the_start),
        cmocka_unit_test(the_destination_may_name_the_job),
        cmocka_unit_test(races_sites_and_a_partial_end_are_read_back),
        cmocka_unit_test(times_have_three_digits),
    };
    return cmocka_run_group_tests(tests, enter, leave);
}
