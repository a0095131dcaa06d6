/* The datatypes that each side sums. */
#ifndef CHOIR_MEASURE_DATATYPE_H
#define CHOIR_MEASURE_DATATYPE_H

#include "collective/data_kind.h"
#include "common/bench_options.h"
#include "measure/job.h"

/* The side's datatype, or the null one where it has none that it can sum. */
MPI_Datatype datatype_of(const struct host *side, enum value_type type);

enum {
    RECORD_BYTES = 16,     /* packed; every spaced type's size is a multiple */
    LONGEST_OPERAND = 256, /* packed bytes of one element in a reduction */
};

struct sized_type {
    MPI_Datatype type;
    size_t size, extent;
};

/* A committed type of `bytes`, or one that they are a multiple of. The caller frees it. */
struct sized_type derived_type_create(enum spacing spacing, size_t bytes);

/* Adds ints, in arrays of `element`. Each call of it first spends `seconds`, as an interpreter
 * would. There is one at a time. */
MPI_Op user_sum_create(struct sized_type element, bool commutative, double seconds);

#endif
