/* Tests that the builders and the verifier survive the failure of any one allocation. Builders
 * check for no errors, so each must run to its end all the same, and leave the schedule marked as
 * failed. The linker's --wrap sends choir's allocations to this file. */
#include "verify/proof.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

void *real_malloc(size_t bytes) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t bytes) __asm__("__real_calloc");
void *real_realloc(void *old, size_t bytes) __asm__("__real_realloc");
void *failing_malloc(size_t bytes) __asm__("__wrap_malloc");
void *failing_calloc(size_t count, size_t bytes) __asm__("__wrap_calloc");
void *failing_realloc(void *old, size_t bytes) __asm__("__wrap_realloc");

static long until_failure;

void *failing_malloc(size_t bytes)
{
    return --until_failure == 0 ? NULL : real_malloc(bytes);
}

void *failing_calloc(size_t count, size_t bytes)
{
    return --until_failure == 0 ? NULL : real_calloc(count, bytes);
}

void *failing_realloc(void *old, size_t bytes)
{
    return --until_failure == 0 ? NULL : real_realloc(old, bytes);
}

static void fail_each_allocation(const struct algorithm *row, struct test_case test)
{
    for (long failing = 1;; failing++) {
        struct error_message error = {""};
        until_failure = failing;
        int outcome = algorithm_try(row, test, &error);
        bool all_succeeded = until_failure > 0;
        if (all_succeeded ? outcome < 0 : !strstr(error.text, "out of memory"))
            fail_msg("%s %s, allocation %ld: %s", collective_name(row->collective), row->name,
                     failing, error.text);
        if (all_succeeded)
            return;
    }
}

static void builders_and_the_verifier_report_a_failed_allocation(void **state)
{
    (void)state;
    for (const struct algorithm *row = algorithms; row < algorithms + algorithm_count; row++)
        for (int number = 0; row->build && number < 2; number++) {
            struct test_case test = test_case_draw(row->collective, 6, number + PLACE_BLOCK);
            test.count = row->collective == BARRIER ? 0 : number ? 7 : 3000;
            test.element = collective_reduces(row->collective) ? 8 : 1;
            test.parameters = (struct parameters){.radix = 2};
            fail_each_allocation(row, test);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(builders_and_the_verifier_report_a_failed_allocation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
