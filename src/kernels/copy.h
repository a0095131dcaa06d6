/* Every copy of a call's data goes through here, and none through the C library's memcpy. That uses
 * `rep movsb` for middling lengths, which on AMD's Zen 3 runs five times slower when the
 * destination lies 1 to 31 bytes further into its page than the source: just where malloc puts
 * large buffers. On Zen 5 it is the fastest, so only a measurement may choose it.
 *
 * The two sides of a copy are apart, or the very same. */
#ifndef CHOIR_KERNELS_COPY_H
#define CHOIR_KERNELS_COPY_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum {
    LONGEST_INLINE_COPY = 64
};

/* `count` rows of `bytes`, each side with a stride of its own. */
struct rows {
    char *to;
    const char *from;
    ptrdiff_t to_stride, from_stride;
    size_t bytes, count;
    size_t more_planes; /* all that again so many times, each so much further on: */
    ptrdiff_t to_plane, from_plane;
};

/* For more than LONGEST_INLINE_COPY bytes. */
void kernel_copy(void *to, const void *from, size_t bytes);

/* With `streams`, long rows are written around the caches, and kernel_fence() must follow. */
void kernel_copy_rows(const struct rows *rows, bool streams);
void kernel_fence(void);

/* A copy that writes around the caches, fenced before it returns. Such stores leave the core free
 * to load, so it prefetches as many bytes at `ahead` meanwhile. That may be any address, or
 * NULL. */
void kernel_stream(void *to, const void *from, size_t bytes, const void *ahead);

/* By the processor's own instruction for copying, or else as the C library thinks best. */
static inline void copy_as_string(void *to, const void *from, size_t bytes)
{
#ifdef __x86_64__
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
#else
    memmove(to, from, bytes);
#endif
}

/* From `part` to twice as many bytes, in two moves that may overlap. `part` is a constant. */
ALWAYS_INLINE void copy_ends(char *to, const char *from, size_t bytes, size_t part)
{
    char first[32], last[32];
    memcpy(first, from, part);
    memcpy(last, from + bytes - part, part);
    memcpy(to, first, part);
    memcpy(to + bytes - part, last, part);
}

ALWAYS_INLINE void copy_short(char *to, const char *from, size_t bytes)
{
    if (bytes > 32)
        copy_ends(to, from, bytes, 32);
    else if (bytes > 16)
        copy_ends(to, from, bytes, 16);
    else if (bytes >= 8)
        copy_ends(to, from, bytes, 8);
    else if (bytes >= 4)
        copy_ends(to, from, bytes, 4);
    else if (bytes >= 2)
        copy_ends(to, from, bytes, 2);
    else if (bytes)
        *to = *from;
}

/* From `part` to four times as many bytes. The two sides must be apart. */
ALWAYS_INLINE void copy_quarters(char *to, const char *from, size_t bytes, size_t part)
{
    size_t last = bytes - part;
    size_t second = last < part ? last : part, third = last - second;
    memcpy(to, from, part);
    memcpy(to + second, from + second, part);
    memcpy(to + third, from + third, part);
    memcpy(to + last, from + last, part);
}

/* For lengths that change from one copy to the next: it has fewer branches to mispredict. */
ALWAYS_INLINE void copy_irregular(char *to, const char *from, size_t bytes)
{
    if (bytes > 128)
        kernel_copy(to, from, bytes);
    else if (bytes >= 32)
        copy_quarters(to, from, bytes, 32);
    else if (bytes >= 8)
        copy_quarters(to, from, bytes, 8);
    else
        copy_short(to, from, bytes);
}

ALWAYS_INLINE void copy_bytes(void *to, const void *from, size_t bytes)
{
    if (bytes > LONGEST_INLINE_COPY)
        kernel_copy(to, from, bytes);
    else
        copy_short(to, from, bytes);
}

#endif
