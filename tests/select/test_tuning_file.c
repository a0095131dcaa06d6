/* Tests the reading and writing of tuning files, and the messages for bad ones. */
#include "fixtures.h"

#include "files/tuning.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_OF(rules) "{\"format\": 1, \"rules\": [" rules "]}\n"
#define RULE_WITH(keys) FILE_OF("{\"collective\": \"bcast\", \"algorithm\": \"chain\", " keys "}")

static struct error_message error;
static struct rule *rules;
static size_t count;

static void expect_refusal(const char *path, const char *cause)
{
    assert_false(tuning_read(path, &rules, &count, &error));
    assert_null(rules);
    assert_says(error, path);
    assert_says(error, cause);
}

static void reads_files_as_people_save_them(void **state)
{
    (void)state;
    const char *const texts[] = {
        RULE_WITH("\"bytes\": [0, 65536], \"nodes\": [4, 4], \"segment\": 4096"),
        RULE_WITH("\"bytes\": [null, \"64K\"], \"nodes\": 4, \"segment\": \"4 KiB\""),
        RULE_WITH("\"bytes\": [0.0, 6.5536e4], \"nodes\": [\"4\", 4], \"segment\": 4096.0, "
                  "\"ranks\": null"),
        "\xEF\xBB\xBF{\r\n\t\"Rules\": [{\"SEGMENT\": \"4k\", \"Algorithm\": \" Chain \",\r\n"
        "\"nodes\": [4, 4], \"bytes\": [\"0\", \"64kb\"], \"collective\": \"MPI_Bcast\"}],\r\n"
        "\"FORMAT\": \"1\"}\r\n\r\n"};
    for (size_t i = 0; i < LENGTH(texts); i++) {
        assert_true(tuning_read(put_file("site.json", texts[i]), &rules, &count, &error));
        assert_int_equal(count, 1);
        assert_string_equal(rule_format(rules).text,
                            "{\"collective\": \"bcast\", \"bytes\": [0, 65536], \"nodes\": [4, 4], "
                            "\"algorithm\": \"chain\", \"segment\": 4096}");
        free(rules);
    }
}

static void names_the_place_and_the_cause(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"", "empty"},
        {"{\"format\": 1,\n\"rules\": [{\"coll", "line 2"},
        {"{\"format\": 1, \"rules\": [", "cut short"},
        {"\xFF\xFE{", "UTF-8"},
        {FILE_OF("") "{}", "line 2"},
        {"[]", "\"format\": 1"},
        {"{\"format\": 2, \"rules\": []}", "only format 1"},
        {"{\"format\": 1}", "\"rules\" is missing"},
        {"{\"format\": 1, \"rules\": {}}", "no list"},
        {"{\"format\": 1, \"rules\": [], \"note\": 0}", "unknown key \"note\""},
        {FILE_OF("7"), "rule 1: expected an object"},
        {FILE_OF("{\"collective\": \"bcast\"}"), "rule 1: the key \"algorithm\" is missing"},
        {FILE_OF("{\"collective\": \"bcast\", \"algorithm\": \"host\"},"
                 "{\"collective\": \"bcast\", \"algorithm\": \"bruck\"}"),
         "rule 2: \"bruck\" is no algorithm for bcast; the choices are"},
        {FILE_OF("{\"collective\": \"gatherv\", \"algorithm\": \"host\", \"bytes\": [1, 9]}"),
         "no size that all ranks know"},
        {RULE_WITH("\"size\": 8"), "rule 1: unknown key \"size\"; the keys are"},
        {RULE_WITH("\"nodes\": 2, \"nodes\": 3"), "duplicate"},
        {RULE_WITH("\"nodes\": 2, \"Nodes\": 3"), "\"nodes\" is given twice"},
        {RULE_WITH("\"bytes\": [9, 8]"), "rule 1: \"bytes\": the range from 9 to 8 is empty"},
        {RULE_WITH("\"bytes\": [1, 2, 3]"), "length 3"},
        {RULE_WITH("\"bytes\": [0, -1]"), "\"-1\" is no size"},
        {RULE_WITH("\"bytes\": [0, 4.096]"), "\"4.096\" is no size"},
        {RULE_WITH("\"bytes\": [0, \"1,024\"]"), "\"1,024\" is no size"},
        {RULE_WITH("\"nodes\": [1, \"1K\"]"), "no count"},
        {RULE_WITH("\"nodes\": 0"), "matches nothing"},
        {RULE_WITH("\"network\": \"ring\""), "switched, mesh, torus"},
        {RULE_WITH("\"commutative\": 3"), "neither true nor false"},
        {RULE_WITH("\"radix\": 2.5"), "no radix"},
        {RULE_WITH("\"segment\": [1, 2]"), "no segment size"}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        expect_refusal(put_file("bad.json", cases[i][0]), cases[i][1]);
}

static void refuses_what_is_no_small_file(void **state)
{
    (void)state;
    expect_refusal("missing.json", "No such file");
    expect_refusal(".", "Is a directory");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    expect_refusal("pipe", "empty");
    assert_int_equal(truncate(put_file("big.json", FILE_OF("")), TUNING_FILE_LIMIT + 1), 0);
    expect_refusal("big.json", "limit of 4 MiB");
}

static void a_rewrite_keeps_every_key(void **state)
{
    (void)state;
    const char *text =
        FILE_OF("\n  {\"collective\": \"allreduce\", \"bytes\": [1024, null], \"total_bytes\": [8, "
                "9], \"ranks\": [2, 3], "
                "\"nodes\": [4, 5], \"ranks_per_node\": [6, 7], \"network\": \"mesh\", "
                "\"dimensions\": [2, null], \"power_of_two\": false, \"in_rank_order\": true, "
                "\"commutative\": false, \"algorithm\": \"ring\", \"segment\": 1000, \"radix\": 3},"
                "\n  {\"collective\": \"barrier\", \"algorithm\": \"host\"}");
    assert_true(tuning_read(put_file("old.json", text), &rules, &count, &error));
    assert_true(tuning_write("new.json", rules, count, &error));
    assert_string_equal(file_text("new.json"), text);
    free(rules);
}

static void never_writes_what_it_could_not_read(void **state)
{
    (void)state;
    count = TUNING_FILE_LIMIT / 32;
    rules = calloc(count, sizeof *rules);
    assert_non_null(rules);
    for (size_t i = 0; i < count; i++)
        rules[i] = rule_always(algorithms);
    assert_false(tuning_write(put_file("kept.json", "old"), rules, count, &error));
    assert_says(error, "limit of 4 MiB");
    assert_string_equal(file_text("kept.json"), "old");
    free(rules);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_files_as_people_save_them),
                                       cmocka_unit_test(names_the_place_and_the_cause),
                                       cmocka_unit_test(refuses_what_is_no_small_file),
                                       cmocka_unit_test(a_rewrite_keeps_every_key),
                                       cmocka_unit_test(never_writes_what_it_could_not_read)};
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
