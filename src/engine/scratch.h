/* A schedule's scratch space. It can grow while in use, so it is a chain of arenas. Between calls
 * the process keeps one spare arena for whoever runs next: the largest that has come back, within a
 * limit. */
#ifndef CHOIR_ENGINE_SCRATCH_H
#define CHOIR_ENGINE_SCRATCH_H

#include <stdbool.h>
#include <stddef.h>

enum {
    LARGEST_SPARE = 8 << 20 /* two parts */
};

struct arena {
    void *block; /* from malloc() */
    struct arena *earlier;
    size_t start; /* the first offset that it serves */
    size_t room;
    _Alignas(64) char memory[];
};

struct scratch {
    struct arena *latest;
    size_t bytes;
};

/* Makes offsets up to `bytes` valid. False without memory. */
bool scratch_cover(struct scratch *scratch, size_t bytes);

/* The same for an empty scratch space that is to be held for long. It leaves the spare arena, which
 * may be far larger, to the others. */
bool scratch_reserve(struct scratch *scratch, size_t bytes);

void scratch_return(struct scratch *scratch);

static inline char *scratch_at(const struct scratch *scratch, size_t offset)
{
    struct arena *arena = scratch->latest;
    while (arena && arena->start > offset)
        arena = arena->earlier;
    static char nothing[1]; /* for an empty span */
    return arena ? arena->memory + (offset - arena->start) : nothing;
}

/* What it holds is no longer needed, so the same space may be covered anew. */
static inline void scratch_reuse(struct scratch *scratch)
{
    scratch->bytes = 0;
}

#endif
