/* Copies data to and from cursors by walking their typemaps. Throughout, `memory` is an address in
 * the program's layout, `packed` is an address in contiguous bytes, and a run is a range that is
 * contiguous in both. */
#include "pack/cursor.h"

enum {
    /* Data that is passed over twice is handled this many bytes at a time, so that it is still in
     * the first-level cache the second time. */
    TILE = 4096,
    /* A run of this many bytes or more may be worth writing around the caches. */
    LONG_RUN = 1024
};

enum direction {
    PACKING,   /* from `memory` to `packed` */
    UNPACKING, /* from `packed` to `memory` */
    MIRRORING  /* to `memory` from another buffer with the same map; `packed` is not used */
};

/* What stays the same during one walk over a typemap. */
struct motion {
    enum direction direction;
    bool streams;     /* long runs are written around the caches */
    ptrdiff_t mirror; /* for MIRRORING: the source's address minus the destination's */
};

/* `count` instances of one range: where the first lies in memory and in the packed bytes, and how
 * far apart they are in each. */
struct instances {
    char *memory, *packed;
    ptrdiff_t stride;
    size_t packed_stride, count;
};

static void walk(struct map_range range, char *memory, size_t skip, char *packed,
                 const struct motion *motion);

static void move_instances(struct map_range range, struct instances all,
                           const struct motion *motion);

/* Moves instances that each consist of `rows` runs of `bytes`, `stride` apart in memory, with one
 * call of the strided copy kernel. */
ALWAYS_INLINE void move_planes(struct instances all, size_t rows, ptrdiff_t stride, size_t bytes,
                               const struct motion *motion)
{
    struct side {
        char *start;
        ptrdiff_t row, plane;
    } to = {all.memory, stride, all.stride},
      from = {all.packed, (ptrdiff_t)bytes, (ptrdiff_t)all.packed_stride};
    if (motion->direction == PACKING) {
        struct side packed = from;
        from = to;
        to = packed;
    } else if (motion->direction == MIRRORING) {
        from = (struct side){displace(all.memory, motion->mirror), stride, all.stride};
    }
    struct rows copy = {to.start, from.start,    to.row,   from.row,  bytes,
                        rows,     all.count - 1, to.plane, from.plane};
    if (rows == 1)
        copy = (struct rows){to.start, from.start, to.plane, from.plane, bytes, all.count, 0, 0, 0};
    kernel_copy_rows(&copy, motion->streams);
}

/* Moves one run. `direction` equals motion->direction, and is passed apart so that a caller's loop
 * can make it a constant. */
ALWAYS_INLINE void move_run(char *memory, char *packed, size_t bytes, const struct motion *motion,
                            enum direction direction)
{
    if (bytes >= LONG_RUN)
        move_instances((struct map_range){0, bytes, NULL},
                       (struct instances){memory, packed, 0, bytes, 1}, motion);
    else if (direction == PACKING)
        copy_irregular(packed, memory, bytes);
    else
        copy_irregular(memory, direction == UNPACKING ? packed : displace(memory, motion->mirror),
                       bytes);
}

static struct instances shifted(struct instances all, ptrdiff_t offset, size_t position)
{
    all.memory = displace(all.memory, offset);
    all.packed = displace(all.packed, (ptrdiff_t)position);
    return all;
}

static struct instances skipping(struct instances all, size_t count)
{
    return shifted(all, (ptrdiff_t)count * all.stride, count * all.packed_stride);
}

/* Returns child `index` of a range: an entry of its list or an iteration of its loop, cut off where
 * the range ends. Sets `*position` to the child's position in the packed bytes. */
static struct map_range child_of(struct map_range range, size_t index, size_t *position)
{
    const struct typemap *map = range.map;
    *position = map->entries ? map->entries[index].position : index * map->body.size;
    struct map_range child = map->entries ? typemap_entry(map, index)
                                          : map_range_at(map->body, (ptrdiff_t)index * map->stride);
    child.size = smaller(child.size, range.size - *position);
    return child;
}

/* Moves all instances of a range. A run, or a loop of runs, takes one strided copy. Otherwise many
 * short instances are moved column by column, such as one field of all records and then the next
 * field, so that the innermost loop is long and has one length of run. */
static void move_instances(struct map_range range, struct instances all,
                           const struct motion *motion)
{
    all = shifted(all, range.offset, 0);
    range.offset = 0;
    if (!range.map) {
        move_planes(all, 1, 0, range.size, motion);
        return;
    }
    struct map_range row = range.map->body;
    if (!range.map->entries && !row.map && range.size % row.size == 0) {
        move_planes(all, range.size / row.size, range.map->stride, row.size, motion);
        return;
    }
    size_t per_tile = smaller(all.count, TILE / all.packed_stride);
    /* Go instance by instance if a column would be short, or no longer than an instance's loop. */
    if (per_tile < 4 || (!range.map->entries && per_tile * range.map->body.size <= range.size)) {
        for (size_t i = 0; i < all.count; i++, all = skipping(all, 1))
            walk(range, all.memory, 0, all.packed, motion);
        return;
    }
    for (size_t done = 0; done < all.count; done += per_tile) {
        struct instances some = skipping(all, done);
        some.count = smaller(per_tile, all.count - done);
        for (size_t index = 0, position = 0; position < range.size; index++) {
            struct map_range child = child_of(range, index, &position);
            move_instances(child, shifted(some, 0, position), motion);
            position += child.size;
        }
    }
}

/* Moves `bytes` of a loop, starting `skip` packed bytes into it: the rest of the first iteration,
 * then the whole iterations, then the start of the last. */
static void walk_loop(const struct typemap *loop, char *memory, size_t skip, size_t bytes,
                      char *packed, const struct motion *motion)
{
    struct map_range body = loop->body;
    ASSUME(body.size);
    if (skip >= body.size) {
        memory = displace(memory, (ptrdiff_t)(skip / body.size) * loop->stride);
        skip %= body.size;
    }
    if (skip || bytes <= body.size) {
        size_t head = smaller(body.size - skip, bytes);
        walk((struct map_range){0, head, body.map}, memory, skip, packed, motion);
        memory = displace(memory, loop->stride);
        packed = displace(packed, (ptrdiff_t)head);
        if (!(bytes -= head))
            return;
    }
    struct instances whole = {memory, packed, loop->stride, body.size, bytes / body.size};
    if (whole.count)
        move_instances(body, whole, motion);
    struct instances tail = skipping(whole, whole.count);
    if (bytes % body.size)
        walk((struct map_range){0, bytes % body.size, body.map}, tail.memory, 0, tail.packed,
             motion);
}

/* Returns the index of the list's entry that holds the packed byte at `position`. */
static size_t entry_at(const struct typemap *list, size_t position)
{
    size_t low = 0;
    for (size_t high = position ? list->count : 0; high > low + 1;) {
        size_t middle = low + (high - low) / 2;
        *(list->entries[middle].position <= position ? &low : &high) = middle;
    }
    return low;
}

ALWAYS_INLINE void walk_list(const struct typemap *list, char *memory, size_t skip, size_t bytes,
                             char *packed, const struct motion *motion, enum direction direction)
{
    size_t index = entry_at(list, skip);
    size_t end = skip + bytes;
    const struct map_entry *entry = &list->entries[index];
    const struct typemap **maps = list->maps;
    for (size_t at = skip, inside = skip - entry->position; at < end;
         index++, entry++, inside = 0) {
        size_t length = smaller(entry[1].position, end) - at;
        if (UNLIKELY(maps) && maps[index])
            walk((struct map_range){entry->offset, length, maps[index]}, memory, inside, packed,
                 motion);
        else
            move_run(displace(memory, entry->offset + (ptrdiff_t)inside), packed, length, motion,
                     direction);
        at += length;
        packed = displace(packed, (ptrdiff_t)length);
    }
}

/* Moves range.size bytes, starting `skip` packed bytes into the range's map. */
static void walk(struct map_range range, char *memory, size_t skip, char *packed,
                 const struct motion *motion)
{
    memory = displace(memory, range.offset);
    if (!range.map)
        move_run(displace(memory, (ptrdiff_t)skip), packed, range.size, motion, motion->direction);
    else if (!range.map->entries)
        walk_loop(range.map, memory, skip, range.size, packed, motion);
    else if (motion->direction == PACKING)
        walk_list(range.map, memory, skip, range.size, packed, motion, PACKING);
    else if (motion->direction == UNPACKING)
        walk_list(range.map, memory, skip, range.size, packed, motion, UNPACKING);
    else
        walk_list(range.map, memory, skip, range.size, packed, motion, MIRRORING);
}

/* Returns a cursor for the same place whose position is not negative, by moving the base back by
 * whole iterations of the loop. */
static struct cursor without_negative_position(struct cursor cursor)
{
    if (cursor.position < 0) {
        size_t size = cursor.map->body.size;
        size_t iterations = divide_up((size_t)-cursor.position, size);
        cursor.base = displace(cursor.base, -(ptrdiff_t)iterations * cursor.map->stride);
        cursor.position += (ptrdiff_t)(iterations * size);
    }
    return cursor;
}

static void move(struct cursor cursor, char *packed, size_t bytes, struct motion motion)
{
    cursor = without_negative_position(cursor);
    walk((struct map_range){0, bytes, cursor.map}, cursor.base, (size_t)cursor.position, packed,
         &motion);
}

/* Returns a cursor for the same place that uses the innermost map which holds all of the next
 * `bytes`. It is flat if they are contiguous. */
static struct cursor narrowed(struct cursor cursor, size_t bytes)
{
    cursor = without_negative_position(cursor);
    while (cursor.map) {
        const struct typemap *map = cursor.map;
        size_t skip = (size_t)cursor.position, position;
        size_t index = map->entries            ? entry_at(map, skip)
                       : skip < map->body.size ? 0
                                               : skip / map->body.size;
        struct map_range child = child_of((struct map_range){0, SIZE_MAX, map}, index, &position);
        bool fits = skip - position + bytes <= child.size;
        if (!fits && map->entries)
            break;
        cursor = cursor_at(
            (struct cursor){displace(cursor.base, child.offset), fits ? child.map : map, 0},
            (ptrdiff_t)(skip - position));
        if (!fits)
            break;
    }
    return cursor;
}

/* Copies up to TILE bytes by packing them into a buffer on the stack and unpacking them from it. */
static void move_by_tile(struct cursor to, struct cursor from, size_t bytes, bool streams)
{
    _Alignas(64) char tile[TILE];
    move(from, tile, bytes, (struct motion){PACKING, false, 0});
    move(to, tile, bytes, (struct motion){UNPACKING, streams, 0});
}

/* Copies without a buffer in between, which is possible if either cursor is flat, or if both have
 * the same map and position. Otherwise it copies nothing and returns false. */
static bool move_straight(struct cursor to, struct cursor from, size_t bytes, bool streams)
{
    ptrdiff_t apart = (ptrdiff_t)((uintptr_t)from.base - (uintptr_t)to.base);
    if (!from.map)
        move(to, from.base, bytes, (struct motion){UNPACKING, streams, 0});
    else if (!to.map)
        move(from, to.base, bytes, (struct motion){PACKING, streams, 0});
    else if (to.map != from.map || to.position != from.position)
        return false;
    else if (apart)
        move(to, NULL, bytes, (struct motion){MIRRORING, streams, apart});
    return true;
}

static void move_between_maps(struct cursor to, struct cursor from, size_t bytes, bool streams)
{
    to = narrowed(to, bytes);
    from = narrowed(from, bytes);
    if (move_straight(to, from, bytes, streams))
        return;
    for (size_t done = 0; done < bytes; done += TILE) {
        size_t length = smaller(bytes - done, TILE);
        struct cursor target = narrowed(cursor_at(to, (ptrdiff_t)done), length);
        struct cursor source = narrowed(cursor_at(from, (ptrdiff_t)done), length);
        if (!move_straight(target, source, length, streams))
            move_by_tile(target, source, length, streams);
    }
}

void cursor_copy_mapped(struct cursor to, struct cursor from, size_t bytes, bool streams)
{
    if (!bytes || cursor_equal(to, from))
        return;
    if (to.map && from.map)
        move_between_maps(to, from, bytes, streams);
    else
        move_straight(to, from, bytes, streams);
    if (streams)
        kernel_fence();
}

void cursor_stream(char *to, struct cursor from, size_t bytes)
{
    _Alignas(64) char tile[TILE];
    if (!from.map) {
        kernel_stream(to, from.base, bytes, NULL);
        return;
    }
    for (size_t done = 0; done < bytes; done += TILE) {
        struct rows row = {to + done, tile, 0, 0, smaller(TILE, bytes - done), 1, 0, 0, 0};
        cursor_pack(tile, cursor_at(from, (ptrdiff_t)done), row.bytes);
        kernel_copy_rows(&row, true);
    }
    kernel_fence();
}

void cursor_move_down(struct cursor to, struct cursor from, size_t bytes)
{
    for (size_t done = 0; done < bytes && !cursor_equal(to, from); done += TILE)
        move_by_tile(cursor_at(to, (ptrdiff_t)done), cursor_at(from, (ptrdiff_t)done),
                     smaller(bytes - done, TILE), false);
}
