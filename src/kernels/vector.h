/* The basis of the vector kernels: vector types of VECTOR_BYTES, the few primitives that an
 * instruction set must supply, and the loop that the arithmetic kernels share. The source file of
 * an instruction set defines LEVEL and VECTOR_BYTES, includes this header, defines the primitives,
 * and then includes vector_level.h. */
#ifndef CHOIR_KERNELS_VECTOR_H
#define CHOIR_KERNELS_VECTOR_H

#include "kernels/formats.h"
#include "kernels/levels.h"
#include "kernels/vector_bits.h"

typedef VECTOR_OF(int8_t) int8s;
typedef VECTOR_OF(int16_t) int16s;
typedef VECTOR_OF(int32_t) int32s;
typedef VECTOR_OF(int64_t) int64s;
typedef VECTOR_OF(uint8_t) uint8s;
typedef VECTOR_OF(uint16_t) uint16s;
typedef VECTOR_OF(uint32_t) uint32s;
typedef VECTOR_OF(uint64_t) uint64s;
typedef VECTOR_OF(float) floats;
typedef VECTOR_OF(double) doubles;

/* One vector's elements at twice their width, in any order that narrowing undoes. */
struct wide_floats {
    floats low, high;
};
struct wide_doubles {
    doubles low, high;
};

/* The primitives that each instruction set defines, besides the two of vector_bits.h.
 *
 * These four convert between a format and the one of twice its width. Narrowing rounds to nearest
 * even. */
ALWAYS_INLINE struct wide_floats widen_float16(vector bits);
ALWAYS_INLINE vector narrow_float16(struct wide_floats wide);
ALWAYS_INLINE struct wide_doubles widen_float(floats values);
ALWAYS_INLINE floats narrow_float(struct wide_doubles wide);

/* These replace every NaN by FLOAT_NAN or DOUBLE_NAN. */
ALWAYS_INLINE floats one_nan_floats(floats values);
ALWAYS_INLINE doubles one_nan_doubles(doubles values);

/* These swap each even lane with the next, and so the real and imaginary parts of complex
 * numbers. */
ALWAYS_INLINE floats swap_float_pairs(floats values);
ALWAYS_INLINE doubles swap_double_pairs(doubles values);

/* These return the unsigned minimum and maximum in each lane. */
ALWAYS_INLINE uint32s least_of(uint32s a, uint32s b);
ALWAYS_INLINE uint32s most_of(uint32s a, uint32s b);

/* Returns whether any bit is set. */
ALWAYS_INLINE bool any_bit(vector bits);
/* Returns the level that takes an array of `bytes`, which is shorter than a vector. */
ALWAYS_INLINE const struct simd_level *narrower_level(size_t bytes);

/* `yes` in the lanes where a comparison holds, `no` in the others. */
#define CHOOSE(holds, yes, no)                  \
    ((__typeof__(no))((__typeof__(holds))(no) ^ \
                      (((__typeof__(holds))(no) ^ (__typeof__(holds))(yes)) & (holds))))

/* A function that computes the vector of results at byte offset `at` of the inputs. */
typedef vector vector_step(const void *const *inputs, size_t operand_count, size_t at);

/* Fills `bytes` of `out`, at least one vector, with the results of `step`. An element has `size`
 * bytes. The stores in the middle are aligned as far as whole elements allow. One vector at each
 * end overlaps them, so there is no scalar tail. Those two vectors are computed first and stored
 * last, because `out` may be an input. */
ALWAYS_INLINE void sweep(vector_step *step, void *out, const void *const *inputs,
                         size_t operand_count, size_t bytes, size_t size)
{
    size_t end = bytes - VECTOR_BYTES;
    vector first = step(inputs, operand_count, 0);
    if (end > 0) {
        vector last = step(inputs, operand_count, end);
        size_t start = VECTOR_BYTES - (uintptr_t)out % VECTOR_BYTES / size * size;
        for (size_t at = start; at < end; at += VECTOR_BYTES)
            store(out, at, step(inputs, operand_count, at));
        store(out, end, last);
    }
    store(out, 0, first);
}

#endif
