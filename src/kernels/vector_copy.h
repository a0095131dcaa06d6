/* The copy kernels behind copy.h. They are written once on top of vector_bits.h, and compiled for
 * each level. */
#ifndef CHOIR_KERNELS_VECTOR_COPY_H
#define CHOIR_KERNELS_VECTOR_COPY_H

#include "base/arithmetic.h"
#include "kernels/copy.h"
#include "kernels/vector_bits.h"

enum {
    PAGE = 4096,
    /* A burst is this many vectors, which are all loaded before the first is stored. */
    BURST = 4,
    BURST_BYTES = BURST * VECTOR_BYTES,
    /* A load waits for any earlier store to the same offset in another page (4K aliasing). In a
     * forward copy that delays every load if the destination's offset in its page is ahead of the
     * source's by up to this many bytes. */
    ALIASING_LEAD = 512,
    /* A shorter row is not written around the caches, because too much of it lies in the partial
     * cache lines at its ends. */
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

/* Copies at least one vector. The stores in the middle are aligned, and one vector at each end
 * overlaps them. */
ALWAYS_INLINE void copy_vectors(char *to, const char *from, size_t bytes)
{
    size_t end = bytes - VECTOR_BYTES;
    size_t at = VECTOR_BYTES - (uintptr_t)to % VECTOR_BYTES;
    store(to, 0, load(from, 0));
    if (bytes > PAGE && ((uintptr_t)to - (uintptr_t)from - 1) % PAGE < ALIASING_LEAD) {
        /* To avoid aliasing, copy each 4 KiB backwards, but go forwards from one to the next. */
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

/* Copies around the caches, without a fence. The partial cache lines at the ends get ordinary
 * stores, since streaming less than a whole line would cost a read as well. */
ALWAYS_INLINE void stream_lines(char *to, const char *from, size_t bytes, const char *ahead)
{
    size_t start = smaller(-(uintptr_t)to % CACHE_LINE, bytes);
    size_t end = start + (bytes - start) / CACHE_LINE * CACHE_LINE;
    copy_short(to, from, start);
    for (size_t at = start; at < end; at += CACHE_LINE) {
        if (ahead)
            __builtin_prefetch(ahead + at, 0, 2);
#pragma GCC unroll 4
        for (size_t offset = 0; offset < CACHE_LINE; offset += VECTOR_BYTES)
            store_around_caches(to + at + offset, load(from, at + offset));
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

/* How each row is copied. The method and its `width` are constants, so each combination is compiled
 * into a loop of its own. */
enum row_method {
    ROW_EXACT,   /* one move of `width` bytes */
    ROW_ENDS,    /* copy_ends() with `width` */
    ROW_VECTORS, /* copy_vectors() */
    ROW_STREAMED /* stream_lines() */
};

ALWAYS_INLINE void one_plane(struct rows rows, enum row_method method, size_t width)
{
#pragma GCC unroll 4
    for (size_t left = rows.count; left; left--) {
        if (method == ROW_EXACT)
            memmove(rows.to, rows.from, width);
        else if (method == ROW_ENDS)
            copy_ends(rows.to, rows.from, rows.bytes, width);
        else if (method == ROW_VECTORS)
            copy_vectors(rows.to, rows.from, rows.bytes);
        else
            stream_lines(rows.to, rows.from, rows.bytes, NULL);
        rows.to = displace(rows.to, rows.to_stride);
        rows.from = displace(rows.from, rows.from_stride);
    }
}

ALWAYS_INLINE void each_row(struct rows rows, enum row_method method, size_t width)
{
    do {
        one_plane(rows, method, width);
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
