/* Tests the reading of the CHOIR_* environment variables, and the messages for bad values. */
#include "fixtures.h"

#include "settings/settings.h"

#include <stdlib.h>
#include <string.h>

static struct settings settings;
static struct setting_texts texts;
static struct error_message error;

static bool read_with(const char *variable, const char *value)
{
    clearenv();
    setenv(variable, value, 1);
    return settings_read(&settings, &texts, &error);
}

static void at_a_site_a_bad_value_counts_as_unset(void **state)
{
    (void)state;
    static const char *const bad[][2] = {{"CHOIR_ALGORITHM", "bcast=chain,reduce=x"},
                                         {"CHOIR_SIMD", "x"},
                                         {"CHOIR_PROGRESS", "x"},
                                         {"CHOIR_WAIT", "x"},
                                         {"CHOIR_TIMEOUT", "5 weeks"},
                                         {"CHOIR_SINGLE_COPY", "x"},
                                         {"CHOIR_REPRODUCIBLE", "x"},
                                         {"CHOIR_HOST_BUFFERS", "x"},
                                         {"CHOIR_LEARN", "x"},
                                         {"CHOIR_DISABLE", "x"},
                                         {"CHOIR_SITE", "x"}};
    assert_true(read_with("CHOIR_SITE", "1"));
    struct settings usual;
    memcpy(&usual, &settings, sizeof usual);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        setenv(bad[i][0], bad[i][1], 1);
        assert_true(settings_read(&settings, &texts, &error));
        assert_memory_equal(&settings, &usual, sizeof usual);
    }
    setenv("CHOIR_SITE", "0", 1);
    assert_false(settings_read(&settings, &texts, &error));
}

static void blank_is_unset(void **state)
{
    (void)state;
    assert_true(read_with("CHOIR_REPORT", "  "));
    assert_null(texts.report);
    assert_false(settings.report);
    assert_true(read_with("CHOIR_SINGLE_COPY", ""));
    assert_true(settings.single_copy);
    assert_int_equal(settings.simd, SIMD_BEST);
    assert_false(settings_want_thread() || settings.reproducible || settings.host_buffers ||
                 settings.disable);
}

static void switches_take_the_usual_words(void **state)
{
    (void)state;
    const char *const words[] = {"0", "1", "OFF", " on", "False", "true\r", "no ", "Yes"};
    const char *const variables[] = {"CHOIR_DISABLE", "CHOIR_REPRODUCIBLE", "CHOIR_HOST_BUFFERS",
                                     "CHOIR_SINGLE_COPY"};
    const bool *const fields[] = {&settings.disable, &settings.reproducible, &settings.host_buffers,
                                  &settings.single_copy};
    for (size_t v = 0; v < LENGTH(variables); v++)
        for (size_t w = 0; w < LENGTH(words); w++) {
            assert_true(read_with(variables[v], words[w]));
            assert_int_equal(*fields[v], w % 2);
        }
    assert_true(read_with("CHOIR_SIMD", " AVX2 "));
    assert_int_equal(settings.simd, SIMD_AVX2);
    assert_true(read_with("CHOIR_PROGRESS", "Thread"));
    assert_true(settings_want_thread());
}

static void algorithms_as_typed(void **state)
{
    (void)state;
    assert_true(
        read_with("CHOIR_ALGORITHM",
                  " MPI_Bcast = Binomial ; allreduce=pipelined_tree: Radix=4 :segment=64k,"));
    const struct forced *of = settings.forced.of;
    assert_true(of[BCAST].set && of[ALLREDUCE].set && !of[ALLGATHER].set);
    assert_ptr_equal(&algorithms[of[BCAST].algorithm], algorithm_find(BCAST, "binomial"));
    assert_int_equal(of[ALLREDUCE].parameters.segment, 65536);
    assert_int_equal(of[ALLREDUCE].parameters.radix, 4);
}

static void a_bad_value_names_the_variable_and_the_choices(void **state)
{
    (void)state;
    const char *const cases[][3] = {
        {"CHOIR_SIMD", "sse2", "scalar, neon, avx2, avx512"},
        {"CHOIR_DISABLE", "2", "1 (on, true, yes) and 0"},
        {"CHOIR_LEARN", "often", "and rotate"},
        {"CHOIR_PROGRESS", "threads", "auto, thread and none"},
        {"CHOIR_WAIT", "sleep", "auto and spin"},
        {"CHOIR_ALGORITHM", "binomial", "COLLECTIVE=ALGORITHM"},
        {"CHOIR_ALGORITHM", "broadcast=host", "barrier, bcast, allgather"},
        {"CHOIR_ALGORITHM", "bcast=bruck", "scatter_ring"},
        {"CHOIR_ALGORITHM", "bcast=", "no algorithm for bcast"},
        {"CHOIR_ALGORITHM", "ibcast=host", "write \"bcast\""},
        {"CHOIR_ALGORITHM", "bcast=host,bcast=shm", "twice"},
        {"CHOIR_ALGORITHM", "bcast=chain:segment=1K:segment=2K", "twice"},
        {"CHOIR_ALGORITHM", "bcast=chain:64K", "segment=SIZE"},
        {"CHOIR_ALGORITHM", "bcast=chain:segment=-1", "no segment size"},
        {"CHOIR_ALGORITHM", "bcast=binomial:radix=1", "from 2 to 64"},
        {"CHOIR_ALGORITHM", "bcast=binomial:radix=65", "from 2 to 64"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_false(read_with(cases[i][0], cases[i][1]));
        assert_says(error, cases[i][0]);
        assert_says(error, cases[i][2]);
    }
}

static void expect_nodes(const char *text, const char *expected)
{
    int node_of[] = {7, 7, 7, 7, 3, 3};
    int nodes = 0;
    int highest = 0;
    assert_true(settings_split_nodes(text, LENGTH(node_of), node_of, &nodes, &error));
    for (size_t rank = 0; rank < LENGTH(node_of); rank++) {
        assert_int_equal(node_of[rank], expected[rank] - '0');
        highest = node_of[rank] > highest ? node_of[rank] : highest;
    }
    assert_int_equal(nodes, highest + 1);
}

static void nodes_split_and_never_join(void **state)
{
    (void)state;
    expect_nodes(NULL, "000011");
    expect_nodes("0", "000011");
    expect_nodes("0,1", "010123");
    expect_nodes(" 9 , 9,2,", "001023");
    expect_nodes("0 1 2 3 4 5 6 7", "012345");
    const char *const bad[] = {"0,,1", "0,-1", "a", "0.5", "1K", "0,0,0,0,0,0,x", "99999999999"};
    for (size_t i = 0; i < LENGTH(bad); i++) {
        int nodes = 0;
        assert_false(settings_split_nodes(bad[i], 2, (int[]){0, 0}, &nodes, &error));
        assert_says(error, "CHOIR_NODES: entry");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blank_is_unset),
        cmocka_unit_test(at_a_site_a_bad_value_counts_as_unset),
        cmocka_unit_test(switches_take_the_usual_words),
        cmocka_unit_test(algorithms_as_typed),
        cmocka_unit_test(a_bad_value_names_the_variable_and_the_choices),
        cmocka_unit_test(nodes_split_and_never_join)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
