/* Defines the struct level named LEVEL from the templates and the including file's primitives. */
#ifndef CHOIR_REDUCE_VECTOR_LEVEL_H
#define CHOIR_REDUCE_VECTOR_LEVEL_H

#include "reduce/vector_combine.h"
#include "reduce/vector_copy.h"
#include "reduce/vector_exact.h"

const struct level LEVEL = {
    .combine = {COMMON_ROWS},
    .wide_sum_float16 = wide_sum_float16,
    .wide_sum_bfloat16 = wide_sum_bfloat16,
    .exact_sum_float = exact_sum_float,
    .exact_sum_double = exact_sum_double,
    COPY_KERNELS,
};

#endif
