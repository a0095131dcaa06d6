/* How a datatype was made, in one form for both widths of count. */
#ifndef CHOIR_DATATYPE_RECIPE_H
#define CHOIR_DATATYPE_RECIPE_H

#include "host/host.h"

struct recipe {
    int combiner;
    size_t integer_count, address_count, large_count, part_count;
    int *integers;
    MPI_Aint *addresses;
    MPI_Count *larges;
    MPI_Datatype *parts;
};

static inline bool combiner_is_predefined(int combiner)
{
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

void recipes_open(void);

/* Sets the combiner and the counts. These functions return an MPI error code. */
int recipe_read_envelope(MPI_Datatype handle, struct recipe *recipe);

/* The rest, for a derived type. Unless that fails, recipe_free() must follow. */
int recipe_read_contents(MPI_Datatype handle, struct recipe *recipe);
void recipe_free(struct recipe *recipe);

/* The constructor's numbers, in the order of its arguments and with arrays spelt out. */
ptrdiff_t recipe_number(const struct recipe *recipe, size_t index);

#endif
