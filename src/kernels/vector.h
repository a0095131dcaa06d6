/* The ground that the vector kernels stand on: types of VECTOR_BYTES, the few primitives that an
 * instruction set must supply, and the one loop. The file of an instruction set defines
 * VECTOR_BYTES, includes this, defines the primitives and includes vector_level.h. */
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

/* The primitives. Narrowing rounds to nearest even. */
ALWAYS_INLINE struct wide_floats widen_float16(vector bits);
ALWAYS_INLINE vector narrow_float16(struct wide_floats wide);
ALWAYS_INLINE struct wide_doubles widen_float(floats values);
ALWAYS_INLINE floats narrow_float(struct wide_doubles wide);
ALWAYS_INLINE floats one_nan_floats(floats values); /* any NaN becomes FLOAT_NAN */
ALWAYS_INLINE doubles one_nan_doubles(doubles values);
ALWAYS_INLINE floats swap_float_pairs(floats values);
ALWAYS_INLINE doubles swap_double_pairs(doubles values);
ALWAYS_INLINE uint32s least_of(uint32s a, uint32s b);
ALWAYS_INLINE uint32s most_of(uint32s a, uint32s b);
ALWAYS_INLINE bool any_bit(vector bits);
/* Who takes an array that is shorter than a vector. */
ALWAYS_INLINE const struct level *narrower_level(size_t bytes);

/* `yes` in the lanes where a comparison holds, `no` in the others. */
#define CHOOSE(holds, yes, no)                  \
    ((__typeof__(no))((__typeof__(holds))(no) ^ \
                      (((__typeof__(holds))(no) ^ (__typeof__(holds))(yes)) & (holds))))

/* The vector of results at byte offset `at`. */
typedef vector vector_step(const void *const *inputs, size_t ways, size_t at);

/* Fills `bytes`, at least a vector's worth, with elements of `size` bytes. Stores in the middle are
 * aligned; a vector at each end overlaps them, so there is no scalar tail. Those two are computed
 * first and stored last, because `out` may be an input. */
ALWAYS_INLINE void sweep(vector_step *step, void *out, const void *const *inputs, size_t ways,
                         size_t bytes, size_t size)
{
    size_t end = bytes - VECTOR_BYTES;
    vector first = step(inputs, ways, 0);
    if (end > 0) {
        vector last = step(inputs, ways, end);
        size_t start = VECTOR_BYTES - (uintptr_t)out % VECTOR_BYTES / size * size;
        for (size_t at = start; at < end; at += VECTOR_BYTES)
            store(out, at, step(inputs, ways, at));
        store(out, end, last);
    }
    store(out, 0, first);
}

#endif
