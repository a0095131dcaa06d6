/* Builds typemaps in their simplest form: adjacent runs are merged, a regular list becomes a loop,
 * and a loop of loops becomes one loop where the strides allow it. */
#include "pack/typemap.h"

#include "base/arithmetic.h"

#include <stdlib.h>

static const struct map_range empty = {0, 0, NULL};

/* Copies a map into the store. Returns NULL, and marks the store as failed, if memory runs out. */
static struct typemap *keep(struct map_store *store, struct typemap map)
{
    struct typemap *kept = malloc(sizeof *kept);
    if (!kept) {
        store->failed = true;
        return NULL;
    }
    *kept = map;
    kept->next = store->maps;
    return store->maps = kept;
}

void map_store_free(struct map_store *store)
{
    for (struct typemap *next; store->maps; store->maps = next) {
        next = store->maps->next;
        free(store->maps->entries);
        free(store->maps->maps);
        free(store->maps);
    }
}

/* Returns whether a range consists of whole iterations of a loop whose next iteration would lie
 * `stride` bytes from the range's start. Repeating the range with that stride is then just more of
 * the same loop. */
static bool loop_continues_at(struct map_range range, ptrdiff_t stride)
{
    const struct typemap *loop = range.map;
    return loop && !loop->entries && range.size % loop->body.size == 0 &&
           range.size / loop->body.size * (size_t)loop->stride == (size_t)stride;
}

const struct typemap *typemap_loop(struct map_store *store, struct map_range body, ptrdiff_t stride)
{
    if (loop_continues_at(body, stride))
        return body.map;
    return keep(store, (struct typemap){.body = {0, body.size, body.map}, .stride = stride});
}

struct map_range typemap_repeat(struct map_store *store, struct map_range body, size_t count,
                                ptrdiff_t stride)
{
    if (!count || !body.size)
        return empty;
    if (count > 1 && (body.map || stride != (ptrdiff_t)body.size))
        body.map = typemap_loop(store, body, stride);
    body.size *= count;
    return body;
}

struct typemap *typemap_empty_list(struct map_store *store, size_t room)
{
    struct typemap *list = keep(store, (struct typemap){0});
    if (list) {
        list->entries = calloc(room + 1, sizeof *list->entries);
        list->maps = calloc(room, sizeof(struct typemap *));
        store->failed |= !list->entries || !list->maps;
    }
    return store->failed ? NULL : list;
}

/* Makes room for one more entry and the end marker. The array of maps is allocated only once an
 * entry has a map, as `for_map` says. Returns false if memory runs out. */
static bool make_room(struct map_list *list, bool for_map)
{
    size_t room = list->count + 2 > list->room ? larger(2 * list->room, 4) : list->room;
    if (room > list->room) {
        struct map_entry *entries = realloc(list->entries, room * sizeof *entries);
        if (!entries)
            return false;
        list->entries = entries;
    }
    if (list->maps ? room > list->room : for_map) {
        const struct typemap **maps = realloc(list->maps, room * sizeof(struct typemap *));
        if (!maps)
            return false;
        for (size_t i = 0; !list->maps && i < list->count; i++)
            maps[i] = NULL;
        list->maps = maps;
    }
    list->room = room;
    return true;
}

static bool extends_last_run(const struct map_list *list, struct map_range range)
{
    if (!list->count || range.map || (list->maps && list->maps[list->count - 1]))
        return false;
    const struct map_entry *last = &list->entries[list->count - 1];
    return (size_t)last->offset + (list->size - last->position) == (size_t)range.offset;
}

void map_list_add(struct map_list *list, struct map_range range)
{
    if (range.size && !extends_last_run(list, range)) {
        if (!make_room(list, range.map)) {
            list->store->failed = true;
            return;
        }
        if (list->maps)
            list->maps[list->count] = range.map;
        list->entries[list->count++] = (struct map_entry){range.offset, list->size};
    }
    list->size += range.size;
}

/* Returns the distance in memory from the entry before `index` to that entry. */
static size_t step_to(const struct typemap *list, size_t index)
{
    return (size_t)list->entries[index].offset - (size_t)list->entries[index - 1].offset;
}

/* Returns whether all entries have the same size and map, and are evenly spaced. */
static bool is_regular(const struct typemap *list)
{
    struct map_range first = typemap_entry(list, 0);
    for (size_t i = 1; i < list->count; i++) {
        struct map_range entry = typemap_entry(list, i);
        if (entry.size != first.size || entry.map != first.map ||
            step_to(list, i) != step_to(list, 1))
            return false;
    }
    return true;
}

struct map_range map_list_close(struct map_list *list)
{
    struct typemap map = {.count = list->count, .entries = list->entries, .maps = list->maps};
    struct map_range whole = empty;
    if (map.count) {
        map.entries[map.count] = (struct map_entry){0, list->size};
        if (is_regular(&map))
            whole = typemap_repeat(list->store, typemap_entry(&map, 0), map.count,
                                   map.count > 1 ? (ptrdiff_t)step_to(&map, 1) : 0);
        else if ((whole.map = keep(list->store, map)))
            return (struct map_range){0, list->size, whole.map};
    }
    free(map.entries);
    free(map.maps);
    return whole;
}
