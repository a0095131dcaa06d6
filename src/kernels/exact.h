/* What the scalar and the vector exact sums share. Only src/kernels includes this.
 *
 * Both first try a quick method. Numbers of similar magnitude add up in a double without error if
 * each has few enough significant bits ("digits" here). A float has few enough. A double is split
 * into a head with its upper digits and a tail with the rest, and the heads and tails are summed
 * apart. The inputs' exponents show whether anything can have been lost. If not, the last operation
 * is the only one that rounds. */
#ifndef CHOIR_KERNELS_EXACT_H
#define CHOIR_KERNELS_EXACT_H

#include "kernels/kernels.h"

#include <float.h>
#include <stdint.h>

enum {
    TAIL_DIGITS = DBL_MANT_DIG / 2,
    HEAD_DIGITS = DBL_MANT_DIG - TAIL_DIGITS
};
#define HEAD_MASK (UINT64_MAX << TAIL_DIGITS)

/* Returns how far apart the exponents of that many operands, each of `digits` bits, may lie if
 * every partial sum is to fit a double exactly. Zeros do not count. */
static inline int exact_span(int digits, size_t operand_count)
{
    int carries = operand_count > 1 ? 64 - __builtin_clzll(operand_count - 1) : 0;
    return DBL_MANT_DIG - digits - carries;
}

/* The exact sums of the scalar level. */
fold_kernel exact_sum_floats, exact_sum_doubles;

/* These return the exact sum of the inputs' elements at byte offset `at`, rounded once. They take
 * any values, but use an accumulator and are slow. */
float exact_sum_any_floats(const void *const *inputs, size_t operand_count, size_t at);
double exact_sum_any_doubles(const void *const *inputs, size_t operand_count, size_t at);

#endif
