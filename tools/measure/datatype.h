/* The datatypes and operations of measured calls: each side's predefined types, a derived type with
 * gaps for each --layout, and a user-defined sum that works on those. */
#ifndef CHOIR_MEASURE_DATATYPE_H
#define CHOIR_MEASURE_DATATYPE_H

#include "collective/data_kind.h"
#include "common/bench_options.h"
#include "measure/job.h"

/* Returns this side's predefined datatype for `type`, or the null datatype if the side has none
 * that it can sum. */
MPI_Datatype datatype_of(const struct host *side, enum value_type type);

enum {
    /* The packed size of the `struct` layout's record. The size of every derived type is a multiple
     * of it. */
    RECORD_BYTES = 16,
    /* The most packed bytes that one element of a reduction may have. */
    LONGEST_OPERAND = 256,
};

/* A datatype with its packed size and its extent, in bytes. */
struct sized_type {
    MPI_Datatype type;
    size_t size, extent;
};

/* Creates and commits a datatype with this layout, whose packed size is `bytes`. The `struct`
 * layout instead gives one record of RECORD_BYTES. The caller frees the type. */
struct sized_type derived_type_create(enum spacing spacing, size_t bytes);

/* Creates a user-defined operation that adds arrays of `element`, treating their data as ints. Each
 * call of its function first spins for `seconds`, to imitate an interpreter. The function's state
 * is static, so only one such operation can be in use at a time. */
MPI_Op user_sum_create(struct sized_type element, bool commutative, double seconds);

#endif
