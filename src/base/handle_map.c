/* Adds handles to a handle map and removes them, under the map's lock. */
#include "base/handle_map.h"

#include <stdlib.h>

/* Returns the bucket's entry that has this handle, or NULL. An entry that is not in use has the
 * handle 0. */
static struct handle_entry *entry_with(struct handle_map *map, size_t bucket, uintptr_t handle)
{
    struct handle_entry *entry = atomic_load_explicit(&map->buckets[bucket], memory_order_relaxed);
    while (entry && atomic_load_explicit(&entry->handle, memory_order_relaxed) != handle)
        entry = entry->next;
    return entry;
}

/* Returns an unused entry of the bucket, which it adds if there is none. Returns NULL if memory
 * runs out. */
static struct handle_entry *unused_entry(struct handle_map *map, size_t bucket)
{
    struct handle_entry *entry = entry_with(map, bucket, 0);
    if (entry)
        return entry;
    entry = calloc(1, sizeof *entry);
    if (entry) {
        entry->next = atomic_load_explicit(&map->buckets[bucket], memory_order_relaxed);
        atomic_store_explicit(&map->buckets[bucket], entry, memory_order_release);
    }
    return entry;
}

void *handle_add(struct handle_map *map, uintptr_t handle, void *record)
{
    lock_take(&map->lock);
    void *result = handle_find(map, handle);
    struct handle_entry *entry = result ? NULL : unused_entry(map, handle_bucket(handle));
    if (entry) {
        atomic_store_explicit(&entry->record, record, memory_order_relaxed);
        /* Release: whoever finds the handle sees the record, complete. */
        atomic_store_explicit(&entry->handle, handle, memory_order_release);
        result = record;
    }
    lock_release(&map->lock);
    return result;
}

void *handle_remove(struct handle_map *map, uintptr_t handle)
{
    void *record = handle_find(map, handle);
    if (!record)
        return NULL;
    lock_take(&map->lock);
    struct handle_entry *entry = entry_with(map, handle_bucket(handle), handle);
    if (entry) {
        record = atomic_load_explicit(&entry->record, memory_order_relaxed);
        atomic_store_explicit(&entry->handle, 0, memory_order_relaxed);
        atomic_store_explicit(&entry->record, NULL, memory_order_relaxed);
    }
    lock_release(&map->lock);
    return entry ? record : NULL;
}

void handle_remove_if(struct handle_map *map, bool (*should_remove)(void *record))
{
    lock_take(&map->lock);
    for (size_t bucket = 0; bucket < 1 << HANDLE_BITS; bucket++)
        for (struct handle_entry *entry = map->buckets[bucket]; entry; entry = entry->next)
            if (entry->handle && (!should_remove || should_remove(entry->record)))
                atomic_store_explicit(&entry->handle, 0, memory_order_relaxed);
    lock_release(&map->lock);
}
