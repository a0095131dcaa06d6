/* Small helpers for sizes, integers and addresses, and a hash function that gives the same bits on
 * every machine. */
#ifndef CHOIR_BASE_ARITHMETIC_H
#define CHOIR_BASE_ARITHMETIC_H

#include <stddef.h>
#include <stdint.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((size_t)1024)
#define MIB (KIB * KIB)
#define CACHE_LINE ((size_t)64)

/* -1, 0 or 1, as qsort() wants it. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Consecutive blocks, ranks or positions. */
struct interval {
    int first, count;
};

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

static inline size_t round_up(size_t a, size_t multiple)
{
    return divide_up(a, multiple) * multiple;
}

/* Returns the base-2 logarithm of `a`, rounded up, and 0 for 0. */
static inline unsigned log2_above(size_t a)
{
    return a > 1 ? 64 - (unsigned)__builtin_clzll(a - 1) : 0;
}

/* Returns the least power of two that is at least `a`. */
static inline size_t power_of_two_above(size_t a)
{
    return (size_t)1 << log2_above(a);
}

/* Returns buffer + bytes. It adds them as integers, because the buffer may be MPI_BOTTOM, a null
 * pointer, to which C lets nothing be added. */
static inline char *displace(const char *buffer, ptrdiff_t bytes)
{
    return (char *)((uintptr_t)buffer + (uintptr_t)bytes);
}

/* Hashes a number, such as a counter, into bits that look random (the finalizer of SplitMix64:
 * Steele, Lea and Flood 2014). */
static inline uint64_t scramble(uint64_t x)
{
    x += 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

/* Returns the nth number that SplitMix64 generates from the seed 0. */
static inline uint64_t scramble_nth(uint64_t n)
{
    return scramble(n * 0x9e3779b97f4a7c15U);
}

#endif
