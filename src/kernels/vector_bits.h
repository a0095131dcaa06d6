/* A vector of VECTOR_BYTES bits of no particular type, and how it meets memory. */
#ifndef CHOIR_KERNELS_VECTOR_BITS_H
#define CHOIR_KERNELS_VECTOR_BITS_H

#include "base/compiler.h"

#include <stdint.h>
#include <string.h>

#define VECTOR_OF(type) type __attribute__((vector_size(VECTOR_BYTES)))

typedef VECTOR_OF(uint64_t) vector;

/* Each level supplies these two. */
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
