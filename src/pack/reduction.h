/* An operation bound to a type. Sizes here are in packed bytes. */
#ifndef CHOIR_PACK_REDUCTION_H
#define CHOIR_PACK_REDUCTION_H

#include "kernels/kernels.h"
#include "pack/cursor.h"

/* A program's own operation, which works on arrays in the program's own layout. Buffers that have
 * that layout are given to it where they lie. */
struct user_function {
    /* right = left op right, on `count` elements. */
    void (*call)(struct user_function *function, const void *left, void *right, size_t count);
    const struct typemap *map; /* an array's; NULL if that is just its packed bytes */
    ptrdiff_t offset, extent;  /* where that map lies in an array, and between elements */
    size_t most;               /* elements that each of these has room for: */
    char *arrays[2];
};

struct reduction {
    size_t element;
    combine_kernel *kernel;     /* either this ... */
    struct user_function *user; /* ... or this */
    fold_kernel *once;          /* set where a sum must be rounded only once; its data is flat */
    bool is_slow;               /* beside a copy */
};

/* inputs[0..ways), of which one is not there but at a cursor. */
struct operands {
    const void **inputs;
    size_t ways, own_way;
    struct cursor own;
};

static inline size_t reduction_count(const struct reduction *reduction, size_t bytes)
{
    /* A division would show in a short call. */
    size_t element = reduction->element;
    return element & (element - 1) ? bytes / element : bytes >> __builtin_ctzl(element);
}

/* out = left op right. `out` may be equal to either. */
void reduction_combine(const struct reduction *reduction, struct cursor out, struct cursor left,
                       struct cursor right, size_t bytes);

void reduction_fold_any(const struct reduction *reduction, struct cursor out,
                        const struct operands *operands, size_t bytes);

/* out = ((first op second) op third) ..., or their sum rounded once. `out` may be equal to any one
 * of them. It may write to inputs[own_way]. */
ALWAYS_INLINE void reduction_fold(const struct reduction *reduction, struct cursor out,
                                  struct operands operands, size_t bytes)
{
    if (operands.ways == 2 && reduction->kernel && !reduction->once && !out.map &&
        !operands.own.map) {
        operands.inputs[operands.own_way] = operands.own.base;
        reduction->kernel(out.base, operands.inputs[0], operands.inputs[1],
                          reduction_count(reduction, bytes));
    } else {
        reduction_fold_any(reduction, out, &operands, bytes);
    }
}

#endif
