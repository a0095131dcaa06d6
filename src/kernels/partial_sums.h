/* Exact partial sums of floating-point elements, which can be added in any order without changing
 * the result. A partial sum holds those digits of an accumulator (accumulator.h) that its type can
 * reach, and the counts of special values such as NaNs. Up to INT_MAX partial sums can be merged by
 * adding them as arrays of int64_t.
 *
 * The functions take only the elements for which kernel_exact_sum() or kernel_wide_sum() has a
 * kernel. */
#ifndef CHOIR_KERNELS_PARTIAL_SUMS_H
#define CHOIR_KERNELS_PARTIAL_SUMS_H

#include "kernels/kernels.h"

enum {
    PARTIAL_SUM_WORD = 8 /* the bytes of one int64_t */
};

/* Returns the size of one element's partial sum. */
size_t partial_sum_bytes(enum element element);

/* Turns each of `count` elements into a partial sum of that element alone. */
void partial_sums_widen(enum element element, void *sums, const void *elements, size_t count);

/* Rounds each of `count` partial sums to an element, to nearest even. */
void partial_sums_round(enum element element, void *elements, const void *sums, size_t count);

#endif
