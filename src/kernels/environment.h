/* Switches to the default floating-point environment and back. Between environment_enter() and
 * environment_leave(), arithmetic rounds to nearest even, keeps subnormals and traps on nothing,
 * whatever the program has set. <fenv.h> would cost a hundred nanoseconds, so on x86-64 and AArch64
 * the control register is read directly, and written only if it differs from the default.
 *
 * A compiler may move arithmetic past either function, so put the arithmetic in a function that it
 * cannot inline. */
#ifndef CHOIR_KERNELS_ENVIRONMENT_H
#define CHOIR_KERNELS_ENVIRONMENT_H

#if defined(__x86_64__) || defined(__aarch64__)

#include <stdint.h>

struct environment {
    uint64_t control;
};

#ifdef __x86_64__
#include <xmmintrin.h>
#define CONTROL_DEFAULT _MM_MASK_MASK
#define CONTROL_FLAGS _MM_EXCEPT_MASK
#define CONTROL_READ(control) ((control) = _mm_getcsr())
#define CONTROL_WRITE(control) _mm_setcsr((unsigned)(control))
#else
#define CONTROL_DEFAULT 0
#define CONTROL_FLAGS 0
#define CONTROL_READ(control) __asm__ volatile("mrs %0, fpcr" : "=r"(control))
#define CONTROL_WRITE(control) \
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)(control)) : "memory")
#endif

static inline struct environment environment_enter(void)
{
    struct environment callers;
    CONTROL_READ(callers.control);
    if ((callers.control & ~(uint64_t)CONTROL_FLAGS) != CONTROL_DEFAULT)
        CONTROL_WRITE(CONTROL_DEFAULT);
    return callers;
}

static inline void environment_leave(struct environment callers)
{
    if ((callers.control & ~(uint64_t)CONTROL_FLAGS) != CONTROL_DEFAULT)
        CONTROL_WRITE(callers.control);
}

#else

#include <fenv.h>

struct environment {
    fenv_t saved;
};

static inline struct environment environment_enter(void)
{
    struct environment callers;
    fegetenv(&callers.saved);
    fesetenv(FE_DFL_ENV);
    return callers;
}

static inline void environment_leave(struct environment callers)
{
    fesetenv(&callers.saved);
}

#endif
#endif
