/* Finds our record for one of the host's handles, without a lock.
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
    HANDLE_BITS = 12
};

struct handle_entry {
    _Atomic uintptr_t handle;
    void *_Atomic record;
    struct handle_entry *next;
};

/* Zeroed, it is empty. */
struct handle_map {
    struct handle_entry *_Atomic buckets[1 << HANDLE_BITS];
    struct lock lock;
};

static inline size_t handle_bucket(uintptr_t handle)
{
    return (size_t)((uint64_t)handle * 0x9e3779b97f4a7c15U >> (64 - HANDLE_BITS));
}

ALWAYS_INLINE void *handle_find(struct handle_map *map, uintptr_t handle)
{
    struct handle_entry *entry =
        atomic_load_explicit(&map->buckets[handle_bucket(handle)], memory_order_acquire);
    for (; LIKELY(entry); entry = entry->next)
        if (LIKELY(atomic_load_explicit(&entry->handle, memory_order_acquire) == handle))
            return atomic_load_explicit(&entry->record, memory_order_relaxed);
    return NULL;
}

/* Returns the handle's record: `record`, or the one that another thread added first. NULL without
 * memory. */
void *handle_add(struct handle_map *map, uintptr_t handle, void *record);

/* Returns the record that the handle had, or NULL. */
void *handle_remove(struct handle_map *map, uintptr_t handle);

/* Forgets the handles whose records `goes` is true of, or all if that is NULL. */
void handle_remove_some(struct handle_map *map, bool (*goes)(void *record));

#endif
