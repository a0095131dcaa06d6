/* The values that trials move and combine. Every operation is exact, so a result has one right
 * value. */
#ifndef CHOIR_TESTS_VALUES_H
#define CHOIR_TESTS_VALUES_H

#include "harness/layout.h"

#include <string.h>

enum values {
    WORDS,   /* MPI_UNSIGNED with MPI_SUM */
    BYTES,   /* MPI_BYTE with MPI_BXOR */
    DOUBLES, /* small whole numbers with MPI_SUM */
    SUMMED,  /* MPI_UNSIGNED with a commutative user operation */
    ORDERED, /* MPI_UNSIGNED with a user operation that is not commutative */
    VALUES_COUNT
};

MPI_Datatype values_datatype(enum values values);

/* Returns the operation for these values. For SUMMED and ORDERED it is a new user operation, which
 * the caller frees. */
MPI_Op values_operation(enum values values, enum layout_kind layout);

static inline ptrdiff_t values_size(enum values values)
{
    return values == BYTES ? 1 : values == DOUBLES ? 8 : 4;
}

/* An ORDERED value is the map x -> ax + b on 16 bits. An odd a keeps a product from reaching 0. */
static inline uint32_t value_at(enum values values, uint64_t stream, ptrdiff_t index)
{
    uint32_t bits = (uint32_t)((stream + (uint64_t)index) * 0x9e3779b97f4a7c15U >> 32);
    return values == DOUBLES ? bits >> 12 : bits | 0x10000U;
}

static inline uint32_t value_combine(enum values values, uint32_t left, uint32_t right)
{
    if (values == ORDERED)
        return (left >> 16) * (right >> 16) << 16 | (((right >> 16) * left + right) & 0xffff);
    return values == BYTES ? left ^ right : left + right;
}

static inline void value_store(enum values values, char *place, uint32_t value)
{
    if (values == BYTES)
        *place = (char)value;
    else if (values == DOUBLES)
        memcpy(place, &(double){value}, sizeof(double));
    else
        memcpy(place, &value, sizeof value);
}

#endif
