/* Tests the kernels on values that MPI libraries have got wrong, and the choice of a SIMD level for
 * a CPU. */
#include "oracle.h"

#include "base/arithmetic.h"
#include "kernels/levels.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define MOST 130

/* a op b gives `right`, either way round, at every level and in every lane of every count. */
static void expect(enum operation operation, enum element element, const void *a, const void *b,
                   const void *right)
{
    size_t size = oracle_size(element);
    char arrays[4][MOST * LARGEST_ELEMENT];
    for (size_t i = 0; i < MOST; i++) {
        memcpy(arrays[i % 2] + i * size, a, size);
        memcpy(arrays[1 - i % 2] + i * size, b, size);
        memcpy(arrays[2] + i * size, right, size);
    }
    for (enum simd cap = SIMD_SCALAR; cap < SIMD_BEST; cap++)
        for (size_t count = 1; count <= MOST; count++) {
            kernels_select(cap);
            memset(arrays[3], 0xa5, sizeof arrays[3]);
            kernel_combine(operation, element)(arrays[3], arrays[0], arrays[1], count);
            assert_memory_equal(arrays[3], arrays[2], count * size);
        }
}

#define EXPECT(operation, element, type, a, b, right) \
    expect(OPERATION_##operation, ELEMENT_##element, &(type){a}, &(type){b}, &(type){right})

static void integers_wrap_and_keep_their_signedness(void **state)
{
    (void)state;
    EXPECT(SUM, UINT8, uint8_t, 5, 253, 2);
    EXPECT(SUM, INT16, int16_t, 16384, 16384, -32768);
    EXPECT(PROD, UINT16, uint16_t, 65535, 65535, 1);
    EXPECT(MIN, UINT64, uint64_t, 0, UINT64_MAX, 0);
    EXPECT(MIN, INT64, int64_t, 0, -1, -1);
    EXPECT(LAND, INT32, int32_t, 2, 256, 1);
    EXPECT(LXOR, INT32, int32_t, 2, 256, 0);
}

static void nans_and_zeros_have_one_answer(void **state)
{
    (void)state;
    EXPECT(MAX, DOUBLE, double, -NAN, INFINITY, NAN);
    EXPECT(MIN, DOUBLE, double, nan("7"), -INFINITY, NAN);
    EXPECT(MAX, DOUBLE, double, 0.0, -0.0, 0.0);
    EXPECT(MIN, DOUBLE, double, 0.0, -0.0, -0.0);
    EXPECT(SUM, FLOAT, float, nanf("1"), nanf("2"), NAN);
    EXPECT(SUM, FLOAT, float, INFINITY, -INFINITY, NAN);
}

static void short_floats_round_to_nearest_even(void **state)
{
    (void)state;
    EXPECT(SUM, FLOAT16, uint16_t, 0x6800, 0x3c00, 0x6800);  /* 2048 + 1 = 2048 */
    EXPECT(SUM, FLOAT16, uint16_t, 0x6801, 0x3c00, 0x6802);  /* 2050 + 1 = 2052 */
    EXPECT(SUM, FLOAT16, uint16_t, 0x7bff, 0x4c00, 0x7c00);  /* 65504 + 16 overflows */
    EXPECT(PROD, FLOAT16, uint16_t, 0x0003, 0x3800, 0x0002); /* half a subnormal */
    EXPECT(SUM, BFLOAT16, uint16_t, 0x4380, 0x3f80, 0x4380); /* 256 + 1 = 256 */
    EXPECT(SUM, BFLOAT16, uint16_t, 0x4381, 0x3f80, 0x4382); /* 258 + 1 = 260 */
}

/* (1 + e + i)^2 has the real part 2e + e^2, and loses the e^2 unless the product is fused. */
static void complex_products_are_not_fused(void **state)
{
    (void)state;
    const double a[] = {1 + 0x1p-30, 1}, a_squared[] = {0x1p-29, 2 + 0x1p-29};
    const float b[] = {1 + 0x1p-13F, 1}, b_squared[] = {0x1p-12F, 2 + 0x1p-12F};
    expect(OPERATION_PROD, ELEMENT_COMPLEX_DOUBLE, a, a, a_squared);
    expect(OPERATION_PROD, ELEMENT_COMPLEX_FLOAT, b, b, b_squared);
}

static void a_cpu_gets_a_level_that_it_can_run(void **state)
{
    (void)state;
    const unsigned haswell = FEATURE_AVX2 | FEATURE_F16C,
                   knights_landing = haswell | FEATURE_AVX512F;
    const unsigned skylake =
        knights_landing | FEATURE_AVX512BW | FEATURE_AVX512DQ | FEATURE_AVX512VL;
    assert_int_equal(level_for(0, SIMD_BEST), SIMD_SCALAR);
    assert_int_equal(level_for(FEATURE_AVX2, SIMD_BEST), SIMD_SCALAR);
    assert_int_equal(level_for(haswell, SIMD_AVX512), SIMD_AVX2);
    assert_int_equal(level_for(knights_landing, SIMD_BEST), SIMD_AVX2);
    assert_int_equal(level_for(skylake ^ FEATURE_AVX512BW, SIMD_BEST), SIMD_AVX2);
    assert_int_equal(level_for(skylake ^ FEATURE_AVX512VL, SIMD_BEST), SIMD_AVX2);
    assert_int_equal(level_for(skylake, SIMD_BEST), SIMD_AVX512);
    assert_int_equal(level_for(skylake, SIMD_AVX2), SIMD_AVX2);
    assert_int_equal(level_for(skylake, SIMD_NEON), SIMD_SCALAR);
    assert_int_equal(level_for(FEATURE_NEON, SIMD_AVX512), SIMD_NEON);
    assert_int_equal(level_for(FEATURE_NEON, SIMD_SCALAR), SIMD_SCALAR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_wrap_and_keep_their_signedness),
        cmocka_unit_test(nans_and_zeros_have_one_answer),
        cmocka_unit_test(short_floats_round_to_nearest_even),
        cmocka_unit_test(complex_products_are_not_fused),
        cmocka_unit_test(a_cpu_gets_a_level_that_it_can_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
