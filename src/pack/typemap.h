/* A typemap says where the bytes of a datatype lie in memory. It is made of nested loops, with
 * lists for what is irregular (after the dataloops of Ross, Miller and Gropp 2003). This header
 * builds typemaps, and cursor.h copies data by them.
 *
 * Sizes and positions count packed bytes. Offsets and strides count bytes of the program's
 * memory. */
#ifndef CHOIR_PACK_TYPEMAP_H
#define CHOIR_PACK_TYPEMAP_H

#include <stdbool.h>
#include <stddef.h>

struct typemap;

/* The first `size` packed bytes of a map whose origin is at `offset`. Without a map, the range is a
 * run: `size` contiguous bytes at `offset`. */
struct map_range {
    ptrdiff_t offset;
    size_t size;
    const struct typemap *map;
};

/* One entry of a list. Its size is the difference between the next entry's position and its own. */
struct map_entry {
    ptrdiff_t offset;
    size_t position;
};

/* A map is a loop if `entries` is NULL, and otherwise a list. A loop has no end of its own: the
 * range or the copy that uses it says how far it goes. */
struct typemap {
    struct map_range body;       /* a loop's first iteration, which is at offset 0 and not empty */
    ptrdiff_t stride;            /* the distance between a loop's iterations */
    size_t count;                /* the number of a list's entries, none of which is empty */
    struct map_entry *entries;   /* `count` entries, and one more that marks the end */
    const struct typemap **maps; /* each entry's map; may be NULL if all entries are runs */
    struct typemap *next;        /* the next map in the same store */
};

/* Owns maps, and frees them together. A zeroed store is empty. It remembers a failed allocation in
 * `failed`, so code that builds maps need only check that at the end. */
struct map_store {
    struct typemap *maps;
    bool failed;
};

void map_store_free(struct map_store *store);

/* Returns the range moved by `offset` bytes in memory. */
static inline struct map_range map_range_at(struct map_range range, ptrdiff_t offset)
{
    range.offset = (ptrdiff_t)((size_t)range.offset + (size_t)offset);
    return range;
}

static inline struct map_range typemap_entry(const struct typemap *list, size_t index)
{
    const struct map_entry *entry = &list->entries[index];
    return (struct map_range){entry->offset, entry[1].position - entry->position,
                              list->maps ? list->maps[index] : NULL};
}

/* Returns the endless loop that repeats `body` every `stride` bytes. The body's own offset is
 * ignored. Returns NULL if memory runs out. */
const struct typemap *typemap_loop(struct map_store *store, struct map_range body,
                                   ptrdiff_t stride);

/* Returns `count` repetitions of `body`, `stride` bytes apart, in the simplest form. */
struct map_range typemap_repeat(struct map_store *store, struct map_range body, size_t count,
                                ptrdiff_t stride);

/* Returns an empty list with room for that many calls of typemap_append(), or NULL if memory runs
 * out. Unlike a struct map_list, such a list is not simplified. */
struct typemap *typemap_empty_list(struct map_store *store, size_t room);

/* Appends a range, unless it is empty, to a list from typemap_empty_list(). */
static inline void typemap_append(struct typemap *list, struct map_range range)
{
    struct map_entry *entry = &list->entries[list->count];
    if (!range.size)
        return;
    entry->offset = range.offset;
    entry[1].position = entry->position + range.size;
    list->maps[list->count++] = range.map;
}

/* A list that is being built, and grows as needed. To start one, set `store` and zero the rest. */
struct map_list {
    struct map_store *store;
    struct map_entry *entries;
    const struct typemap **maps;
    size_t count, room, size; /* the entries used and allocated, and the packed bytes so far */
};

/* Appends a range. A run that starts where the previous run ends is merged with it. */
void map_list_add(struct map_list *list, struct map_range range);

/* Ends the list, and returns all that was added as one range in the simplest form. The list's
 * memory is freed or passes to the store. */
struct map_range map_list_close(struct map_list *list);

#endif
