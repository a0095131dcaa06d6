/* Implements layout.h. layout_of() says where the values lie, and construct() makes the datatype
 * that must agree with it. */
#include "harness/layout.h"

#include <stdlib.h>

struct layout layout_of(enum layout_kind kind, ptrdiff_t elements)
{
    switch (kind) {
#define X(name, values, extent, ...) \
    case LAYOUT_##name:              \
        return (struct layout){kind, values, extent, {__VA_ARGS__}};
        FIXED_LAYOUTS(X)
#undef X
    case LAYOUT_BACKWARDS:
        return (struct layout){kind, 1, -1, {0}};
    case LAYOUT_COLUMNS:
        return (struct layout){kind, 4, 1, {0, elements + 1, 2 * elements + 2, 3 * elements + 3}};
    case LAYOUT_BOTTOM:
        return (struct layout){kind, 4, 4, {0, 1, 2, 3}};
    default:
        return (struct layout){kind, 0, 0, {0}};
    }
}

ptrdiff_t layout_reach(const struct layout *layout, ptrdiff_t elements)
{
    ptrdiff_t farthest = 0;
    for (ptrdiff_t i = 0; i < layout->values; i++)
        if (labs(layout->places[i]) > farthest)
            farthest = labs(layout->places[i]);
    return elements * labs(layout->extent) + farthest + 1;
}

static MPI_Datatype resize(MPI_Datatype inner, MPI_Aint lower_bound, MPI_Aint extent)
{
    MPI_Datatype type;
    MPI_Type_create_resized(inner, lower_bound, extent, &type);
    MPI_Type_free(&inner);
    return type;
}

static MPI_Datatype construct(const struct layout *layout, MPI_Datatype value, MPI_Aint size,
                              MPI_Aint address)
{
    MPI_Datatype type;
    switch (layout->kind) {
    case LAYOUT_CONTIGUOUS:
    case LAYOUT_EMPTY:
        MPI_Type_contiguous((int)layout->values, value, &type);
        return type;
    case LAYOUT_DENSE_VECTOR:
        MPI_Type_vector(2, 2, 2, value, &type);
        return type;
    case LAYOUT_SCATTERED:
        MPI_Type_vector(4, 1, 2, value, &type);
        return type;
    case LAYOUT_PERMUTED:
        MPI_Type_create_indexed_block(4, 1, (int[]){2, 0, 3, 1}, value, &type);
        return type;
    case LAYOUT_BELOW:
        MPI_Type_create_hindexed(2, (int[]){1, 3}, (MPI_Aint[]){-4 * size, -3 * size}, value,
                                 &type);
        return type;
    case LAYOUT_ABOVE:
        MPI_Type_indexed(1, (int[]){2}, (int[]){3}, value, &type);
        return type;
    case LAYOUT_STRADDLING:
        MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){-2 * size, size},
                               (MPI_Datatype[]){value, value}, &type);
        return resize(type, -3 * size, 6 * size);
    case LAYOUT_SUBARRAY:
        MPI_Type_create_subarray(2, (int[]){3, 3}, (int[]){2, 2}, (int[]){1, 0}, MPI_ORDER_C, value,
                                 &type);
        return type;
    case LAYOUT_COLUMNS:
        MPI_Type_create_hvector(4, 1, layout->places[1] * size, value, &type);
        return resize(type, 0, size);
    case LAYOUT_BOTTOM:
        MPI_Type_create_struct(1, (int[]){4}, &address, &value, &type);
        return type;
    default:
        MPI_Type_dup(value, &type);
        return resize(type, 0, layout->extent * size);
    }
}

MPI_Datatype layout_datatype(const struct layout *layout, MPI_Datatype value, const void *buffer)
{
    if (layout->kind == LAYOUT_PLAIN)
        return value;
    int size;
    MPI_Aint address;
    MPI_Type_size(value, &size);
    MPI_Get_address(buffer, &address);
    MPI_Datatype type = construct(layout, value, size, address);
    MPI_Type_commit(&type);
    return type;
}
