/* The scalar level, which is the plain reference: it has every kernel, and combines one element at
 * a time. It defines the bits that the other levels must give, and takes the arrays that are too
 * short for their vectors. */
#include "base/compiler.h"
#include "kernels/exact.h"
#include "kernels/formats.h"
#include "kernels/levels.h"

#include <float.h>
#include <math.h>

typedef __int128 int128;
typedef unsigned __int128 uint128;
typedef long double long_double;
#ifdef __SIZEOF_FLOAT128__
typedef __float128 float128;
#else
typedef long double float128;
_Static_assert(LDBL_MANT_DIG == 113, "this compiler has no binary128 type");
#endif

/* Defines the combine_kernel `name`. `body` reads the elements a and b, and writes the result at
 * `to`. */
#define KERNEL(name, type, body)                                                   \
    static void name(void *out, const void *left, const void *right, size_t count) \
    {                                                                              \
        for (size_t at = 0; at < count * sizeof(type); at += sizeof(type)) {       \
            char *to = (char *)out + at;                                           \
            type a, b;                                                             \
            memcpy(&a, (const char *)left + at, sizeof a);                         \
            memcpy(&b, (const char *)right + at, sizeof b);                        \
            body;                                                                  \
        }                                                                          \
    }

#define PLAIN(name, type, expression) \
    KERNEL(name, type, type result = (type)(expression); memcpy(to, &result, sizeof result))

#define INTEGER_ORDER(name, type)          \
    PLAIN(min_##name, type, a < b ? a : b) \
    PLAIN(max_##name, type, a > b ? a : b)

/* The 1U keeps short operands from being promoted to int, whose overflow is undefined. */
#define INTEGER(bits, signed_type, type)     \
    PLAIN(sum_uint##bits, type, a + b)       \
    PLAIN(prod_uint##bits, type, 1U * a * b) \
    INTEGER_ORDER(int##bits, signed_type)    \
    PLAIN(land_uint##bits, type, (a && b))   \
    PLAIN(lor_uint##bits, type, a || b)      \
    PLAIN(lxor_uint##bits, type, !a != !b)   \
    PLAIN(band_uint##bits, type, (a & b))    \
    PLAIN(bor_uint##bits, type, a | b)       \
    PLAIN(bxor_uint##bits, type, a ^ b)

/* Defines the sums and products of a floating-point type and of its complex form.
 *
 * put_TYPE() stores a result. Only `bytes` of the type carry its value, and the padding is written
 * as zeros, or ranks would get different bits. It stores through an unaligned type, because with
 * memcpy() a long double would go by way of the stack and stall there. */
#define FLOATING(type, bytes)                                                             \
    typedef type unaligned_##type __attribute__((aligned(1), may_alias));                 \
    static inline void put_##type(char *to, type value)                                   \
    {                                                                                     \
        if (UNLIKELY(value != value))                                                     \
            value = (type)NAN;                                                            \
        *(unaligned_##type *)to = value;                                                  \
        memset(to + (bytes), 0, sizeof value - (bytes));                                  \
    }                                                                                     \
    KERNEL(sum_##type, type, put_##type(to, a + b))                                       \
    KERNEL(prod_##type, type, put_##type(to, (a * b)))                                    \
    typedef struct {                                                                      \
        type re, im;                                                                      \
    } complex_##type;                                                                     \
    KERNEL(sum_complex_##type, complex_##type, put_##type(to, a.re + b.re);               \
           put_##type(to + sizeof(type), a.im + b.im))                                    \
    KERNEL(prod_complex_##type, complex_##type, put_##type(to, a.re *b.re - a.im * b.im); \
           put_##type(to + sizeof(type), a.re * b.im + a.im * b.re))

/* Min and max of floating-point numbers, computed on their bits. Such numbers are ordered as their
 * bits are as signed integers, but in reverse if both are negative. Comparing the bits puts -0
 * below +0, raises no exception and is not affected by flush-to-zero. */
#define BITS_BELOW(a, b) (((a) < (b)) != (((a) & (b)) < 0))
#define BITS_ORDER(name, type, magnitude, FORMAT)             \
    static inline bool is_nan_##name(type bits)               \
    {                                                         \
        return (bits & (magnitude)) > FORMAT##_INFINITY;      \
    }                                                         \
    PLAIN(min_##name, type,                                   \
          is_nan_##name(a) || is_nan_##name(b) ? FORMAT##_NAN \
          : BITS_BELOW(a, b)                   ? a            \
                                               : b)                             \
    PLAIN(max_##name, type,                                   \
          is_nan_##name(a) || is_nan_##name(b) ? FORMAT##_NAN \
          : BITS_BELOW(a, b)                   ? b            \
                                               : a)

/* Min and max with the same results, computed on the values, for the formats whose bits depend on
 * the machine. */
#define BELOW(a, b) ((a) == (b) ? signbit((double)(a)) != 0 : (a) < (b))
#define VALUE_ORDER(type)                                                                         \
    KERNEL(min_##type, type, put_##type(to, isunordered(a, b) ? (type)NAN : BELOW(a, b) ? a : b)) \
    KERNEL(max_##type, type, put_##type(to, isunordered(a, b) ? (type)NAN : BELOW(a, b) ? b : a))

/* Defines the sums and the product of a 16-bit format, which are computed in float. A float has
 * over twice the digits, so rounding to it first changes no sum or product of two operands. */
#define SHORT_FLOAT(name)                                                                   \
    PLAIN(sum_##name, uint16_t, name##_of_float(float_of_##name(a) + float_of_##name(b)))   \
    PLAIN(prod_##name, uint16_t, name##_of_float(float_of_##name(a) * float_of_##name(b)))  \
    static void wide_sum_##name(void *out, const void *const *inputs, size_t operand_count, \
                                size_t count)                                               \
    {                                                                                       \
        for (size_t at = 0; at < count * sizeof(uint16_t); at += sizeof(uint16_t)) {        \
            uint16_t bits;                                                                  \
            memcpy(&bits, (const char *)inputs[0] + at, sizeof bits);                       \
            float sum = float_of_##name(bits);                                              \
            for (size_t operand = 1; operand < operand_count; operand++) {                  \
                memcpy(&bits, (const char *)inputs[operand] + at, sizeof bits);             \
                sum += float_of_##name(bits);                                               \
            }                                                                               \
            bits = name##_of_float(sum);                                                    \
            memcpy((char *)out + at, &bits, sizeof bits);                                   \
        }                                                                                   \
    }

/* Defines a MINLOC or MAXLOC kernel. A NaN beats any number. Among equal values, or NaNs, the lower
 * index wins. Between two zeros with the same index, the sign decides. */
#define LOCATE(name, pair, type, put, better, sign_wins)             \
    static inline bool first_##name(pair a, pair b)                  \
    {                                                                \
        bool a_nan = a.value != a.value, b_nan = b.value != b.value; \
        if (a_nan != b_nan)                                          \
            return a_nan;                                            \
        if (!a_nan && a.value != b.value)                            \
            return a.value better b.value;                           \
        if (a.index != b.index)                                      \
            return a.index < b.index;                                \
        return (signbit((double)a.value) != 0) == (sign_wins);       \
    }                                                                \
    KERNEL(name, pair, pair best = first_##name(a, b) ? a : b; memcpy(to, &best, sizeof best); put)

#define PAIR(name, type, index_type, put)           \
    typedef struct __attribute__((packed)) {        \
        type value;                                 \
        index_type index;                           \
    } name;                                         \
    LOCATE(minloc_##name, name, type, put, <, true) \
    LOCATE(maxloc_##name, name, type, put, >, false)
#define INTEGER_PAIR(name, type) PAIR(name, type, int, (void)0)
#define FLOATING_PAIR(name, type, index_type) \
    PAIR(name, type, index_type, put_##type(to, best.value))
#define PAIR_ROW(name) [OPERATION_MINLOC] = minloc_##name, [OPERATION_MAXLOC] = maxloc_##name

INTEGER(8, int8_t, uint8_t)
INTEGER(16, int16_t, uint16_t)
INTEGER(32, int32_t, uint32_t)
INTEGER(64, int64_t, uint64_t)
INTEGER(128, int128, uint128)
INTEGER_ORDER(uint8, uint8_t)
INTEGER_ORDER(uint16, uint16_t)
INTEGER_ORDER(uint32, uint32_t)
INTEGER_ORDER(uint64, uint64_t)

SHORT_FLOAT(float16)
SHORT_FLOAT(bfloat16)
FLOATING(float, sizeof(float))
FLOATING(double, sizeof(double))
FLOATING(long_double, LDBL_MANT_DIG == 64 ? 10 : sizeof(long double))
FLOATING(float128, sizeof(float128))

BITS_ORDER(float16, int16_t, INT16_MAX, FLOAT16)
BITS_ORDER(bfloat16, int16_t, INT16_MAX, BFLOAT16)
BITS_ORDER(float, int32_t, INT32_MAX, FLOAT)
BITS_ORDER(double, int64_t, INT64_MAX, DOUBLE)
VALUE_ORDER(long_double)
VALUE_ORDER(float128)

INTEGER_PAIR(short_int, short)
INTEGER_PAIR(int_int, int)
INTEGER_PAIR(long_int, long)
FLOATING_PAIR(float_int, float, int)
FLOATING_PAIR(double_int, double, int)
FLOATING_PAIR(long_double_int, long_double, int)
FLOATING_PAIR(float_float, float, float)
FLOATING_PAIR(double_double, double, double)

/* The scalar level copies with 16-byte vectors, which the compiler can generate for every 64-bit
 * processor. It has no stores around the caches. */
#define VECTOR_BYTES 16
#include "kernels/vector_copy.h"

ALWAYS_INLINE void store_around_caches(void *aligned, vector bits)
{
    store(aligned, 0, bits);
}

ALWAYS_INLINE void fence_stores(void)
{
}

const struct simd_level level_scalar = {
    .combine =
        {
            COMMON_ROWS,
            [ELEMENT_INT128] = {INTEGER_ROW(int, 128)},
            [ELEMENT_LONG_DOUBLE] = {REAL_ROW(long_double)},
            [ELEMENT_FLOAT128] = {REAL_ROW(float128)},
            [ELEMENT_COMPLEX_LONG_DOUBLE] = {ARITHMETIC_ROW(complex_long_double)},
            [ELEMENT_COMPLEX_FLOAT128] = {ARITHMETIC_ROW(complex_float128)},
            [ELEMENT_SHORT_INT] = {PAIR_ROW(short_int)},
            [ELEMENT_INT_INT] = {PAIR_ROW(int_int)},
            [ELEMENT_LONG_INT] = {PAIR_ROW(long_int)},
            [ELEMENT_FLOAT_INT] = {PAIR_ROW(float_int)},
            [ELEMENT_DOUBLE_INT] = {PAIR_ROW(double_int)},
            [ELEMENT_LONG_DOUBLE_INT] = {PAIR_ROW(long_double_int)},
            [ELEMENT_FLOAT_FLOAT] = {PAIR_ROW(float_float)},
            [ELEMENT_DOUBLE_DOUBLE] = {PAIR_ROW(double_double)},
        },
    .wide_sum_float16 = wide_sum_float16,
    .wide_sum_bfloat16 = wide_sum_bfloat16,
    .exact_sum_float = exact_sum_floats,
    .exact_sum_double = exact_sum_doubles,
    COPY_KERNELS,
};
