/* Tests the parsing and formatting of sizes such as "64K". */
#include "text/quantity.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static size_t parsed(const char *text)
{
    size_t bytes = 0;
    assert_true(size_parse(text, &bytes));
    return bytes;
}

static void reads_sizes_as_typed(void **state)
{
    (void)state;
    assert_int_equal(parsed("0"), 0);
    assert_int_equal(parsed("8B"), 8);
    assert_int_equal(parsed("64K"), 65536);
    assert_int_equal(parsed(" 64 kib "), 65536);
    assert_int_equal(parsed("1.5M"), 1572864);
    assert_int_equal(parsed("4GB"), 4294967296);
}

static void refuses_the_rest(void **state)
{
    (void)state;
    const char *texts[] = {"",    "K",    "-1",    "1e3", "0x10",     "4.096",
                           "1,5", "0.1K", "64 KK", "1.K", "9999999T", "99999999999999999999"};
    size_t bytes = 0;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_false(size_parse(texts[i], &bytes));
}

static void writes_whole_units(void **state)
{
    (void)state;
    assert_string_equal(size_format(0).text, "0 B");
    assert_string_equal(size_format(1025).text, "1025 B");
    assert_string_equal(size_format(16777216).text, "16 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_sizes_as_typed),
                                       cmocka_unit_test(refuses_the_rest),
                                       cmocka_unit_test(writes_whole_units)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
