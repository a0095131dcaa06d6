/* Bits that look random, and are the same on every machine. */
#ifndef CHOIR_BASE_SCRAMBLE_H
#define CHOIR_BASE_SCRAMBLE_H

#include <stdint.h>

/* Turns a counter into random bits (the finalizer of SplitMix64: Steele, Lea and Flood 2014). */
static inline uint64_t scramble(uint64_t x)
{
    x += 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

/* The nth number of SplitMix64 from the seed 0. */
static inline uint64_t scramble_nth(uint64_t n)
{
    return scramble(n * 0x9e3779b97f4a7c15U);
}

#endif
