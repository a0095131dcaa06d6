/* The vector kernels that combine two arrays, and the sums of 16-bit floats. They are written once,
 * and compiled for each instruction set. scalar.c defines the results that they must give. */
#ifndef CHOIR_KERNELS_VECTOR_COMBINE_H
#define CHOIR_KERNELS_VECTOR_COMBINE_H

#include "base/arithmetic.h"
#include "kernels/vector.h"

/* Defines the combine_kernel `name`. `expression` combines the vectors a and b, of `type`. An
 * element has `size` bytes. An array that is shorter than a vector goes to a narrower level. */
#define KERNEL(name, OPERATION, ELEMENT, size, type, expression)                                 \
    ALWAYS_INLINE vector name##_step(const void *const *inputs, size_t operand_count, size_t at) \
    {                                                                                            \
        type a = (type)load(inputs[0], at), b = (type)load(inputs[operand_count - 1], at);       \
        return (vector)(expression);                                                             \
    }                                                                                            \
    static void name(void *out, const void *left, const void *right, size_t count)               \
    {                                                                                            \
        if (count * (size) < VECTOR_BYTES)                                                       \
            narrower_level(count *(size))                                                        \
                ->combine[ELEMENT_##ELEMENT][OPERATION_##OPERATION](out, left, right, count);    \
        else                                                                                     \
            sweep(name##_step, out, (const void *[]){left, right}, 2, count *(size), size);      \
    }

#define UNSIGNED(name, OPERATION, bits, expression) \
    KERNEL(name##_uint##bits, OPERATION, UINT##bits, bits / 8, uint##bits##s, expression)

#define INTEGER(bits)                                                                  \
    UNSIGNED(sum, SUM, bits, a + b)                                                    \
    UNSIGNED(prod, PROD, bits, (a * b))                                                \
    UNSIGNED(min, MIN, bits, CHOOSE(a < b, a, b))                                      \
    UNSIGNED(max, MAX, bits, CHOOSE(a > b, a, b))                                      \
    UNSIGNED(land, LAND, bits, (a != 0) & (b != 0) & 1)                                \
    UNSIGNED(lor, LOR, bits, ((a | b) != 0) & 1)                                       \
    UNSIGNED(lxor, LXOR, bits, ((a != 0) ^ (b != 0)) & 1)                              \
    UNSIGNED(band, BAND, bits, (a & b))                                                \
    UNSIGNED(bor, BOR, bits, a | b)                                                    \
    UNSIGNED(bxor, BXOR, bits, a ^ b)                                                  \
    KERNEL(min_int##bits, MIN, INT##bits, bits / 8, int##bits##s, CHOOSE(a < b, a, b)) \
    KERNEL(max_int##bits, MAX, INT##bits, bits / 8, int##bits##s, CHOOSE(a > b, a, b))

/* Defines min and max of a floating-point format by comparing bits, as BITS_ORDER in scalar.c
 * does. */
#define ORDER(name, FORMAT, bits)                                                              \
    ALWAYS_INLINE int##bits##s order_##name(int##bits##s a, int##bits##s b, bool least)        \
    {                                                                                          \
        int##bits##s reversed = (a & b) >> (bits - 1), nan = (int##bits##s){0} + FORMAT##_NAN; \
        int##bits##s below = (a ^ reversed) < (b ^ reversed);                                  \
        int##bits##s best = least ? CHOOSE(below, a, b) : CHOOSE(below, b, a);                 \
        best = CHOOSE((a & INT##bits##_MAX) > FORMAT##_INFINITY, nan, best);                   \
        return CHOOSE((b & INT##bits##_MAX) > FORMAT##_INFINITY, nan, best);                   \
    }                                                                                          \
    KERNEL(min_##name, MIN, FORMAT, bits / 8, int##bits##s, order_##name(a, b, true))          \
    KERNEL(max_##name, MAX, FORMAT, bits / 8, int##bits##s, order_##name(a, b, false))

/* Defines the kernels of float or double, and of its complex form. For the complex product, each
 * pair of lanes holds straight = (a.re * b.re, a.im * b.im) and crossed = (a.re * b.im, a.im *
 * b.re). The product is then (straight[0] - straight[1], crossed[1] + crossed[0]). */
#define FLOATING(type, FORMAT, bits)                                                               \
    ALWAYS_INLINE type##s complex_product_##type(type##s a, type##s b)                             \
    {                                                                                              \
        static const int##bits##_t pattern[] = {-1, 0, -1, 0, -1, 0, -1, 0,                        \
                                                -1, 0, -1, 0, -1, 0, -1, 0};                       \
        int##bits##s real = (int##bits##s)load(pattern, 0);                                        \
        type##s straight = a * b, crossed = a * swap_##type##_pairs(b);                            \
        type##s others = swap_##type##_pairs(CHOOSE(real, crossed, -straight));                    \
        return one_nan_##type##s(CHOOSE(real, straight, crossed) + others);                        \
    }                                                                                              \
    KERNEL(sum_##type, SUM, FORMAT, bits / 8, type##s, one_nan_##type##s(a + b))                   \
    KERNEL(prod_##type, PROD, FORMAT, bits / 8, type##s, one_nan_##type##s((a * b)))               \
    KERNEL(sum_complex_##type, SUM, COMPLEX_##FORMAT, bits / 4, type##s, one_nan_##type##s(a + b)) \
    KERNEL(prod_complex_##type, PROD, COMPLEX_##FORMAT, bits / 4, type##s,                         \
           complex_product_##type(a, b))                                                           \
    ORDER(type, FORMAT, bits)

/* Converting 16-bit floats one by one is slow, so their sums use a vector even for an array that is
 * shorter than one. The array is loaded as this many 64-bit words, which overlap at its end so that
 * none reaches beyond it. */
#define SHORT_WORDS (VECTOR_BYTES < 32 ? 2 : 4)

ALWAYS_INLINE size_t word_at(size_t lane, size_t bytes)
{
    return smaller(lane * sizeof(uint64_t), bytes - sizeof(uint64_t));
}

ALWAYS_INLINE vector load_short(const void *array, size_t bytes)
{
    vector bits = {0};
#pragma GCC unroll 8
    for (size_t lane = 0; lane < SHORT_WORDS; lane++) {
        uint64_t word;
        memcpy(&word, (const char *)array + word_at(lane, bytes), sizeof word);
        bits[lane] = word;
    }
    return bits;
}

ALWAYS_INLINE void store_short(void *array, size_t bytes, vector bits)
{
#pragma GCC unroll 8
    for (size_t lane = 0; lane < SHORT_WORDS; lane++)
        memcpy((char *)array + word_at(lane, bytes), &(uint64_t){bits[lane]}, sizeof(uint64_t));
}

/* Defines the kernels of a 16-bit floating-point format. Sums and products are computed in
 * float. */
#define SHORT_FLOAT(name, FORMAT)                                                                  \
    ALWAYS_INLINE vector round_##name(floats low, floats high)                                     \
    {                                                                                              \
        return narrow_##name((struct wide_floats){one_nan_floats(low), one_nan_floats(high)});     \
    }                                                                                              \
    ALWAYS_INLINE vector product_##name(struct wide_floats a, struct wide_floats b)                \
    {                                                                                              \
        return round_##name(a.low * b.low, a.high * b.high);                                       \
    }                                                                                              \
    ALWAYS_INLINE vector add_##name(vector read(const void *, size_t), const void *const *inputs,  \
                                    size_t operand_count, size_t where)                            \
    {                                                                                              \
        struct wide_floats sum = widen_##name(read(inputs[0], where));                             \
        for (size_t operand = 1; operand < operand_count; operand++) {                             \
            struct wide_floats next = widen_##name(read(inputs[operand], where));                  \
            sum.low += next.low;                                                                   \
            sum.high += next.high;                                                                 \
        }                                                                                          \
        return round_##name(sum.low, sum.high);                                                    \
    }                                                                                              \
    ALWAYS_INLINE vector sum_##name##_step(const void *const *inputs, size_t operand_count,        \
                                           size_t at)                                              \
    {                                                                                              \
        return add_##name(load, inputs, operand_count, at);                                        \
    }                                                                                              \
    static void wide_sum_##name(void *out, const void *const *inputs, size_t operand_count,        \
                                size_t count)                                                      \
    {                                                                                              \
        size_t bytes = 2 * count;                                                                  \
        if (bytes >= VECTOR_BYTES && operand_count == 2)                                           \
            sweep(sum_##name##_step, out, (const void *[]){inputs[0], inputs[1]}, 2, bytes, 2);    \
        else if (bytes >= VECTOR_BYTES)                                                            \
            sweep(sum_##name##_step, out, inputs, operand_count, bytes, 2);                        \
        else if (bytes >= sizeof(uint64_t) && bytes <= SHORT_WORDS * sizeof(uint64_t))             \
            store_short(out, bytes, add_##name(load_short, inputs, operand_count, bytes));         \
        else                                                                                       \
            narrower_level(bytes)->wide_sum_##name(out, inputs, operand_count, count);             \
    }                                                                                              \
    static void sum_##name(void *out, const void *left, const void *right, size_t count)           \
    {                                                                                              \
        wide_sum_##name(out, (const void *[]){left, right}, 2, count);                             \
    }                                                                                              \
    KERNEL(prod_##name, PROD, FORMAT, 2, vector, product_##name(widen_##name(a), widen_##name(b))) \
    ORDER(name, FORMAT, 16)

/* A bfloat16 is the upper half of a float, so a shift and a mask widen the even and the odd
 * elements without a shuffle. */
ALWAYS_INLINE struct wide_floats widen_bfloat16(vector bits)
{
    return (struct wide_floats){(floats)((uint32s)bits << 16),
                                (floats)((uint32s)bits & 0xffff0000)};
}

ALWAYS_INLINE vector narrow_bfloat16(struct wide_floats wide)
{
    uint32s low = (uint32s)wide.low, high = (uint32s)wide.high;
    uint16s kept = (uint16s)(low >> 16 | (high & 0xffff0000));
    uint16s dropped = (uint16s)(high << 16 | (low & 0xffff));
    /* Round to nearest even: an odd value goes up from exactly half, and an even one from just
     * above. A comparison gives -1 where it holds. */
    return (vector)(kept - (uint16s)((dropped | (kept & 1)) > 0x8000));
}

INTEGER(8)
INTEGER(16)
INTEGER(32)
INTEGER(64)
SHORT_FLOAT(float16, FLOAT16)
SHORT_FLOAT(bfloat16, BFLOAT16)
FLOATING(float, FLOAT, 32)
FLOATING(double, DOUBLE, 64)

#endif
