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
    MPI_Count room[32]; /* for those four lists, if they fit */
};

static inline bool combiner_is_predefined(int combiner)
{
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

void recipes_open(void);

/* Returns an MPI error code. Unless it fails, recipe_free() must follow. */
int recipe_read(MPI_Datatype handle, struct recipe *recipe);
void recipe_free(struct recipe *recipe);

bool recipe_is_predefined(MPI_Datatype handle);

/* Zeroed, it is empty. */
struct recipe_text {
    char *bytes;
    size_t length, room;
};

/* Replaces the text by bytes that are equal only for types that were made alike, from predefined
 * ones up. False after a failure. */
bool recipe_spell(const struct recipe *recipe, struct recipe_text *text);

/* The constructor's numbers, in the order of its arguments and with arrays spelt out. */
ptrdiff_t recipe_number(const struct recipe *recipe, size_t index);

#endif
