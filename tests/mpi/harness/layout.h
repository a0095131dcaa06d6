/* Layouts of values in memory. Each has an MPI datatype and, written independently of that, a
 * formula for the place of each value, against which a test checks what MPI did. */
#ifndef CHOIR_TESTS_LAYOUT_H
#define CHOIR_TESTS_LAYOUT_H

#include "harness/harness.h"

/* The most values in one element of a datatype. */
#define GRAIN 4

/* Each row has a name, the number of values in an element, the extent, and the places of the
 * values. The extent and the places are counted in values. */
#define FIXED_LAYOUTS(X)              \
    X(PLAIN, 1, 1, 0)                 \
    X(CONTIGUOUS, 4, 4, 0, 1, 2, 3)   \
    X(DENSE_VECTOR, 4, 4, 0, 1, 2, 3) \
    X(SCATTERED, 4, 7, 0, 2, 4, 6)    \
    X(PERMUTED, 4, 4, 2, 0, 3, 1)     \
    X(RESIZED, 1, 3, 0)               \
    X(BELOW, 4, 4, -4, -3, -2, -1)    \
    X(ABOVE, 2, 2, 3, 4)              \
    X(STRADDLING, 2, 6, -2, 1)        \
    X(SUBARRAY, 4, 9, 3, 4, 6, 7)

enum layout_kind {
#define X(name, ...) LAYOUT_##name,
    FIXED_LAYOUTS(X)
#undef X
    /* The rest are for calls that only move data. */
    LAYOUT_BACKWARDS, /* a negative extent */
    LAYOUT_COLUMNS,   /* elements that interleave, as the columns of a matrix do */
    LAYOUT_BOTTOM,    /* absolute addresses, for MPI_BOTTOM */
    LAYOUT_EMPTY,     /* no values, whatever the count */
    FIXED_LAYOUT_COUNT = LAYOUT_BACKWARDS,
    FILLED_LAYOUT_COUNT = LAYOUT_EMPTY
};

struct layout {
    enum layout_kind kind;
    ptrdiff_t values, extent, places[GRAIN];
};

/* Returns the layout for a buffer of that many elements. Only LAYOUT_COLUMNS depends on the
 * number. */
struct layout layout_of(enum layout_kind kind, ptrdiff_t elements);

/* Returns where the value with this index lies, counted in values from the buffer's address. */
static inline ptrdiff_t layout_place(const struct layout *layout, ptrdiff_t index)
{
    if (layout->values == 1)
        return index * layout->extent + layout->places[0];
    ptrdiff_t element = layout->values == GRAIN ? index / GRAIN : index / 2;
    return element * layout->extent + layout->places[index - element * layout->values];
}

/* Returns a distance, in values, that is greater than that of any value of so many elements from
 * the buffer's address. */
ptrdiff_t layout_reach(const struct layout *layout, ptrdiff_t elements);

/* Returns a committed datatype for the layout, which the caller frees. For LAYOUT_PLAIN it returns
 * `value` itself. */
MPI_Datatype layout_datatype(const struct layout *layout, MPI_Datatype value, const void *buffer);

#endif
