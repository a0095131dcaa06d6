/* Exact partial sums of floating-point elements. Each is the digits of an accumulator that its type
 * can reach, and the counts of special values. Up to INT_MAX of them merge by adding them as
 * int64_t. */
#ifndef CHOIR_KERNELS_PARTIAL_SUMS_H
#define CHOIR_KERNELS_PARTIAL_SUMS_H

#include "kernels/kernels.h"

enum {
    PARTIAL_SUM_WORD = 8
};

/* These are for the elements that have an exact or a wide sum. */
size_t partial_sum_bytes(enum element element);
void partial_sums_widen(enum element element, void *sums, const void *elements, size_t count);
void partial_sums_round(enum element element, void *elements, const void *sums, size_t count);

#endif
