/* An accumulator holds the exact sum of any number of doubles, as a fixed-point number that spans
 * their whole range. Nothing here depends on the floating-point environment.
 *
 * An accumulator starts as all zeros. It is normalised when its carries have been propagated. It
 * consists of ACCUMULATOR_WORDS of int64_t, and up to INT_MAX normalised accumulators can be merged
 * by adding them word for word, as MPI_SUM does. */
#ifndef CHOIR_KERNELS_ACCUMULATOR_H
#define CHOIR_KERNELS_ACCUMULATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Doubles span 2,098 bits, and 64 more are for carries. A digit holds 32 bits. */
#define ACCUMULATOR_DIGITS 68

struct accumulator {
    int64_t digits[ACCUMULATOR_DIGITS]; /* digit i counts units of 2^(32 i - 1074) */
    /* Nonzero if such a value was added. */
    int64_t nan, plus_infinity, minus_infinity, minus_zero, other_than_minus_zero;
};

#define ACCUMULATOR_WORDS (sizeof(struct accumulator) / sizeof(int64_t))

/* Adds one value without normalising. A digit could overflow if this is called more than INT_MAX
 * times in a row. */
void accumulator_add(struct accumulator *sum, double value);

/* Adds the values and leaves the accumulator normalised. */
void accumulator_add_array(struct accumulator *sum, const double *values, size_t count);

/* These return the sum rounded to nearest even: as a double, as a float, and as the bits of a
 * float16 or bfloat16. It is a NaN if any value was, or if both infinities were added. It is -0 if
 * there were values and all were -0. */
double accumulator_round(const struct accumulator *sum);
float accumulator_round_float(const struct accumulator *sum);
uint16_t accumulator_round_half(const struct accumulator *sum, bool is_bfloat16);

#endif
