/* The functions that fill in a datatype's record (datatype.h): where its bytes lie, and which
 * arithmetic applies to it. They are internal to this folder and its tests. */
#ifndef CHOIR_DATATYPE_ANALYSIS_H
#define CHOIR_DATATYPE_ANALYSIS_H

#include "datatype/datatype.h"

/* Fills in the type's size, bounds and typemaps from its contents (flatten.c). Returns an MPI error
 * code. The caller must free `type->maps` even after a failure. */
int analyse_layout(MPI_Datatype handle, const struct type_contents *contents,
                   struct datatype *type);

/* Finds the typemap of one element by watching the host pack it (probe.c). This needs memory in
 * proportion to the element's size and true extent. Returns an MPI error code. */
int probe_layout(MPI_Datatype handle, struct map_store *store, struct map_range *range);

/* Fills in `operations` and `element` of a predefined type whose size is known. */
void analyse_arithmetic(MPI_Datatype handle, struct datatype *type);

/* Marks a type as holding 16-bit floats, so that choir's kernels reduce it. `element` is
 * ELEMENT_FLOAT16 or ELEMENT_BFLOAT16. */
void give_float16_arithmetic(struct datatype *type, enum element element);

#endif
