/* The copy kernels, on the ground of vector_bits.h. */
#ifndef CHOIR_KERNELS_VECTOR_COPY_H
#define CHOIR_KERNELS_VECTOR_COPY_H

#include "base/arithmetic.h"
#include "kernels/copy.h"
#include "kernels/vector_bits.h"

enum {
    PAGE = 4096,
    /* Vectors that are all loaded before the first is stored. */
    BURST = 4,
    BURST_BYTES = BURST * VECTOR_BYTES,
    /* A load waits for any earlier store to the same place in another page. Going forwards, that
     * is every load if the destination leads by less than this. */
    ALIASING_LEAD = 512,
    /* In a shorter row, the lines at the ends are too large a part. */
    SHORTEST_STREAMED_ROW = 8 * CACHE_LINE
};

ALWAYS_INLINE void copy_burst(char *to, const char *from, size_t at)
{
    vector bits[BURST];
#pragma GCC unroll 4
    for (size_t i = 0; i < BURST; i++)
        bits[i] = load(from, at + i * VECTOR_BYTES);
#pragma GCC unroll 4
    for (size_t i = 0; i < BURST; i++)
        store(to, at + i * VECTOR_BYTES, bits[i]);
}

/* Stores in the middle are aligned, and a vector at each end overlaps them. */
ALWAYS_INLINE void copy_vectors(char *to, const char *from, size_t bytes)
{
    size_t end = bytes - VECTOR_BYTES;
    size_t at = VECTOR_BYTES - (uintptr_t)to % VECTOR_BYTES;
    store(to, 0, load(from, 0));
    if (bytes > PAGE && ((uintptr_t)to - (uintptr_t)from - 1) % PAGE < ALIASING_LEAD) {
        /* Backwards within each page's worth, and forwards from one to the next. */
        for (; at + PAGE <= bytes; at += PAGE)
            for (size_t back = PAGE; back; back -= BURST_BYTES)
                copy_burst(to, from, at + back - BURST_BYTES);
    }
    for (; at + BURST_BYTES <= bytes; at += BURST_BYTES)
        copy_burst(to, from, at);
    for (; at < end; at += VECTOR_BYTES)
        store(to, at, load(from, at));
    store(to, end, load(from, end));
}

static void copy(void *to, const void *from, size_t bytes)
{
    copy_vectors(to, from, bytes);
}

/* Only whole cache lines go around the caches: a part of one would cost a read as well. */
ALWAYS_INLINE void stream_lines(char *to, const char *from, size_t bytes, const char *ahead)
{
    size_t start = smaller(-(uintptr_t)to % CACHE_LINE, bytes);
    size_t end = start + (bytes - start) / CACHE_LINE * CACHE_LINE;
    copy_short(to, from, start);
    for (size_t at = start; at < end; at += CACHE_LINE) {
        if (ahead)
            __builtin_prefetch(ahead + at, 0, 2);
#pragma GCC unroll 4
        for (size_t part = 0; part < CACHE_LINE; part += VECTOR_BYTES)
            store_around_caches(to + at + part, load(from, at + part));
    }
    copy_short(to + end, from + end, bytes - end);
}

static void stream(void *to, const void *from, size_t bytes, const void *ahead)
{
    stream_lines(to, from, bytes, ahead);
    fence_stores();
}

static void fence(void)
{
    fence_stores();
}

/* How each row is moved: `part` bytes once or at both ends, or by one of the loops above. */
enum row_method {
    ROW_EXACT,
    ROW_ENDS,
    ROW_VECTORS,
    ROW_STREAMED
};

ALWAYS_INLINE void one_plane(struct rows rows, enum row_method method, size_t part)
{
#pragma GCC unroll 4
    for (size_t left = rows.count; left; left--) {
        if (method == ROW_EXACT)
            memmove(rows.to, rows.from, part);
        else if (method == ROW_ENDS)
            copy_ends(rows.to, rows.from, rows.bytes, part);
        else if (method == ROW_VECTORS)
            copy_vectors(rows.to, rows.from, rows.bytes);
        else
            stream_lines(rows.to, rows.from, rows.bytes, NULL);
        rows.to = displace(rows.to, rows.to_stride);
        rows.from = displace(rows.from, rows.from_stride);
    }
}

ALWAYS_INLINE void each_row(struct rows rows, enum row_method method, size_t part)
{
    do {
        one_plane(rows, method, part);
        rows.to = displace(rows.to, rows.to_plane);
        rows.from = displace(rows.from, rows.from_plane);
    } while (rows.more_planes--);
}

static void copy_rows(const struct rows *rows, bool streams)
{
    size_t bytes = rows->bytes;
    if (bytes == 8)
        each_row(*rows, ROW_EXACT, 8);
    else if (bytes == 4)
        each_row(*rows, ROW_EXACT, 4);
    else if (bytes == 16)
        each_row(*rows, ROW_EXACT, 16);
    else if (bytes == 1)
        each_row(*rows, ROW_EXACT, 1);
    else if (streams && bytes >= SHORTEST_STREAMED_ROW)
        each_row(*rows, ROW_STREAMED, 0);
    else if (bytes > LONGEST_INLINE_COPY)
        each_row(*rows, ROW_VECTORS, 0);
    else if (bytes > 32)
        each_row(*rows, ROW_ENDS, 32);
    else if (bytes > 16)
        each_row(*rows, ROW_ENDS, 16);
    else if (bytes > 8)
        each_row(*rows, ROW_ENDS, 8);
    else if (bytes > 4)
        each_row(*rows, ROW_ENDS, 4);
    else if (bytes > 1)
        each_row(*rows, ROW_ENDS, 2);
}

#define COPY_KERNELS .copy = copy, .copy_rows = copy_rows, .stream = stream, .fence = fence

#endif
