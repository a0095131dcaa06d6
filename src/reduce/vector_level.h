/* Defines the struct level named LEVEL from the templates and the including file's primitives. */
#ifndef CHOIR_REDUCE_VECTOR_LEVEL_H
#define CHOIR_REDUCE_VECTOR_LEVEL_H

#include "base/arithmetic.h"
#include "reduce/vector_combine.h"
#include "reduce/vector_exact.h"

/* Only whole cache lines go around the caches: a part of one would cost a read as well. */
static void stream(void *to, const void *from, size_t bytes, const void *ahead)
{
    const size_t line = 64;
    size_t start = smaller(-(uintptr_t)to % line, bytes);
    size_t end = start + (bytes - start) / line * line;
    memcpy(to, from, start);
    for (size_t at = start; at < end; at += line) {
        if (ahead)
            __builtin_prefetch((const char *)ahead + at, 0, 2);
        for (size_t part = 0; part < line; part += VECTOR_BYTES)
            store_around_caches((char *)to + at + part, load(from, at + part));
    }
    memcpy((char *)to + end, (const char *)from + end, bytes - end);
    fence_stores();
}

const struct level LEVEL = {
    .combine = {COMMON_ROWS},
    .wide_sum_float16 = wide_sum_float16,
    .wide_sum_bfloat16 = wide_sum_bfloat16,
    .exact_sum_float = exact_sum_float,
    .exact_sum_double = exact_sum_double,
    .stream = stream,
};

#endif
