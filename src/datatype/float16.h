/* choir's datatypes for float16 and bfloat16, and user-defined operations with which the host can
 * reduce 16-bit floats when a call is passed to it. Both are created at first use, by any
 * thread. */
#ifndef CHOIR_DATATYPE_FLOAT16_H
#define CHOIR_DATATYPE_FLOAT16_H

#include "datatype/datatype.h"

/* Returns the datatype for ELEMENT_FLOAT16 or ELEMENT_BFLOAT16, or MPI_DATATYPE_NULL if it cannot
 * be created. */
MPI_Datatype float16_datatype(enum element element);

/* Whether the type holds 16-bit floats, be it one of choir's two or one of the host's. */
static inline bool float16_is(const struct datatype *type)
{
    return type->operations &&
           (type->element == ELEMENT_FLOAT16 || type->element == ELEMENT_BFLOAT16);
}

/* If `type` holds 16-bit floats and `*op` is MPI_SUM, MPI_PROD, MPI_MIN or MPI_MAX, replaces `*op`
 * by choir's equivalent and returns true. */
bool float16_substitute(const struct datatype *type, MPI_Op *op);

/* Frees the datatypes and operations, which MPICH would otherwise report as leaked. */
void float16_close(void);

#endif
