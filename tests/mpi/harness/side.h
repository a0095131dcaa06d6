/* The send or the receive side of a call: a buffer of blocks, the arguments that describe it to
 * MPI, and a mirror that holds what the buffer should, down to its holes and margins. */
#ifndef CHOIR_TESTS_SIDE_H
#define CHOIR_TESTS_SIDE_H

#include "harness/values.h"

enum arrangement {
    IN_ORDER,  /* one block after another */
    DISPLACED, /* in any order, with gaps, on both sides of the buffer's address */
    EACH_OWN   /* likewise, each with its own layout, displaced in bytes */
};

struct block {
    struct layout layout;
    ptrdiff_t amount; /* in values */
    ptrdiff_t origin; /* in bytes from the start of the memory */
};

struct side_arguments {
    void *buffer;
    int count, *counts, *displacements;
    MPI_Count *large_counts;
    MPI_Aint *large_displacements;
    MPI_Datatype type, *types;
};

struct side {
    enum values values;
    int block_count;
    struct block *blocks;
    char *memory, *mirror;
    char *passed; /* what MPI gets in place of `memory`, with the option buffers=; else that */
    size_t bytes;
    struct side_arguments arguments;
};

void side_create(struct side *side, enum values values, enum layout_kind layout,
                 enum arrangement arrangement, const ptrdiff_t *amounts, int block_count,
                 uint64_t seed);
void side_free_types(struct side *side);
void side_destroy(struct side *side);

/* Of a value, in bytes from the start of the memory or the mirror. */
static inline ptrdiff_t side_place(const struct side *side, const struct block *block,
                                   ptrdiff_t index)
{
    return block->origin + layout_place(&block->layout, index) * values_size(side->values);
}

/* Before and after a call: bring the bytes to where MPI gets them, and back. */
void side_upload(const struct side *side);
void side_download(const struct side *side);

/* Fails unless the memory equals the mirror. */
void side_check(const struct side *side, const char *name);

#endif
