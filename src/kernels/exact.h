/* Inside src/kernels: what the scalar and the vector exact sums share.
 *
 * Numbers of like size add up in a double without error, if each has few enough digits. A float
 * has; a double is cut into a head and a tail that have. The exponents of the inputs certify that
 * nothing was lost, and the last operation is then the only rounding. */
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

/* How far apart the exponents of `ways` numbers of so many digits may lie, zeros aside, for every
 * partial sum to fit a double. */
static inline int exact_span(int digits, size_t ways)
{
    int carries = ways > 1 ? 64 - __builtin_clzll(ways - 1) : 0;
    return DBL_MANT_DIG - digits - carries;
}

/* The scalar level. */
fold_kernel exact_sum_floats, exact_sum_doubles;

/* The sum of the elements at byte offset `at`, whatever they are. Slow. */
float exact_sum_any_floats(const void *const *inputs, size_t ways, size_t at);
double exact_sum_any_doubles(const void *const *inputs, size_t ways, size_t at);

#endif
