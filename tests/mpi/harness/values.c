/* Implements values.h: the datatype and the operation for each kind of value. */
#include "harness/values.h"

MPI_Datatype values_datatype(enum values values)
{
    return values == BYTES ? MPI_BYTE : values == DOUBLES ? MPI_DOUBLE : MPI_UNSIGNED;
}

static void apply(enum values values, enum layout_kind kind, const uint32_t *left, uint32_t *right,
                  int count)
{
    struct layout layout = layout_of(kind, count);
    for (ptrdiff_t i = 0; i < count * layout.values; i++) {
        ptrdiff_t place = layout_place(&layout, i);
        right[place] = value_combine(values, left[place], right[place]);
    }
}

/* Each layout has its own function, which cannot ask the datatype for its layout: the test may have
 * freed that handle by the time the function runs. */
#define FUNCTION(values, name)                                                           \
    static void values##_##name(void *left, void *right, int *count, MPI_Datatype *type) \
    {                                                                                    \
        (void)type;                                                                      \
        apply(values, LAYOUT_##name, left, right, *count);                               \
    }
#define X(name, ...) FUNCTION(SUMMED, name) FUNCTION(ORDERED, name)
FIXED_LAYOUTS(X)
#undef X

MPI_Op values_operation(enum values values, enum layout_kind layout)
{
#define X(name, ...) {SUMMED_##name, ORDERED_##name},
    static MPI_User_function *const functions[][2] = {FIXED_LAYOUTS(X)};
#undef X
    if (values < SUMMED)
        return values == BYTES ? MPI_BXOR : MPI_SUM;
    MPI_Op operation;
    MPI_Op_create(functions[layout][values == ORDERED], values == SUMMED, &operation);
    return operation;
}
