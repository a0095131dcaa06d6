/* The NEON level: defines the primitives of vector.h with NEON, and instantiates the vector
 * kernels. */
#ifdef __aarch64__

#define LEVEL level_neon
#define VECTOR_BYTES 16
#include "kernels/vector.h"

#include <arm_neon.h>

ALWAYS_INLINE struct wide_floats widen_float16(vector bits)
{
    return (struct wide_floats){(floats)vcvt_f32_f16(vget_low_f16((float16x8_t)bits)),
                                (floats)vcvt_high_f32_f16((float16x8_t)bits)};
}

ALWAYS_INLINE vector narrow_float16(struct wide_floats wide)
{
    return (vector)vcvt_high_f16_f32(vcvt_f16_f32((float32x4_t)wide.low), (float32x4_t)wide.high);
}

ALWAYS_INLINE struct wide_doubles widen_float(floats values)
{
    return (struct wide_doubles){(doubles)vcvt_f64_f32(vget_low_f32((float32x4_t)values)),
                                 (doubles)vcvt_high_f64_f32((float32x4_t)values)};
}

ALWAYS_INLINE floats narrow_float(struct wide_doubles wide)
{
    return (floats)vcvt_high_f32_f64(vcvt_f32_f64((float64x2_t)wide.low), (float64x2_t)wide.high);
}

ALWAYS_INLINE floats one_nan_floats(floats values)
{
    return CHOOSE(values != values, (int32s){0} + FLOAT_NAN, values);
}

ALWAYS_INLINE doubles one_nan_doubles(doubles values)
{
    return CHOOSE(values != values, (int64s){0} + DOUBLE_NAN, values);
}

ALWAYS_INLINE floats swap_float_pairs(floats values)
{
    return (floats)vrev64q_f32((float32x4_t)values);
}

ALWAYS_INLINE doubles swap_double_pairs(doubles values)
{
    return (doubles){values[1], values[0]};
}

ALWAYS_INLINE uint32s least_of(uint32s a, uint32s b)
{
    return (uint32s)vminq_u32((uint32x4_t)a, (uint32x4_t)b);
}

ALWAYS_INLINE uint32s most_of(uint32s a, uint32s b)
{
    return (uint32s)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b);
}

ALWAYS_INLINE bool any_bit(vector bits)
{
    return vmaxvq_u32((uint32x4_t)bits) != 0;
}

ALWAYS_INLINE void store_around_caches(void *aligned, vector bits)
{
    __asm__("stnp %d1, %d2, %0"
            : "=Q"(*(vector *)aligned)
            : "w"(vget_low_u64((uint64x2_t)bits)), "w"(vget_high_u64((uint64x2_t)bits)));
}

ALWAYS_INLINE void fence_stores(void)
{
    __asm__ volatile("dmb ishst" : : : "memory");
}

ALWAYS_INLINE const struct simd_level *narrower_level(size_t bytes)
{
    (void)bytes;
    return &level_scalar;
}

#include "kernels/vector_level.h"

#endif
