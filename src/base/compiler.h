/* Hints to the compiler and the processor, for the few paths where nanoseconds count. */
#ifndef CHOIR_BASE_COMPILER_H
#define CHOIR_BASE_COMPILER_H

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE static __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Marks the declaration of one of choir's own global variables, so that code reads it directly and
 * not through the global offset table. */
#define HIDDEN __attribute__((visibility("hidden")))

/* Tells the compiler and the static analyzer a fact that holds by construction. UBSan checks it. */
#define ASSUME(fact) ((fact) ? (void)0 : __builtin_unreachable())

/* Prefetches a cache line in order to write it. On x86 the builtin would fetch it only for reading,
 * unless the whole build required a newer processor. Older processors ignore the instruction. */
ALWAYS_INLINE void prefetch_to_write(const void *address)
{
#ifdef __x86_64__
    __asm__ volatile("prefetchw %0" : : "m"(*(const char *)address));
#else
    __builtin_prefetch(address, 1);
#endif
}

/* Call this between two reads of a word that another core will write. Without it, x86 runs many
 * reads ahead speculatively, and must undo them when the word changes. `pause` prevents that too,
 * but may take longer than the wait itself. */
ALWAYS_INLINE void between_polls(void)
{
#ifdef __x86_64__
    __builtin_ia32_lfence();
#endif
}

#endif
