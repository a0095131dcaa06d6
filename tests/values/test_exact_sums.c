/* Tests the exact sums and the accumulator against MPFR, and against sums whose answers are
 * known. */
#include "rounded.h"

#include "base/arithmetic.h"
#include "kernels/accumulator.h"
#include "unusual_environment.h"

#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define MOST_OPERANDS 300
#define MOST_TERMS 40000

static double terms[MOST_TERMS], got[MOST_TERMS], right[MOST_TERMS];

static void check_kernels(enum element real, enum element complex, size_t operand_count,
                          enum hardship hardship)
{
    uint64_t seed = operand_count * HARDSHIPS + hardship;
    size_t count = MOST_TERMS / operand_count / 2 * 2, size = oracle_size(real);
    const void *inputs[MOST_OPERANDS];
    for (size_t operand = 0; operand < operand_count; operand++)
        inputs[operand] = (char *)terms + operand * count * size;
    terms_fill(hardship, real, terms, operand_count, count, &seed);
    rounded_sums(real, right, terms, operand_count, count);

    for (enum simd cap = SIMD_SCALAR; cap < SIMD_BEST; cap++) {
        if (kernels_select(cap) != cap)
            continue;
        for (size_t parts = 1; parts <= 2; parts++) {
            memset(got, 0, sizeof got);
            kernel_exact_sum(parts == 1 ? real : complex)(got, inputs, operand_count,
                                                          count / parts);
            assert_true(same_elements(got, right, count, size,
                                      "level %d, %zu operands, hardship %d", cap, operand_count,
                                      hardship));
        }
    }
}

static void kernels_round_as_mpfr_does(void **state)
{
    (void)state;
    static const size_t operand_counts[] = {2, 3, 4, 5, 8, 16, 33, MOST_OPERANDS};
    for (size_t i = 0; i < LENGTH(operand_counts); i++)
        for (enum hardship hardship = 0; hardship < HARDSHIPS; hardship++) {
            check_kernels(ELEMENT_FLOAT, ELEMENT_COMPLEX_FLOAT, operand_counts[i], hardship);
            check_kernels(ELEMENT_DOUBLE, ELEMENT_COMPLEX_DOUBLE, operand_counts[i], hardship);
        }
}

static void merge(struct accumulator *into, const struct accumulator *from, int64_t times)
{
    int64_t a[ACCUMULATOR_WORDS], b[ACCUMULATOR_WORDS];
    memcpy(a, into, sizeof a);
    memcpy(b, from, sizeof b);
    for (size_t i = 0; i < ACCUMULATOR_WORDS; i++)
        a[i] += times * b[i];
    memcpy(into, a, sizeof a);
}

static double sum_in_parts(const double *values, size_t count, size_t parts, uint64_t *seed)
{
    struct accumulator total = {0};
    while (parts--) {
        size_t taken = parts ? random_next(seed) % (count + 1) : count;
        struct accumulator part = {0};
        accumulator_add_array(&part, values, taken);
        merge(&total, &part, 1);
        values += taken;
        count -= taken;
    }
    return accumulator_round(&total);
}

static void accumulator_rounds_as_mpfr_does_however_split(void **state)
{
    (void)state;
    uint64_t seed = 7;
    for (size_t round = 0; round < 400; round++) {
        size_t count = random_next(&seed) % (round % 4 ? 300 : MOST_TERMS);
        terms_make((enum hardship)(round % HARDSHIPS), ELEMENT_DOUBLE, terms, count, &seed);
        rounded_sums(ELEMENT_DOUBLE, right, terms, count, 1);
        for (enum simd cap = SIMD_SCALAR; cap < SIMD_BEST; cap++) {
            kernels_select(cap);
            got[0] = sum_in_parts(terms, count, 1 + random_next(&seed) % 4, &seed);
            assert_true(same_elements(got, right, 1, sizeof *got, "round %zu", round));
        }
        unusual_environment_enter();
        got[0] = sum_in_parts(terms, count, 1, &seed);
        assert_true(unusual_environment_leave());
        assert_true(same_elements(got, right, 1, sizeof *got, "round %zu, unusual", round));
    }
}

static void special_values_have_their_documented_answers(void **state)
{
    (void)state;
    static const struct {
        double terms[4], sum;
    } sums[] = {
        {{1e16, 1, -1e16, 1}, 2},
        {{DBL_MAX, DBL_MAX, -DBL_MAX, 0}, DBL_MAX},
        {{DBL_MAX, 0x1p970, 0, 0}, INFINITY},
        {{DBL_MAX, 0x1p970, -DBL_TRUE_MIN, 0}, DBL_MAX},
        {{1e300, DBL_TRUE_MIN, -1e300, DBL_TRUE_MIN}, 2 * DBL_TRUE_MIN},
        {{1, 0x1p-53, 0, 0}, 1},
        {{1, 0x1p-53, DBL_TRUE_MIN, 0}, 1 + DBL_EPSILON},
        {{-DBL_MAX, -DBL_MAX, INFINITY, 1}, INFINITY},
        {{INFINITY, 1, -INFINITY, 1}, NAN},
        {{1, -NAN, 1, 1}, NAN},
        {{-0.0, -0.0, -0.0, -0.0}, -0.0},
        {{-0.0, -0.0, 0.0, -0.0}, 0.0},
        {{-1, 1, -0.0, -0.0}, 0.0},
    };
    const size_t length = 5000;
    kernels_select(SIMD_BEST);
    for (size_t i = 0; i < LENGTH(sums); i++) {
        const void *inputs[] = {terms, terms + length, terms + 2 * length, terms + 3 * length};
        for (size_t j = 0; j < 4 * length; j++)
            terms[j] = sums[i].terms[j / length];
        kernel_exact_sum(ELEMENT_DOUBLE)(got, inputs, 4, length);
        assert_memory_equal(&got[0], &sums[i].sum, sizeof(double));

        for (size_t j = 0; j < 4 * length; j++)
            terms[j] = j % length ? -0.0 : terms[j];
        got[0] = sum_in_parts(terms, 4 * length, 1, NULL);
        assert_memory_equal(&got[0], &sums[i].sum, sizeof(double));
    }
    got[0] = sum_in_parts(NULL, 0, 1, NULL);
    assert_memory_equal(&got[0], &(double){0.0}, sizeof(double));
}

static void the_most_ranks_merge_without_overflow(void **state)
{
    (void)state;
    struct accumulator part = {0}, total = {0};
    accumulator_add_array(&part, &(double){-DBL_TRUE_MIN}, 1);
    merge(&total, &part, INT_MAX);
    assert_true(accumulator_round(&total) == -DBL_TRUE_MIN * INT_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_round_as_mpfr_does),
        cmocka_unit_test(accumulator_rounds_as_mpfr_does_however_split),
        cmocka_unit_test(special_values_have_their_documented_answers),
        cmocka_unit_test(the_most_ranks_merge_without_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
