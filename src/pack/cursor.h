/* A cursor is a position in a buffer's packed bytes: the bytes of its datatype in the order in
 * which MPI would send them. The functions here copy straight between the program's layout and any
 * other place, such as a shared-memory cell or a message. A copy can stop and resume at any byte,
 * even inside an element. */
#ifndef CHOIR_PACK_CURSOR_H
#define CHOIR_PACK_CURSOR_H

#include "base/arithmetic.h"
#include "kernels/copy.h"
#include "pack/typemap.h"

/* A cursor without a map is flat: its bytes are contiguous, `base` points at the next one, and
 * `position` is 0. With a map, `base` is the address from which the map's offsets count. */
struct cursor {
    char *base;
    const struct typemap *map;
    /* In packed bytes. If the map is a loop it may be negative, as for a block with a negative
     * displacement: the loop's iterations also go on before `base`. */
    ptrdiff_t position;
};

ALWAYS_INLINE struct cursor cursor_flat(const void *memory)
{
    return (struct cursor){(char *)memory, NULL, 0};
}

/* Returns the cursor that is `bytes` packed bytes further on. */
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

/* The part of cursor_copy() that is not inlined, for cursors of which at least one has a map. With
 * `streams`, it writes long runs around the caches and fences before it returns. */
void cursor_copy_mapped(struct cursor to, struct cursor from, size_t bytes, bool streams);

/* Copies `bytes` packed bytes. The two ranges must not overlap, unless the cursors are equal. */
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

/* Like cursor_pack(), but it writes around the caches however short the source's runs are, and
 * fences before it returns. */
void cursor_stream(char *to, struct cursor from, size_t bytes);

/* Like cursor_copy(), but `to` may also be an earlier position in the same buffer, so that the two
 * ranges overlap. */
void cursor_move_down(struct cursor to, struct cursor from, size_t bytes);

#endif
