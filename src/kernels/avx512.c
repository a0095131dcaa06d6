/* The AVX-512 level: defines the primitives of vector.h with AVX-512 F, BW, DQ and VL, and
 * instantiates the vector kernels. */
#ifdef __x86_64__

#define LEVEL level_avx512
#define VECTOR_BYTES 64
#include "kernels/vector.h"

#include <immintrin.h>

ALWAYS_INLINE struct wide_floats widen_float16(vector bits)
{
    return (struct wide_floats){_mm512_cvtph_ps(_mm512_castsi512_si256((__m512i)bits)),
                                _mm512_cvtph_ps(_mm512_extracti64x4_epi64((__m512i)bits, 1))};
}

ALWAYS_INLINE vector narrow_float16(struct wide_floats wide)
{
    __m256i low = _mm512_maskz_cvtps_ph(UINT16_MAX, wide.low, _MM_FROUND_TO_NEAREST_INT);
    __m256i high = _mm512_maskz_cvtps_ph(UINT16_MAX, wide.high, _MM_FROUND_TO_NEAREST_INT);
    return (vector)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

ALWAYS_INLINE struct wide_doubles widen_float(floats values)
{
    return (struct wide_doubles){_mm512_cvtps_pd(_mm512_castps512_ps256(values)),
                                 _mm512_cvtps_pd(_mm512_extractf32x8_ps(values, 1))};
}

ALWAYS_INLINE floats narrow_float(struct wide_doubles wide)
{
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(wide.low)),
                              _mm512_cvtpd_ps(wide.high), 1);
}

ALWAYS_INLINE floats one_nan_floats(floats values)
{
    return _mm512_mask_mov_ps(values, _mm512_cmpunord_ps_mask(values, values),
                              (floats)_mm512_set1_epi32(FLOAT_NAN));
}

ALWAYS_INLINE doubles one_nan_doubles(doubles values)
{
    return _mm512_mask_mov_pd(values, _mm512_cmpunord_pd_mask(values, values),
                              (doubles)_mm512_set1_epi64(DOUBLE_NAN));
}

ALWAYS_INLINE floats swap_float_pairs(floats values)
{
    return _mm512_permute_ps(values, 0xb1);
}

ALWAYS_INLINE doubles swap_double_pairs(doubles values)
{
    return _mm512_permute_pd(values, 0x55);
}

ALWAYS_INLINE uint32s least_of(uint32s a, uint32s b)
{
    return (uint32s)_mm512_min_epu32((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE uint32s most_of(uint32s a, uint32s b)
{
    return (uint32s)_mm512_max_epu32((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE bool any_bit(vector bits)
{
    return _mm512_test_epi64_mask((__m512i)bits, (__m512i)bits) != 0;
}

ALWAYS_INLINE void store_around_caches(void *aligned, vector bits)
{
    _mm512_stream_si512(aligned, (__m512i)bits);
}

ALWAYS_INLINE void fence_stores(void)
{
    _mm_sfence();
}

ALWAYS_INLINE const struct simd_level *narrower_level(size_t bytes)
{
    return bytes < VECTOR_BYTES / 2 ? &level_scalar : &level_avx2;
}

#include "kernels/vector_level.h"

#endif
