/* Scratch space: the temporary memory of a schedule, addressed by offset. A schedule may ask for
 * more while it runs, and data must not move then, so the space is a chain of arenas.
 *
 * Between calls the process keeps one spare arena for the next call of any run, so that repeated
 * calls do not allocate. It is the largest one that has been returned, up to LARGEST_SPARE. */
#ifndef CHOIR_ENGINE_SCRATCH_H
#define CHOIR_ENGINE_SCRATCH_H

#include <stdbool.h>
#include <stddef.h>

enum {
    /* Twice the size of a part of a long call (PART_BYTES). */
    LARGEST_SPARE = 8 << 20
};

struct arena {
    /* The address that malloc() returned. The arena is aligned inside that allocation. */
    void *block;
    struct arena *earlier;
    size_t start; /* the first offset that it serves */
    size_t room;
    _Alignas(64) char memory[];
};

/* A zeroed struct is an empty scratch space. */
struct scratch {
    struct arena *latest;
    /* The offsets below this are valid. */
    size_t bytes;
};

/* Makes all offsets below `bytes` valid, and borrows the spare arena if more memory is needed.
 * Existing data stays in place. Returns false if memory runs out. */
bool scratch_cover(struct scratch *scratch, size_t bytes);

/* Allocates exactly `bytes` for an empty scratch space that will be held for long. Unlike
 * scratch_cover() it does not take the spare arena, which may be far larger and which other runs
 * need. Returns false if memory runs out. */
bool scratch_reserve(struct scratch *scratch, size_t bytes);

/* Empties the scratch space. Its largest arena may become the spare one, and the others are
 * freed. */
void scratch_return(struct scratch *scratch);

static inline char *scratch_at(const struct scratch *scratch, size_t offset)
{
    struct arena *arena = scratch->latest;
    while (arena && arena->start > offset)
        arena = arena->earlier;
    static char nothing[1]; /* for an empty span */
    return arena ? arena->memory + (offset - arena->start) : nothing;
}

/* Discards the contents but keeps the arenas, so that scratch_cover() can use them again. */
static inline void scratch_reuse(struct scratch *scratch)
{
    scratch->bytes = 0;
}

#endif
