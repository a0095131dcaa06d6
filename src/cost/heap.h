/* A priority queue for the cost model, which spends most of its time here. */
#ifndef CHOIR_COST_HEAP_H
#define CHOIR_COST_HEAP_H

#include <stdbool.h>
#include <stdlib.h>

struct heap_entry {
    double key;
    int kind, subject;
};

/* Zeroed, it is empty. The least key is at entries[0]. */
struct heap {
    struct heap_entry *entries;
    size_t count, capacity;
};

/* False without memory. */
static inline bool heap_push(struct heap *heap, struct heap_entry entry)
{
    if (heap->count == heap->capacity) {
        size_t capacity = 2 * heap->capacity + 8;
        struct heap_entry *entries = realloc(heap->entries, capacity * sizeof entry);
        if (!entries)
            return false;
        heap->entries = entries;
        heap->capacity = capacity;
    }
    size_t at = heap->count++;
    for (; at && entry.key < heap->entries[(at - 1) / 2].key; at = (at - 1) / 2)
        heap->entries[at] = heap->entries[(at - 1) / 2];
    heap->entries[at] = entry;
    return true;
}

static inline struct heap_entry heap_pop(struct heap *heap)
{
    struct heap_entry *entries = heap->entries;
    struct heap_entry least = entries[0];
    struct heap_entry last = entries[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * child + 1) {
        child += entries[child + 1].key < entries[child].key; /* at worst `last` itself */
        if (last.key <= entries[child].key)
            break;
        entries[at] = entries[child];
    }
    entries[at] = last;
    return least;
}

#endif
