/* Chooses the SIMD level for this CPU, and dispatches to its kernels. */
#include "kernels/levels.h"

#ifdef __x86_64__
#include <cpuid.h>
#define ON_X86(level) (&(level))
#else
#define ON_X86(level) NULL
#endif

#ifdef __aarch64__
#define ON_ARM(level) (&(level))
#else
#define ON_ARM(level) NULL
#endif

/* AVX-512 leaves short arrays to AVX2, so it needs that too. */
enum {
    NEEDS_AVX2 = FEATURE_AVX2 | FEATURE_F16C,
    NEEDS_AVX512 =
        NEEDS_AVX2 | FEATURE_AVX512F | FEATURE_AVX512BW | FEATURE_AVX512DQ | FEATURE_AVX512VL
};

static const struct {
    unsigned needs;
    const struct simd_level *kernels;
} levels[SIMD_BEST] = {
    [SIMD_SCALAR] = {0, &level_scalar},
    [SIMD_NEON] = {FEATURE_NEON, ON_ARM(level_neon)},
    [SIMD_AVX2] = {NEEDS_AVX2, ON_X86(level_avx2)},
    [SIMD_AVX512] = {NEEDS_AVX512, ON_X86(level_avx512)},
};

const struct simd_level *level_in_use = &level_scalar;

static unsigned cpu_features(void)
{
#if defined(__x86_64__)
    /* The builtin also checks that the system saves the registers, but Clang's knows no F16C. */
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    __get_cpuid(1, &eax, &ebx, &ecx, &edx);
    __builtin_cpu_init();
    return (ecx & bit_F16C ? FEATURE_F16C : 0U) |
           (__builtin_cpu_supports("avx2") ? FEATURE_AVX2 : 0U) |
           (__builtin_cpu_supports("avx512f") ? FEATURE_AVX512F : 0U) |
           (__builtin_cpu_supports("avx512bw") ? FEATURE_AVX512BW : 0U) |
           (__builtin_cpu_supports("avx512dq") ? FEATURE_AVX512DQ : 0U) |
           (__builtin_cpu_supports("avx512vl") ? FEATURE_AVX512VL : 0U);
#elif defined(__aarch64__)
    return FEATURE_NEON;
#else
    return 0;
#endif
}

enum simd level_for(unsigned features, enum simd cap)
{
    enum simd best = SIMD_SCALAR;
    for (enum simd level = SIMD_SCALAR; level < SIMD_BEST && level <= cap; level++)
        if ((levels[level].needs & ~features) == 0)
            best = level;
    return best;
}

enum simd kernels_select(enum simd cap)
{
    enum simd level = level_for(cpu_features(), cap);
    level_in_use = levels[level].kernels;
    return level;
}

combine_kernel *kernel_combine(enum operation operation, enum element element)
{
    combine_kernel *kernel = level_in_use->combine[element][operation];
    return kernel ? kernel : level_scalar.combine[element][operation];
}

fold_kernel *kernel_wide_sum(enum element element)
{
    if (element == ELEMENT_FLOAT16)
        return level_in_use->wide_sum_float16;
    return element == ELEMENT_BFLOAT16 ? level_in_use->wide_sum_bfloat16 : NULL;
}

void kernel_copy(void *to, const void *from, size_t bytes)
{
    level_in_use->copy(to, from, bytes);
}

void kernel_copy_rows(const struct rows *rows, bool streams)
{
    level_in_use->copy_rows(rows, streams);
}

void kernel_fence(void)
{
    level_in_use->fence();
}

void kernel_stream(void *to, const void *from, size_t bytes, const void *ahead)
{
    level_in_use->stream(to, from, bytes, ahead);
}
