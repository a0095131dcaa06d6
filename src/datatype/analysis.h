/* The parts of learning a datatype. */
#ifndef CHOIR_DATATYPE_ANALYSIS_H
#define CHOIR_DATATYPE_ANALYSIS_H

#include "datatype/datatype.h"

/* Fills in sizes, bounds and maps. After a failure too, the maps must be freed. */
int analyse_layout(MPI_Datatype handle, const struct recipe *recipe, struct datatype *type);

/* Finds one element's map by watching the host pack it, which takes memory for all of its bytes. */
int probe_layout(MPI_Datatype handle, struct map_store *store, struct portion *portion);

/* Fills in `operations` and `element` of a predefined type whose size is known. */
void analyse_arithmetic(MPI_Datatype handle, struct datatype *type);

/* Makes a type with the elements of one of the 16-bit floats, for which only choir has kernels. */
void give_float16_arithmetic(struct datatype *type, enum element element);

#endif
