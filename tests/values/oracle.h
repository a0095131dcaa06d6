/* Seeded inputs for every element, and the right results, worked out without src/kernels. */
#ifndef CHOIR_TESTS_VALUES_ORACLE_H
#define CHOIR_TESTS_VALUES_ORACLE_H

#include "kernels/kernels.h"

#include <stdint.h>

#define LARGEST_ELEMENT 32

uint64_t random_next(uint64_t *seed);

/* Returns whether the arrays have the same bytes. If not, prints the first element that differs,
 * after a description that `what` formats as printf() would. */
__attribute__((format(printf, 5, 6))) bool
same_elements(const void *got, const void *right, size_t count, size_t size, const char *what, ...);

size_t oracle_size(enum element element);
bool oracle_defines(enum operation operation, enum element element);

/* Fills `out` with any values, including extremes, zeros, NaNs with payloads, subnormals and dirty
 * padding. */
void oracle_fill_wild(enum element element, void *out, size_t count, uint64_t *seed);

/* Fills `out` with values whose sums and products over a dozen ranks are the same in any order. */
void oracle_fill_tame(enum element element, void *out, size_t count, uint64_t *seed);

void oracle_combine(enum operation operation, enum element element, void *out, const void *left,
                    const void *right, size_t count);

/* Sums 16-bit floats in a float, from the first input to the last, and rounds once at the end. */
void oracle_wide_sum(enum element element, void *out, const void *const *inputs,
                     size_t operand_count, size_t count);

/* These convert one element of a real floating type to and from a number. */
long double oracle_read(enum element element, const void *from);
void oracle_write(enum element element, void *to, long double value);

#endif
