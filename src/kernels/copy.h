/* Copies memory. Every copy of a call's data goes through here, and none through the C library's
 * memcpy(). That uses `rep movsb` for medium lengths, which on AMD's Zen 3 runs five times slower
 * when the destination lies 1 to 31 bytes further into its page than the source, and that is just
 * where malloc() puts large buffers. On Zen 5 the instruction is the fastest, so it is used only
 * where a measurement chooses it.
 *
 * The source and destination of a copy must either not overlap or be the same. "Streaming" and
 * writing "around the caches" mean using non-temporal stores. */
#ifndef CHOIR_KERNELS_COPY_H
#define CHOIR_KERNELS_COPY_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum {
    LONGEST_INLINE_COPY = 64
};

/* A strided copy of one or more planes. A plane is `count` rows of `bytes` each. */
struct rows {
    char *to;
    const char *from;
    ptrdiff_t to_stride, from_stride; /* the bytes from the start of one row to the next */
    size_t bytes, count;
    size_t more_planes;             /* how many planes follow the first */
    ptrdiff_t to_plane, from_plane; /* the bytes from the start of one plane to the next */
};

/* Copies with the vector kernel. `bytes` must be more than LONGEST_INLINE_COPY; copy_bytes() takes
 * any length. */
void kernel_copy(void *to, const void *from, size_t bytes);

/* Makes a strided copy. With `streams`, long rows are written around the caches, and the caller
 * must call kernel_fence() afterwards. */
void kernel_copy_rows(const struct rows *rows, bool streams);

/* Orders all earlier stores around the caches before any later store. */
void kernel_fence(void);

/* Copies around the caches, and fences before it returns. Such stores leave the core free to load,
 * so meanwhile it prefetches the same number of bytes at `ahead`. That may be any address, valid or
 * not, or NULL for no prefetching. */
void kernel_stream(void *to, const void *from, size_t bytes, const void *ahead);

/* Copies with `rep movsb` on x86-64, and with the C library elsewhere. */
static inline void copy_by_string_instruction(void *to, const void *from, size_t bytes)
{
#ifdef __x86_64__
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
#else
    memmove(to, from, bytes);
#endif
}

/* Copies between `width` and 2 * width bytes by moving the first and the last `width` bytes, which
 * may overlap. `width` must be a constant of at most 32. */
ALWAYS_INLINE void copy_ends(char *to, const char *from, size_t bytes, size_t width)
{
    char first[32], last[32];
    memcpy(first, from, width);
    memcpy(last, from + bytes - width, width);
    memcpy(to, first, width);
    memcpy(to + bytes - width, last, width);
}

/* Copies up to LONGEST_INLINE_COPY bytes without a call or a loop. */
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

/* Copies between `width` and 4 * width bytes in four moves, which may overlap one another. The
 * source and destination must not overlap. */
ALWAYS_INLINE void copy_quarters(char *to, const char *from, size_t bytes, size_t width)
{
    size_t last = bytes - width;
    size_t second = last < width ? last : width, third = last - second;
    memcpy(to, from, width);
    memcpy(to + second, from + second, width);
    memcpy(to + third, from + third, width);
    memcpy(to + last, from + last, width);
}

/* Like copy_bytes(), for lengths that change from one copy to the next: it has fewer branches to
 * mispredict. The source and destination must not overlap. */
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

/* Copies any number of bytes. This is the replacement for memcpy(). */
ALWAYS_INLINE void copy_bytes(void *to, const void *from, size_t bytes)
{
    if (bytes > LONGEST_INLINE_COPY)
        kernel_copy(to, from, bytes);
    else
        copy_short(to, from, bytes);
}

#endif
