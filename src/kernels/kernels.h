/* The predefined reduction operations, as kernels that work on arrays. Every kernel gives the same
 * bits at every SIMD level, takes any alignment, and touches no byte outside its arrays.
 *
 * Swapping the operands of an operation changes no bit of its result. Integers wrap. A result that
 * is a NaN is the positive quiet one with no payload. Min and max give a NaN if either side is one,
 * and put -0 below +0. docs/numerics.md has the rest. */
#ifndef CHOIR_KERNELS_KERNELS_H
#define CHOIR_KERNELS_KERNELS_H

#include <stdbool.h>
#include <stddef.h>

/* The types of array elements. The pairs for MINLOC and MAXLOC are packed, value then index with no
 * padding, as in an MPI type signature. */
enum element {
    ELEMENT_INT8,
    ELEMENT_INT16,
    ELEMENT_INT32,
    ELEMENT_INT64,
    ELEMENT_INT128,
    ELEMENT_UINT8,
    ELEMENT_UINT16,
    ELEMENT_UINT32,
    ELEMENT_UINT64,
    ELEMENT_FLOAT16,
    ELEMENT_BFLOAT16,
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE,
    ELEMENT_LONG_DOUBLE,
    ELEMENT_FLOAT128,
    ELEMENT_COMPLEX_FLOAT,
    ELEMENT_COMPLEX_DOUBLE,
    ELEMENT_COMPLEX_LONG_DOUBLE,
    ELEMENT_COMPLEX_FLOAT128,
    ELEMENT_SHORT_INT,
    ELEMENT_INT_INT,
    ELEMENT_LONG_INT,
    ELEMENT_FLOAT_INT,
    ELEMENT_DOUBLE_INT,
    ELEMENT_LONG_DOUBLE_INT,
    ELEMENT_FLOAT_FLOAT,
    ELEMENT_DOUBLE_DOUBLE,
    ELEMENTS
};

/* Returns whether combining such elements takes much longer than copying them, because no SIMD
 * level has vector kernels for them. */
static inline bool element_is_slow(enum element element)
{
    return element == ELEMENT_INT128 || element == ELEMENT_LONG_DOUBLE ||
           element == ELEMENT_FLOAT128 || element >= ELEMENT_COMPLEX_LONG_DOUBLE;
}

enum operation {
    OPERATION_SUM,
    OPERATION_PROD,
    OPERATION_MIN,
    OPERATION_MAX,
    OPERATION_LAND,
    OPERATION_LOR,
    OPERATION_LXOR,
    OPERATION_BAND,
    OPERATION_BOR,
    OPERATION_BXOR,
    OPERATION_MINLOC,
    OPERATION_MAXLOC,
    OPERATIONS
};

enum simd {
    SIMD_SCALAR,
    SIMD_NEON,
    SIMD_AVX2,
    SIMD_AVX512,
    SIMD_BEST /* not a level: as a cap, it allows all of them */
};

/* out[i] = left[i] op right[i]. `out` may be exactly `left` or `right`. */
typedef void combine_kernel(void *out, const void *left, const void *right, size_t count);

/* out[i] = the sum of element i of all `operand_count` inputs. The sum is kept in a wider form, and
 * converted to the element's type only at the end. `out` may be exactly any one input. */
typedef void fold_kernel(void *out, const void *const *inputs, size_t operand_count, size_t count);

/* Picks the best kernels that this CPU runs, up to the level `cap`, and returns their level. Call
 * it once, before any other function here. */
enum simd kernels_select(enum simd cap);

/* Returns the kernel for an operation, or NULL where the operation has no meaning for the
 * element. */
combine_kernel *kernel_combine(enum operation operation, enum element element);

/* Returns the kernel that sums 16-bit floats by accumulating in a 32-bit float, or NULL for other
 * elements. Those additions round too, so the result may depend on the order of the inputs. */
fold_kernel *kernel_wide_sum(enum element element);

/* Returns the kernel for the exact sum of float, double or their complex forms, or NULL for other
 * elements. It rounds to nearest even whatever the caller's floating-point environment. */
fold_kernel *kernel_exact_sum(enum element element);

#endif
