/* Implements side.h: places the blocks of a buffer, builds the MPI arguments for them, and compares
 * the buffer with its mirror. */
#include "harness/side.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>

#define MARGIN 64

static ptrdiff_t elements_of(const struct block *block)
{
    /* An empty type holds no data whatever its count, so any count will do. */
    return block->layout.values ? block->amount / block->layout.values : 3;
}

static enum layout_kind own_layout(enum layout_kind layout, ptrdiff_t amount, uint64_t *seed)
{
    if (layout == LAYOUT_PLAIN)
        return layout;
    return amount == 0 && draw(seed, 2) ? LAYOUT_EMPTY : draw(seed, FIXED_LAYOUT_COUNT);
}

/* Sets the displacements, from 0, and returns where the last block ends. */
static ptrdiff_t arrange_blocks(struct side *side, enum arrangement arrangement, uint64_t *seed)
{
    int count = side->block_count;
    int first = arrangement == IN_ORDER ? 0 : draw(seed, count);
    int step = arrangement == IN_ORDER || draw(seed, 2) ? 1 : count - 1;
    int gaps = arrangement == IN_ORDER ? 1 : 1 + 2 * draw(seed, 2);
    ptrdiff_t end = 0;
    for (int turn = 0; turn < count; turn++) {
        int i = (first + turn * step) % count;
        const struct block *block = &side->blocks[i];
        ptrdiff_t before = draw(seed, gaps), after = elements_of(block);
        if (arrangement == EACH_OWN && block->layout.kind != LAYOUT_PLAIN) {
            before = layout_reach(&block->layout, 0);
            after = layout_reach(&block->layout, after);
        }
        side->arguments.large_displacements[i] = end + before;
        end += before + after;
    }
    return end;
}

static void allocate_arguments(struct side_arguments *arguments, size_t count)
{
    arguments->counts = allocate(count, sizeof(int));
    arguments->displacements = allocate(count, sizeof(int));
    arguments->large_counts = allocate(count, sizeof(MPI_Count));
    arguments->large_displacements = allocate(count, sizeof(MPI_Aint));
    arguments->types = allocate(count, sizeof(MPI_Datatype));
}

/* Returns the memory that MPI is to get. With the option buffers=device, half of the buffers come
 * from a CUDA driver. With buffers=mapped they come from mmap(), which choir cannot tell from a
 * GPU's memory. */
static char *place_buffer(const struct side *side, enum layout_kind layout, uint64_t seed)
{
    const char *kind = option_text("buffers", "");
    char *place = side->memory;
    /* Open MPI takes MPI_BOTTOM for host memory. */
    if (!*kind || mix(seed, 77) >> 40 & 1 ||
        (layout == LAYOUT_BOTTOM && strcmp(kind, "device") == 0))
        return place;
    int (*allocate_on_device)(char **, size_t) = dlsym(RTLD_DEFAULT, "cuMemAlloc_v2");
    if (strcmp(kind, "device") == 0)
        expect(allocate_on_device && !allocate_on_device(&place, side->bytes), "no device memory");
    else
        place = mmap(NULL, side->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return place;
}

static void move(void *to, const void *from, size_t bytes)
{
    if (to == from)
        return;
    int (*copy)(void *, const void *, size_t, void *) = dlsym(RTLD_DEFAULT, "cuMemcpyAsync");
    if (copy)
        copy(to, from, bytes, NULL);
    else
        memcpy(to, from, bytes);
}

void side_upload(const struct side *side)
{
    move(side->passed, side->memory, side->bytes);
}

void side_download(const struct side *side)
{
    move(side->memory, side->passed, side->bytes);
}

void side_create(struct side *side, enum values values, enum layout_kind kind,
                 enum arrangement arrangement, const ptrdiff_t *amounts, int block_count,
                 uint64_t seed)
{
    *side = (struct side){.values = values, .block_count = block_count};
    struct side_arguments *arguments = &side->arguments;
    bool own = arrangement == EACH_OWN;
    allocate_arguments(arguments, (size_t)block_count);
    side->blocks = allocate((size_t)block_count, sizeof *side->blocks);
    for (int i = 0; i < block_count; i++) {
        side->blocks[i].amount = amounts[i];
        side->blocks[i].layout = layout_of(own ? own_layout(kind, amounts[i], &seed) : kind, 0);
    }

    ptrdiff_t size = values_size(values), end = arrange_blocks(side, arrangement, &seed);
    struct layout whole = layout_of(own ? LAYOUT_PLAIN : kind, end);
    ptrdiff_t reach = layout_reach(&whole, end) * size;
    ptrdiff_t start = MARGIN + draw(&seed, 8) * size + (whole.extent < 0 ? reach : 0);
    side->bytes = (size_t)(start + (whole.extent < 0 ? 0 : reach) + MARGIN);
    side->memory = allocate(side->bytes, 1);
    side->mirror = allocate(side->bytes, 1);
    side->passed = place_buffer(side, kind, seed);

    ptrdiff_t shift = arrangement != IN_ORDER && draw(&seed, 4) == 0 ? end / 2 : 0;
    char *buffer = side->passed + start + shift * whole.extent * size;
    for (int i = 0; i < block_count; i++) {
        struct block *block = &side->blocks[i];
        MPI_Aint *displacement = &arguments->large_displacements[i];
        block->layout = own ? block->layout : whole;
        block->origin = start + *displacement * whole.extent * size;
        *displacement = (*displacement - shift) * (own ? size : 1);
        arguments->displacements[i] = (int)*displacement;
        arguments->large_counts[i] = arguments->counts[i] = (int)elements_of(block);
        arguments->types[i] = own || i == 0
                                  ? layout_datatype(&block->layout, values_datatype(values), buffer)
                                  : values_datatype(values);
    }
    arguments->buffer = whole.kind == LAYOUT_BOTTOM ? MPI_BOTTOM : buffer;
    arguments->count = arguments->counts[0];
    arguments->type = arguments->types[0];
}

void side_free_types(struct side *side)
{
    /* The array stays as it is, since a call in flight may still read it. */
    if (side->arguments.type == MPI_DATATYPE_NULL)
        return;
    for (int i = 0; i < side->block_count; i++) {
        MPI_Datatype type = side->arguments.types[i];
        if (type != values_datatype(side->values))
            MPI_Type_free(&type);
    }
    side->arguments.type = MPI_DATATYPE_NULL;
}

void side_destroy(struct side *side)
{
    side_free_types(side);
    free(side->arguments.counts);
    free(side->arguments.displacements);
    free(side->arguments.large_counts);
    free(side->arguments.large_displacements);
    free(side->arguments.types);
    free(side->blocks);
    if (side->passed != side->memory && strcmp(option_text("buffers", ""), "mapped") == 0)
        munmap(side->passed, side->bytes);
    free(side->memory);
    free(side->mirror);
}

void side_check(const struct side *side, const char *name)
{
    if (memcmp(side->memory, side->mirror, side->bytes) == 0)
        return;
    ptrdiff_t at = 0, size = values_size(side->values);
    while (side->memory[at] == side->mirror[at])
        at++;
    for (int b = 0; b < side->block_count; b++)
        for (ptrdiff_t i = 0; i < side->blocks[b].amount; i++) {
            ptrdiff_t place = side_place(side, &side->blocks[b], i);
            expect(at < place || at >= place + size, "%s buffer: value %td of block %d is wrong",
                   name, i, b);
        }
    expect(false, "%s buffer: byte %td, in a hole or a margin, was overwritten", name, at);
}
