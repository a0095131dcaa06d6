/* Where the bytes of a datatype lie, flattened into nested loops with lists for the irregular
 * (after the dataloops of Ross, Miller and Gropp 2003). Sizes and positions count packed bytes, and
 * offsets and strides count bytes of the program's memory. */
#ifndef CHOIR_PACK_TYPEMAP_H
#define CHOIR_PACK_TYPEMAP_H

#include <stdbool.h>
#include <stddef.h>

struct typemap;

/* The first `size` bytes of a map that is laid down at `offset`; adjacent ones without a map. */
struct portion {
    ptrdiff_t offset;
    size_t size;
    const struct typemap *map;
};

struct map_entry {
    ptrdiff_t offset;
    size_t position;
};

/* A loop if it has no entries. A loop has no end of its own: whoever uses it says how far it
 * goes. */
struct typemap {
    struct portion body; /* at offset 0, and not empty */
    ptrdiff_t stride;
    size_t count;
    struct map_entry *entries;   /* one more than `count`, for the end; none is empty */
    const struct typemap **maps; /* of the entries, or NULL if all are runs */
    struct typemap *next;
};

/* Owns maps. Zeroed, it is ready. Builders check no errors: it remembers a failed allocation. */
struct map_store {
    struct typemap *maps;
    bool failed;
};

void map_store_free(struct map_store *store);

static inline struct portion portion_at(struct portion portion, ptrdiff_t offset)
{
    portion.offset = (ptrdiff_t)((size_t)portion.offset + (size_t)offset);
    return portion;
}

static inline struct portion typemap_entry(const struct typemap *list, size_t index)
{
    const struct map_entry *entry = &list->entries[index];
    return (struct portion){entry->offset, entry[1].position - entry->position,
                            list->maps ? list->maps[index] : NULL};
}

/* The loop that lays down `body`, less its offset, every `stride` bytes without end. */
const struct typemap *typemap_loop(struct map_store *store, struct portion body, ptrdiff_t stride);

/* `count` times `body`, in the simplest form. */
struct portion typemap_repeat(struct map_store *store, struct portion body, size_t count,
                              ptrdiff_t stride);

/* A list with room for so many portions, which are added just as they come. NULL without memory. */
struct typemap *typemap_empty_list(struct map_store *store, size_t room);

static inline void typemap_append(struct typemap *list, struct portion portion)
{
    struct map_entry *entry = &list->entries[list->count];
    if (!portion.size)
        return;
    entry->offset = portion.offset;
    entry[1].position = entry->position + portion.size;
    list->maps[list->count++] = portion.map;
}

/* Collects portions. With only `store` set, it is ready. */
struct map_list {
    struct map_store *store;
    struct map_entry *entries;
    const struct typemap **maps;
    size_t count, room, size;
};

void map_list_add(struct map_list *list, struct portion portion);

/* All that was added, in the simplest form. */
struct portion map_list_close(struct map_list *list);

#endif
