/* Hints for the few paths where nanoseconds count. */
#ifndef CHOIR_BASE_COMPILER_H
#define CHOIR_BASE_COMPILER_H

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE static __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* For the declaration of a variable of ours, which can then be read without a look-up. */
#define HIDDEN __attribute__((visibility("hidden")))

/* What holds by construction, for the compiler and the analyzer. UBSan checks it. */
#define ASSUME(fact) ((fact) ? (void)0 : __builtin_unreachable())

/* Asks for a cache line in order to write it. On x86 the builtin would ask only to read it, unless
 * the whole build required a newer processor; the older ones ignore the instruction. */
ALWAYS_INLINE void prefetch_to_write(const void *address)
{
#ifdef __x86_64__
    __asm__ volatile("prefetchw %0" : : "m"(*(const char *)address));
#else
    __builtin_prefetch(address, 1);
#endif
}

/* Between two looks at a word that another core will write. Without it x86 runs many looks ahead,
 * and must undo them when the word changes. `pause` does the same, but may outlast the wait. */
ALWAYS_INLINE void between_polls(void)
{
#ifdef __x86_64__
    __builtin_ia32_lfence();
#endif
}

#endif
