/* Instantiates all vector kernels with the primitives of the file that includes this, and defines
 * their table under the name LEVEL. */
#ifndef CHOIR_KERNELS_VECTOR_LEVEL_H
#define CHOIR_KERNELS_VECTOR_LEVEL_H

#include "kernels/vector_combine.h"
#include "kernels/vector_copy.h"
#include "kernels/vector_exact.h"

const struct simd_level LEVEL = {
    .combine = {COMMON_ROWS},
    .wide_sum_float16 = wide_sum_float16,
    .wide_sum_bfloat16 = wide_sum_bfloat16,
    .exact_sum_float = exact_sum_float,
    .exact_sum_double = exact_sum_double,
    COPY_KERNELS,
};

#endif
