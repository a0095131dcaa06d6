/* The AVX2 level: defines the primitives of vector.h with AVX2 and F16C, and instantiates the
 * vector kernels. */
#ifdef __x86_64__

#define LEVEL level_avx2
#define VECTOR_BYTES 32
#include "kernels/vector.h"

#include <immintrin.h>

ALWAYS_INLINE struct wide_floats widen_float16(vector bits)
{
    return (struct wide_floats){_mm256_cvtph_ps(_mm256_castsi256_si128((__m256i)bits)),
                                _mm256_cvtph_ps(_mm256_extracti128_si256((__m256i)bits, 1))};
}

ALWAYS_INLINE vector narrow_float16(struct wide_floats wide)
{
    return (vector)_mm256_set_m128i(_mm256_cvtps_ph(wide.high, _MM_FROUND_TO_NEAREST_INT),
                                    _mm256_cvtps_ph(wide.low, _MM_FROUND_TO_NEAREST_INT));
}

ALWAYS_INLINE struct wide_doubles widen_float(floats values)
{
    return (struct wide_doubles){_mm256_cvtps_pd(_mm256_castps256_ps128(values)),
                                 _mm256_cvtps_pd(_mm256_extractf128_ps(values, 1))};
}

ALWAYS_INLINE floats narrow_float(struct wide_doubles wide)
{
    return _mm256_set_m128(_mm256_cvtpd_ps(wide.high), _mm256_cvtpd_ps(wide.low));
}

ALWAYS_INLINE floats one_nan_floats(floats values)
{
    return _mm256_blendv_ps(values, (floats)_mm256_set1_epi32(FLOAT_NAN),
                            _mm256_cmp_ps(values, values, _CMP_UNORD_Q));
}

ALWAYS_INLINE doubles one_nan_doubles(doubles values)
{
    return _mm256_blendv_pd(values, (doubles)_mm256_set1_epi64x(DOUBLE_NAN),
                            _mm256_cmp_pd(values, values, _CMP_UNORD_Q));
}

ALWAYS_INLINE floats swap_float_pairs(floats values)
{
    return _mm256_permute_ps(values, 0xb1);
}

ALWAYS_INLINE doubles swap_double_pairs(doubles values)
{
    return _mm256_permute_pd(values, 0x5);
}

ALWAYS_INLINE uint32s least_of(uint32s a, uint32s b)
{
    return (uint32s)_mm256_min_epu32((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE uint32s most_of(uint32s a, uint32s b)
{
    return (uint32s)_mm256_max_epu32((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE bool any_bit(vector bits)
{
    return !_mm256_testz_si256((__m256i)bits, (__m256i)bits);
}

ALWAYS_INLINE void store_around_caches(void *aligned, vector bits)
{
    _mm256_stream_si256(aligned, (__m256i)bits);
}

ALWAYS_INLINE void fence_stores(void)
{
    _mm_sfence();
}

ALWAYS_INLINE const struct simd_level *narrower_level(size_t bytes)
{
    (void)bytes;
    return &level_scalar;
}

#include "kernels/vector_level.h"

#endif
