/* The table of kernels that each SIMD level (instruction set) fills in, and the test for which
 * level a CPU can run. Only src/kernels and its tests include this. */
#ifndef CHOIR_KERNELS_LEVELS_H
#define CHOIR_KERNELS_LEVELS_H

#include "base/compiler.h"
#include "kernels/copy.h"
#include "kernels/kernels.h"

/* The scalar level has every kernel. Another level leaves NULL in `combine` where the scalar one
 * will do. The exact sums here expect the default floating-point environment. */
struct simd_level {
    combine_kernel *combine[ELEMENTS][OPERATIONS];
    fold_kernel *wide_sum_float16, *wide_sum_bfloat16;
    fold_kernel *exact_sum_float, *exact_sum_double;
    void (*copy)(void *to, const void *from, size_t bytes);
    void (*copy_rows)(const struct rows *rows, bool streams);
    void (*stream)(void *to, const void *from, size_t bytes, const void *ahead);
    void (*fence)(void);
};

extern const struct simd_level level_scalar, level_neon, level_avx2, level_avx512;

/* The level that kernels_select() chose, and the scalar one until then. */
extern HIDDEN const struct simd_level *level_in_use;

enum feature {
    FEATURE_NEON = 1 << 0,
    FEATURE_AVX2 = 1 << 1,
    FEATURE_F16C = 1 << 2,
    FEATURE_AVX512F = 1 << 3,
    FEATURE_AVX512BW = 1 << 4,
    FEATURE_AVX512DQ = 1 << 5,
    FEATURE_AVX512VL = 1 << 6
};

/* Returns the best level up to `cap` that runs on a CPU with these features, a mask of enum
 * feature. */
enum simd level_for(unsigned features, enum simd cap);

/* These macros initialise the rows of `combine` from kernels with names such as sum_float. Signed
 * and unsigned integers of one width share all kernels except min and max. */
#define ORDER_ROW(type) [OPERATION_MIN] = min_##type, [OPERATION_MAX] = max_##type
#define ARITHMETIC_ROW(type) [OPERATION_SUM] = sum_##type, [OPERATION_PROD] = prod_##type
#define REAL_ROW(type) ARITHMETIC_ROW(type), ORDER_ROW(type)
#define INTEGER_ROW(type, bits)                                                 \
    ARITHMETIC_ROW(uint##bits), ORDER_ROW(type##bits),                          \
        [OPERATION_LAND] = land_uint##bits, [OPERATION_LOR] = lor_uint##bits,   \
        [OPERATION_LXOR] = lxor_uint##bits, [OPERATION_BAND] = band_uint##bits, \
        [OPERATION_BOR] = bor_uint##bits, [OPERATION_BXOR] = bxor_uint##bits

/* The rows that every level has. */
#define COMMON_ROWS                                                                       \
    [ELEMENT_INT8] = {INTEGER_ROW(int, 8)}, [ELEMENT_UINT8] = {INTEGER_ROW(uint, 8)},     \
    [ELEMENT_INT16] = {INTEGER_ROW(int, 16)}, [ELEMENT_UINT16] = {INTEGER_ROW(uint, 16)}, \
    [ELEMENT_INT32] = {INTEGER_ROW(int, 32)}, [ELEMENT_UINT32] = {INTEGER_ROW(uint, 32)}, \
    [ELEMENT_INT64] = {INTEGER_ROW(int, 64)}, [ELEMENT_UINT64] = {INTEGER_ROW(uint, 64)}, \
    [ELEMENT_FLOAT16] = {REAL_ROW(float16)}, [ELEMENT_BFLOAT16] = {REAL_ROW(bfloat16)},   \
    [ELEMENT_FLOAT] = {REAL_ROW(float)}, [ELEMENT_DOUBLE] = {REAL_ROW(double)},           \
    [ELEMENT_COMPLEX_FLOAT] = {ARITHMETIC_ROW(complex_float)},                            \
    [ELEMENT_COMPLEX_DOUBLE] = {ARITHMETIC_ROW(complex_double)}

#endif
