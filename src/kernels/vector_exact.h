/* The vector kernels for exact sums, written once and compiled for each instruction set. Each
 * vector of results tries three methods in turn:
 *
 * 1. the quick method of exact.h, for inputs of similar magnitude;
 * 2. a cascade of error-free additions (Ogita, Rump and Oishi, "Accurate sum and dot product",
 *    2005), for inputs of any magnitudes that do not cancel almost wholly;
 * 3. the accumulator, for each lane whose result is still in doubt. */
#ifndef CHOIR_KERNELS_VECTOR_EXACT_H
#define CHOIR_KERNELS_VECTOR_EXACT_H

#include "base/compiler.h"
#include "kernels/exact.h"
#include "kernels/vector.h"

/* Returns a + b rounded, and stores the rounding error in `lost` (Knuth's TwoSum). */
ALWAYS_INLINE doubles add_exactly(doubles a, doubles b, doubles *lost)
{
    doubles sum = a + b, part_of_b = sum - a;
    *lost = (a - (sum - part_of_b)) + (b - part_of_b);
    return sum;
}

/* Returns a + b rounded to odd: the sum itself if it is a double, and otherwise the adjacent double
 * whose last bit is odd. A later rounding to fewer digits then gives the same result as if it were
 * the only one. */
ALWAYS_INLINE doubles add_to_odd(doubles a, doubles b)
{
    doubles lost;
    uint64s sum = (uint64s)add_exactly(a, b, &lost);
    uint64s inexact = (uint64s)(lost != 0) & 1, too_far = (sum ^ (uint64s)lost) >> 63;
    return (doubles)((sum - (too_far & inexact)) | inexact);
}

/* Returns a + b + c rounded once, to nearest or to odd (Boldo and Melquiond, "Emulation of a FMA
 * and correctly rounded sums", 2008). It marks in `doubt` the lanes whose result cannot be
 * trusted. */
ALWAYS_INLINE doubles add_three(doubles a, doubles b, doubles c, bool to_odd, int64s *doubt)
{
    doubles first_loss, second_loss;
    doubles sum = add_exactly(a, add_exactly(b, c, &first_loss), &second_loss);
    /* An infinity, a NaN or an overflow anywhere before leaves a NaN in the loss. */
    doubles losses = first_loss + second_loss;
    *doubt |= losses != losses; /* NOLINT(misc-redundant-expression) */
    doubles rest = add_to_odd(first_loss, second_loss);
    return to_odd ? add_to_odd(sum, rest) : sum + rest;
}

/* The sum so far is exactly high + middle + some terms, whose rounded sum is `low` and whose
 * magnitudes add up to `mass`. */
struct cascade {
    doubles high, middle, low, mass;
};

ALWAYS_INLINE void cascade_add(struct cascade *sum, doubles value)
{
    doubles lost;
    sum->high = add_exactly(sum->high, value, &lost);
    sum->middle = add_exactly(sum->middle, lost, &lost);
    sum->low += lost;
    sum->mass += (doubles)((uint64s)lost & ~DOUBLE_SIGN);
}

/* Rounds the cascade's sum, and marks in `doubt` the lanes where the result may be wrong. The error
 * in `low` is less than `margin`. Rounding is monotonic, so if both ends of that interval round to
 * the same number, the exact sum does too. */
ALWAYS_INLINE doubles cascade_round(struct cascade sum, size_t operand_count, bool to_odd,
                                    int64s *doubt)
{
    doubles margin = sum.mass * ((double)operand_count * 2 * DBL_EPSILON);
    *doubt = (int64s){0};
    doubles below = add_three(sum.high, sum.middle, sum.low - margin, to_odd, doubt);
    doubles above = add_three(sum.high, sum.middle, sum.low + margin, to_odd, doubt);
    *doubt |= below != above;
    /* `high` is -0 only if every input was. */
    return CHOOSE((uint64s)sum.high == DOUBLE_SIGN, sum.high, above);
}

/* This and careful_floats() compute one vector of sums by the cascade, and use the accumulator for
 * the lanes that it leaves in doubt. */
static __attribute__((noinline)) vector careful_doubles(const void *const *inputs,
                                                        size_t operand_count, size_t at)
{
    struct cascade cascade = {.high = (doubles)load(inputs[0], at)};
    for (size_t operand = 1; operand < operand_count; operand++)
        cascade_add(&cascade, (doubles)load(inputs[operand], at));
    int64s doubt;
    doubles sum = cascade_round(cascade, operand_count, false, &doubt);
    if (any_bit((vector)doubt))
        for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(double); lane++)
            if (doubt[lane])
                sum[lane] =
                    exact_sum_any_doubles(inputs, operand_count, at + lane * sizeof(double));
    return (vector)sum;
}

static __attribute__((noinline)) vector careful_floats(const void *const *inputs,
                                                       size_t operand_count, size_t at)
{
    struct wide_doubles next = widen_float((floats)load(inputs[0], at));
    struct cascade low = {.high = next.low}, high = {.high = next.high};
    for (size_t operand = 1; operand < operand_count; operand++) {
        next = widen_float((floats)load(inputs[operand], at));
        cascade_add(&low, next.low);
        cascade_add(&high, next.high);
    }
    int64s low_doubt, high_doubt;
    next.low = cascade_round(low, operand_count, true, &low_doubt);
    next.high = cascade_round(high, operand_count, true, &high_doubt);
    /* All ones is a NaN, which carries the doubt through the narrowing. */
    floats sum = narrow_float((struct wide_doubles){(doubles)((int64s)next.low | low_doubt),
                                                    (doubles)((int64s)next.high | high_doubt)});
    if (any_bit((vector)(low_doubt | high_doubt)))
        for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(float); lane++)
            if (sum[lane] != sum[lane])
                sum[lane] = exact_sum_any_floats(inputs, operand_count, at + lane * sizeof(float));
    return (vector)sum;
}

/* The vector form of quick_sum() in exact.c, which says why the tails are negated and why 1 is
 * subtracted. `bits + bits` shifts the sign out. A double's exponent lies in its upper 32 bits, so
 * 32-bit comparisons are enough to find the largest and the smallest. */
ALWAYS_INLINE vector exact_sum_double_step(const void *const *inputs, size_t operand_count,
                                           size_t at)
{
    vector bits = load(inputs[0], at);
    doubles heads = (doubles)(bits & HEAD_MASK), tails = heads - (doubles)bits;
    uint32s most = (uint32s)(bits + bits), least = (uint32s)(bits + bits - 1);
    for (size_t operand = 1; operand < operand_count; operand++) {
        bits = load(inputs[operand], at);
        doubles head = (doubles)(bits & HEAD_MASK);
        heads += head;
        tails += head - (doubles)bits;
        most = most_of(most, (uint32s)(bits + bits));
        least = least_of(least, (uint32s)(bits + bits - 1));
    }
    doubles sum = heads - tails;
    uint64s span = ((uint64s)most >> DBL_MANT_DIG) - ((uint64s)least >> DBL_MANT_DIG);
    /* Each of these has its top bit set where the sum is in doubt. */
    uint64s too_wide = (uint64_t)exact_span(HEAD_DIGITS, operand_count) - span;
    uint64s not_finite = (DOUBLE_INFINITY - 1) - ((uint64s)sum & ~DOUBLE_SIGN);
    if (UNLIKELY(any_bit((too_wide | not_finite) & DOUBLE_SIGN)))
        return careful_doubles(inputs, operand_count, at);
    return (vector)sum;
}

ALWAYS_INLINE vector exact_sum_float_step(const void *const *inputs, size_t operand_count,
                                          size_t at)
{
    uint32s bits = (uint32s)load(inputs[0], at), most = bits + bits, least = bits + bits - 1;
    struct wide_doubles sum = widen_float((floats)bits);
    for (size_t operand = 1; operand < operand_count; operand++) {
        bits = (uint32s)load(inputs[operand], at);
        struct wide_doubles next = widen_float((floats)bits);
        sum.low += next.low;
        sum.high += next.high;
        most = most_of(most, bits + bits);
        least = least_of(least, bits + bits - 1);
    }
    uint32s span = (most >> FLT_MANT_DIG) - (least >> FLT_MANT_DIG);
    uint32s too_wide = (uint32_t)exact_span(FLT_MANT_DIG, operand_count) - span;
    if (UNLIKELY(any_bit((vector)(too_wide >> 31))))
        return careful_floats(inputs, operand_count, at);
    /* Floats cannot overflow a double, so infinities and NaNs have taken care of themselves. */
    return (vector)one_nan_floats(narrow_float(sum));
}

/* Defines the fold_kernel `name` from the function name_step(). The field of struct simd_level has
 * the same name. */
#define FOLD_KERNEL(name, size)                                                                \
    static void name(void *out, const void *const *inputs, size_t operand_count, size_t count) \
    {                                                                                          \
        if (count * (size) < VECTOR_BYTES)                                                     \
            narrower_level(count *(size))->name(out, inputs, operand_count, count);            \
        else                                                                                   \
            sweep(name##_step, out, inputs, operand_count, count *(size), size);               \
    }

FOLD_KERNEL(exact_sum_float, sizeof(float))
FOLD_KERNEL(exact_sum_double, sizeof(double))

#endif
