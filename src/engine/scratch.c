/* Allocates the arenas of scratch spaces, and keeps the process's one spare arena. */
#include "engine/scratch.h"

#include "base/arithmetic.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

static struct arena *_Atomic spare;

/* This aligns the arena by hand. Before glibc 2.38, aligned_alloc() cannot reuse a freed block of
 * the same size, so the heap would grow with every call. */
static struct arena *make_arena(size_t bytes)
{
    char *block = malloc(sizeof(struct arena) + bytes + _Alignof(struct arena));
    if (!block)
        return NULL;
    struct arena *arena = (void *)(block + -(uintptr_t)block % _Alignof(struct arena));
    *arena = (struct arena){.block = block, .room = bytes};
    return arena;
}

static void free_arena(struct arena *arena)
{
    if (arena)
        free(arena->block);
}

static struct arena *take_arena(size_t bytes)
{
    struct arena *arena = atomic_exchange(&spare, NULL);
    if (arena && arena->room >= bytes)
        return arena;
    free_arena(arena);
    return make_arena(bytes);
}

bool scratch_cover(struct scratch *scratch, size_t bytes)
{
    if (bytes <= scratch->bytes)
        return true;
    struct arena *arena = scratch->latest;
    if (!arena || bytes - arena->start > arena->room) {
        arena = take_arena(bytes - scratch->bytes);
        if (!arena)
            return false;
        arena->earlier = scratch->latest;
        arena->start = scratch->bytes;
    }
    *scratch = (struct scratch){arena, bytes};
    return true;
}

bool scratch_reserve(struct scratch *scratch, size_t bytes)
{
    if (!bytes)
        return true;
    struct arena *arena = make_arena(bytes);
    if (arena)
        *scratch = (struct scratch){arena, bytes};
    return arena != NULL;
}

void scratch_return(struct scratch *scratch)
{
    struct arena *largest = scratch->latest ? atomic_exchange(&spare, NULL) : NULL;
    while (scratch->latest) {
        struct arena *arena = scratch->latest;
        scratch->latest = arena->earlier;
        bool wins = arena->room <= LARGEST_SPARE && (!largest || arena->room > largest->room);
        free_arena(wins ? largest : arena);
        largest = wins ? arena : largest;
    }
    if (largest)
        free_arena(atomic_exchange(&spare, largest));
    scratch->bytes = 0;
}
