/* A place in a buffer's packed bytes. Data moves straight between there and a chunk or a message,
 * and can stop and go on at any byte, even inside an element. */
#ifndef CHOIR_PACK_CURSOR_H
#define CHOIR_PACK_CURSOR_H

#include "base/arithmetic.h"
#include "kernels/copy.h"
#include "pack/typemap.h"

/* Without a map it is flat, and `base` is the byte itself. */
struct cursor {
    char *base;
    const struct typemap *map;
    ptrdiff_t position; /* a loop goes on backwards too, so there it may be negative */
};

ALWAYS_INLINE struct cursor cursor_flat(const void *memory)
{
    return (struct cursor){(char *)memory, NULL, 0};
}

/* So many packed bytes further on. */
ALWAYS_INLINE struct cursor cursor_at(struct cursor cursor, ptrdiff_t bytes)
{
    if (UNLIKELY(cursor.map))
        cursor.position += bytes;
    else
        cursor.base = displace(cursor.base, bytes);
    return cursor;
}

ALWAYS_INLINE bool cursor_equal(struct cursor a, struct cursor b)
{
    return a.base == b.base && a.map == b.map && a.position == b.position;
}

/* With `streams`, long runs are written around the caches, and fenced. */
void cursor_copy_mapped(struct cursor to, struct cursor from, size_t bytes, bool streams);

/* The two are apart, or equal. */
ALWAYS_INLINE void cursor_copy(struct cursor to, struct cursor from, size_t bytes)
{
    if (UNLIKELY(to.map || from.map))
        cursor_copy_mapped(to, from, bytes, false);
    else if (to.base != from.base)
        copy_bytes(to.base, from.base, bytes);
}

ALWAYS_INLINE void cursor_pack(void *to, struct cursor from, size_t bytes)
{
    cursor_copy(cursor_flat(to), from, bytes);
}

ALWAYS_INLINE void cursor_unpack(struct cursor to, const void *from, size_t bytes)
{
    cursor_copy(to, cursor_flat(from), bytes);
}

/* As cursor_pack(), but all of it goes around the caches, and is fenced. */
void cursor_stream(char *to, struct cursor from, size_t bytes);

/* Here `to` may also be an earlier place in the same buffer, however near. */
void cursor_move_down(struct cursor to, struct cursor from, size_t bytes);

#endif
