/* A hash table from the host's handles, such as communicators and datatypes, to choir's records for
 * them. Looking a handle up takes no lock; adding and removing do. The handle 0 is reserved.
 *
 * Entries are reused within their bucket and never freed, so a reader can always walk a chain. A
 * handle must not be removed while another thread looks for that same handle. */
#ifndef CHOIR_BASE_HANDLE_MAP_H
#define CHOIR_BASE_HANDLE_MAP_H

#include "base/compiler.h"
#include "base/lock.h"

#include <stddef.h>
#include <stdint.h>

enum {
    HANDLE_BITS = 12 /* a map has 2^HANDLE_BITS buckets */
};

struct handle_entry {
    _Atomic uintptr_t handle;
    void *_Atomic record;
    struct handle_entry *next;
};

/* A zeroed map is empty. */
struct handle_map {
    struct handle_entry *_Atomic buckets[1 << HANDLE_BITS];
    struct lock lock;
};

static inline size_t handle_bucket(uintptr_t handle)
{
    return (size_t)((uint64_t)handle * 0x9e3779b97f4a7c15U >> (64 - HANDLE_BITS));
}

/* Returns the handle's record, or NULL if it has none. */
ALWAYS_INLINE void *handle_find(struct handle_map *map, uintptr_t handle)
{
    struct handle_entry *entry =
        atomic_load_explicit(&map->buckets[handle_bucket(handle)], memory_order_acquire);
    for (; LIKELY(entry); entry = entry->next)
        if (LIKELY(atomic_load_explicit(&entry->handle, memory_order_acquire) == handle))
            return atomic_load_explicit(&entry->record, memory_order_relaxed);
    return NULL;
}

/* Adds a record for the handle, unless it has one already, as when another thread was first.
 * Returns the record that the handle then has, or NULL if memory runs out. */
void *handle_add(struct handle_map *map, uintptr_t handle, void *record);

/* Removes a handle. Returns the record that it had, or NULL. */
void *handle_remove(struct handle_map *map, uintptr_t handle);

/* Removes each handle for whose record `should_remove` returns true, or all handles if that is
 * NULL. The function is called with the map's lock held. */
void handle_remove_if(struct handle_map *map, bool (*should_remove)(void *record));

#endif
