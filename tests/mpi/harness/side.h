/* The send or the receive side of a call: a buffer of blocks, the arguments that describe it to
 * MPI, and a mirror that holds what the buffer should, down to its holes and margins. */
#ifndef CHOIR_TESTS_SIDE_H
#define CHOIR_TESTS_SIDE_H

#include "harness/values.h"

enum arrangement {
    IN_ORDER,  /* one block after another */
    DISPLACED, /* in any order, with gaps, on both sides of the buffer's address */
    EACH_OWN   /* as DISPLACED, but each block has its own layout and a displacement in bytes */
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
    /* The memory that MPI gets. It is `memory` unless the option buffers= puts it elsewhere. */
    char *passed;
    size_t bytes;
    struct side_arguments arguments;
};

void side_create(struct side *side, enum values values, enum layout_kind layout,
                 enum arrangement arrangement, const ptrdiff_t *amounts, int block_count,
                 uint64_t seed);
void side_free_types(struct side *side);
void side_destroy(struct side *side);

/* Returns where a value of the block lies, in bytes from the start of the memory or the mirror. */
static inline ptrdiff_t side_place(const struct side *side, const struct block *block,
                                   ptrdiff_t index)
{
    return block->origin + layout_place(&block->layout, index) * values_size(side->values);
}

/* side_upload() copies `memory` to `passed` before a call, and side_download() copies it back
 * afterwards. They do nothing if the two are the same. */
void side_upload(const struct side *side);
void side_download(const struct side *side);

/* Fails unless the memory equals the mirror. */
void side_check(const struct side *side, const char *name);

#endif
