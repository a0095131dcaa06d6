/* Datatypes with gaps, in each kind of layout, and a program's own operation on them. */
#ifndef CHOIR_MEASURE_SPACED_H
#define CHOIR_MEASURE_SPACED_H

#include "collective/data_kind.h"
#include "measure/job.h"

enum {
    RECORD_BYTES = 16,     /* packed; every spaced type's size is a multiple */
    LONGEST_OPERAND = 256, /* packed bytes of one element in a reduction */
};

struct spaced {
    MPI_Datatype type;
    size_t size, extent;
};

/* A committed type of `bytes`, or one that they are a multiple of. The caller frees it. */
struct spaced spaced_type(enum spacing spacing, size_t bytes);

/* Adds ints, in arrays of `element`. Each call of it first spends `seconds`, as an interpreter
 * would. There is one at a time. */
MPI_Op spaced_sum(struct spaced element, bool commutative, double seconds);

#endif
