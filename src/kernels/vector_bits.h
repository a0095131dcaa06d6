/* An untyped vector of VECTOR_BYTES bytes, and its loads and stores at any alignment. This is all
 * that the copy kernels need, so the scalar level can use them without vector.h. */
#ifndef CHOIR_KERNELS_VECTOR_BITS_H
#define CHOIR_KERNELS_VECTOR_BITS_H

#include "base/compiler.h"

#include <stdint.h>
#include <string.h>

#define VECTOR_OF(type) type __attribute__((vector_size(VECTOR_BYTES)))

typedef VECTOR_OF(uint64_t) vector;

/* Each level defines these two: a non-temporal store to an aligned address, and the fence that
 * orders such stores before later ones. */
ALWAYS_INLINE void store_around_caches(void *aligned, vector bits);
ALWAYS_INLINE void fence_stores(void);

ALWAYS_INLINE vector load(const void *array, size_t at)
{
    vector bits;
    memcpy(&bits, (const char *)array + at, sizeof bits);
    return bits;
}

ALWAYS_INLINE void store(void *array, size_t at, vector bits)
{
    memcpy((char *)array + at, &bits, sizeof bits);
}

#endif
