/* Seeded terms that make a sum hard to round. */
#ifndef CHOIR_TESTS_VALUES_TERMS_H
#define CHOIR_TESTS_VALUES_TERMS_H

#include "oracle.h"

enum hardship {
    ORDINARY,   /* of like size, with some zeros */
    NEAR_LIMIT, /* full significands, with exponents about as far apart as the quick method takes */
    SPREAD,     /* of any size */
    CANCELLING, /* the large ones cancel, wholly or nearly */
    TIES,       /* at or a hair off the middle between two results */
    SUBNORMAL,
    OVERFLOWING, /* on the way, or in the end */
    SPECIAL,     /* infinities, NaNs and zeros */
    MIXED,       /* another of the above for each sum */
    HARDSHIPS
};

/* Makes the terms of one sum. `element` is float or double, and can hold each of them exactly. */
void terms_make(enum hardship hardship, enum element element, double *terms, size_t count,
                uint64_t *seed);

/* Makes the terms of `count` sums across `operand_count` arrays of the element, which follow each
 * other at `arrays`. */
void terms_fill(enum hardship hardship, enum element element, void *arrays, size_t operand_count,
                size_t count, uint64_t *seed);

#endif
