/* Applies a reduction operation, predefined or the program's own, to data at cursors, whatever its
 * layout in memory. All sizes here count packed bytes. */
#ifndef CHOIR_PACK_REDUCTION_H
#define CHOIR_PACK_REDUCTION_H

#include "kernels/kernels.h"
#include "pack/cursor.h"

/* An operation that the program defined. It works on arrays in the layout of the program's
 * datatype. Buffers that have that layout are passed to it where they lie, and others are copied
 * into scratch arrays. */
struct user_function {
    /* right = left op right, on `count` elements. */
    void (*call)(struct user_function *function, const void *left, void *right, size_t count);
    const struct typemap *map; /* the layout of an array, or NULL if it is contiguous */
    /* `offset` is the distance in bytes from an array's address to the origin of `map`, and
     * `extent` the distance from one element to the next. */
    ptrdiff_t offset, extent;
    size_t capacity; /* how many elements each scratch array has room for */
    char *arrays[2]; /* the scratch arrays */
};

/* An operation bound to a datatype. Either `kernel` or `user` is set. */
struct reduction {
    size_t element;             /* the packed bytes of one element */
    combine_kernel *kernel;     /* for a predefined operation */
    struct user_function *user; /* for the program's own */
    /* Set for a sum that must be rounded only once: one of 16-bit floats, or an exact sum. A fold
     * then uses it instead of `kernel`, and all its cursors must be flat. */
    fold_kernel *single_rounding_sum;
    bool is_slow; /* combining takes much longer than copying the same bytes */
};

/* The `count` operands of a fold, in order. Operand i is contiguous at inputs[i], except that
 * operand `own_index` is at the cursor `own`. */
struct operands {
    const void **inputs;
    size_t count, own_index;
    struct cursor own;
};

/* Returns the number of elements in `bytes`. */
static inline size_t reduction_count(const struct reduction *reduction, size_t bytes)
{
    /* Shift where that is possible, since a division takes a noticeable part of a short call. */
    size_t element = reduction->element;
    return element & (element - 1) ? bytes / element : bytes >> __builtin_ctzl(element);
}

/* Computes out = left op right. `out` may be equal to either operand. */
void reduction_combine(const struct reduction *reduction, struct cursor out, struct cursor left,
                       struct cursor right, size_t bytes);

/* The general case of reduction_fold(), which is not inlined. */
void reduction_fold_any(const struct reduction *reduction, struct cursor out,
                        const struct operands *operands, size_t bytes);

/* Computes out = ((first op second) op third) ..., or the sum of all operands rounded once if the
 * reduction asks for that. `out` may be equal to any one operand. The pointer inputs[own_index] may
 * be overwritten. */
ALWAYS_INLINE void reduction_fold(const struct reduction *reduction, struct cursor out,
                                  struct operands operands, size_t bytes)
{
    if (operands.count == 2 && reduction->kernel && !reduction->single_rounding_sum && !out.map &&
        !operands.own.map) {
        operands.inputs[operands.own_index] = operands.own.base;
        reduction->kernel(out.base, operands.inputs[0], operands.inputs[1],
                          reduction_count(reduction, bytes));
    } else {
        reduction_fold_any(reduction, out, &operands, bytes);
    }
}

#endif
