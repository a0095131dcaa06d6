/* Correctly rounded sums, by MPFR. */
#ifndef CHOIR_TESTS_VALUES_ROUNDED_H
#define CHOIR_TESTS_VALUES_ROUNDED_H

#include "terms.h"

/* Writes the `count` correctly rounded sums across `operand_count` arrays of a real floating type,
 * which are laid out as terms_fill() does. */
void rounded_sums(enum element element, void *out, const void *arrays, size_t operand_count,
                  size_t count);

#endif
