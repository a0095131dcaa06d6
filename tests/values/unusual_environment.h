/* A floating-point environment as far from the default as a program can set: it rounds upwards,
 * flushes subnormals and, where the CPU can, traps. */
#ifndef CHOIR_TESTS_VALUES_UNUSUAL_ENVIRONMENT_H
#define CHOIR_TESTS_VALUES_UNUSUAL_ENVIRONMENT_H

#include <fenv.h>
#include <float.h>
#include <stdbool.h>
#include <stdio.h>

static inline void unusual_environment_enter(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_OVERFLOW);
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(__aarch64__)
    fenv_t environment;
    fegetenv(&environment);
    environment.__fpcr |= 1U << 24;
    fesetenv(&environment);
#endif
}

/* Restores the default environment. Returns false if the rounding mode was no longer the unusual
 * one. */
static inline bool unusual_environment_leave(void)
{
    volatile double one = 1, rounded = one + DBL_MIN;
    fesetenv(FE_DFL_ENV);
    if (rounded == one)
        fputs("the caller's rounding mode was not put back\n", stderr);
    return rounded != one;
}

#endif
