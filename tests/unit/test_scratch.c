/* Tests the engine's scratch space: who gets the spare arena, and that growing moves no data. */
#include "base/arithmetic.h"
#include "engine/scratch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static void what_is_held_leaves_the_spare_to_borrowers(void **state)
{
    (void)state;
    struct scratch borrowed = {0};
    assert_true(scratch_cover(&borrowed, MIB));
    scratch_return(&borrowed);

    struct scratch held = {0};
    assert_true(scratch_reserve(&held, 16));
    assert_true(scratch_cover(&held, 16));
    assert_int_equal(held.latest->room, 16);
    assert_true(scratch_cover(&borrowed, 16));
    assert_int_equal(borrowed.latest->room, MIB);
    scratch_return(&held);
    scratch_return(&borrowed);
}

static void growing_moves_nothing(void **state)
{
    (void)state;
    struct scratch scratch = {0};
    assert_true(scratch_reserve(&scratch, 16));
    char *last = scratch_at(&scratch, 15);
    assert_true(scratch_cover(&scratch, 16 + 2 * MIB));
    assert_ptr_equal(scratch_at(&scratch, 15), last);
    assert_ptr_equal(scratch_at(&scratch, 16), scratch.latest->memory);
    assert_int_equal(scratch.latest->room, 2 * MIB);
    scratch_return(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_is_held_leaves_the_spare_to_borrowers),
                                       cmocka_unit_test(growing_moves_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
