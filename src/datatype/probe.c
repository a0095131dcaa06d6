/* Finds the typemap of a datatype whose constructor flatten.c cannot follow, by experiment. It
 * fills a buffer so that each byte holds one base-256 digit of its own offset, and has the host
 * pack one element from it. Doing that once for each digit reveals the offset from which every
 * packed byte came. */
#include "datatype/analysis.h"
#include "host/message.h"

#include <limits.h>
#include <stdlib.h>

static int find_offsets(MPI_Datatype handle, ptrdiff_t lower, size_t extent, size_t *offsets,
                        size_t size)
{
    unsigned char *memory = malloc(extent + size);
    if (!memory)
        return MPI_ERR_NO_MEM;
    unsigned char *packed = memory + extent;
    int error = MPI_SUCCESS;
    for (unsigned shift = 0; !error && shift < 64 && extent >> shift; shift += CHAR_BIT) {
        for (size_t at = 0; at < extent; at++)
            memory[at] = (unsigned char)(at >> shift);
        int position = 0;
        error = host.Pack(displace((char *)memory, -lower), 1, handle, packed, (int)size, &position,
                          message_world);
        for (size_t i = 0; !error && i < size; i++)
            offsets[i] |= (size_t)packed[i] << shift;
    }
    free(memory);
    return error;
}

int probe_layout(MPI_Datatype handle, struct map_store *store, struct map_range *range)
{
    MPI_Count size = 0, lower = 0, extent = 0;
    MPI_Datatype committed;
    if (host.Type_size_x(handle, &size) || host.Type_get_true_extent_x(handle, &lower, &extent) ||
        size > INT_MAX || host.Type_contiguous(1, handle, &committed))
        return MPI_ERR_TYPE;
    host.Type_commit(&committed);
    size_t *offsets = calloc((size_t)size, sizeof *offsets);
    int error =
        offsets ? find_offsets(committed, (ptrdiff_t)lower, (size_t)extent, offsets, (size_t)size)
                : MPI_ERR_NO_MEM;
    struct map_list list = {.store = store};
    for (size_t i = 0; !error && i < (size_t)size; i++)
        map_list_add(&list, (struct map_range){(ptrdiff_t)lower + (ptrdiff_t)offsets[i], 1, NULL});
    *range = map_list_close(&list);
    free(offsets);
    host.Type_free(&committed);
    return error;
}
