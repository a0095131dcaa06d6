/* Gives a call its input and its output, as cursors into the program's own buffers. */
#include "call/at_once.h"

#include <stdlib.h>

/* Stands in for a buffer that this rank does not have. */
static char nothing;

/* False without memory. */
static bool hold(struct call *call, struct datatype *type)
{
    struct holdings *held = &call->held;
    /* Without threads, nobody can free a type during a blocking call but a program's function,
     * and then the combiner holds it. */
    if (call->form == BLOCKING && !job.threads)
        return true;
    if (held->type_count == LENGTH(held->few_types) && held->types == held->few_types) {
        size_t most = (size_t)call->send.blocks + (size_t)call->receive.blocks;
        struct datatype **types = malloc(most * sizeof(struct datatype *));
        if (!types)
            return false;
        held->types = memcpy(types, held->few_types, sizeof held->few_types);
    }
    datatype_hold(type);
    held->types[held->type_count++] = type;
    return true;
}

static struct cursor array_cursor(struct call *call, const struct view *view, bool flat)
{
    char *start = displace(view->buffer, view->type->portion.offset);
    if (flat)
        return cursor_flat(start);
    hold(call, view->type);
    return (struct cursor){start, view->type->array, 0};
}

/* The blocks of a v call are parts of one array. */
static struct cursor bind_counted(struct call *call, const struct arguments *given,
                                  const struct view *view, struct block *blocks)
{
    ptrdiff_t size = (ptrdiff_t)view->type->size;
    for (int rank = 0; rank < view->blocks; rank++) {
        size_t bytes = (size_t)(side_count(given, view->side, rank) * size);
        blocks[rank] =
            (struct block){bytes ? side_place(given, view->side, rank) * size : 0, bytes};
    }
    return array_cursor(call, view, view->type->dense);
}

static struct portion typed_block(const struct arguments *given, const struct side *side, int rank,
                                  struct datatype **type)
{
    size_t count = (size_t)side_count(given, side, rank);
    if (!count)
        return (struct portion){0};
    *type = handle_find(&datatypes, (uintptr_t)side->types[rank]);
    return portion_at(datatype_elements(*type, count), side_place(given, side, rank));
}

/* Those of an alltoallw have a type each. If any is scattered, they become one list. */
static struct cursor bind_typed(struct call *call, const struct arguments *given,
                                const struct view *view, struct block *blocks)
{
    int ranks = view->blocks;
    struct datatype *type = NULL;
    bool flat = true;
    for (int rank = 0; flat && rank < ranks; rank++) {
        struct portion block = typed_block(given, view->side, rank, &type);
        blocks[rank] = (struct block){block.size ? block.offset : 0, block.size};
        flat = !block.map;
    }
    if (flat)
        return cursor_flat(view->buffer);
    struct short_list *few = &call->held.short_lists[view == &call->receive];
    struct typemap *list = &few->map;
    if (ranks <= FEW_RANKS)
        *list = (struct typemap){.entries = few->entries, .maps = few->maps};
    else if (!(list = typemap_empty_list(&call->held.maps, (size_t)ranks)))
        return cursor_flat(&nothing);
    list->entries[0].position = 0;
    for (int rank = 0; rank < ranks; rank++) {
        struct portion block = typed_block(given, view->side, rank, &type);
        blocks[rank] = (struct block){(ptrdiff_t)list->entries[list->count].position, block.size};
        typemap_append(list, block);
        if (block.map && !hold(call, type))
            call->error = MPI_ERR_NO_MEM;
    }
    return (struct cursor){view->buffer, list, 0};
}

/* A gather or alltoall that fills only the start of each block, by an algorithm that must have
 * them side by side. */
static struct cursor bind_short_blocks(struct call *call, const struct view *view)
{
    struct cursor cursor = array_cursor(call, view, view->type->dense);
    struct portion start = {0, call->problem.shape.bytes, cursor.map};
    if (start.size)
        cursor.map =
            typemap_loop(&call->held.maps, start, (ptrdiff_t)view->count * view->type->extent);
    return cursor;
}

static inline struct cursor bind_view(struct call *call, const struct arguments *given,
                                      const struct view *view, struct block *blocks)
{
    if (view->spread == ABSENT || (!view->bytes && view->spread != LISTED_BLOCKS))
        return cursor_flat(&nothing);
    if (view->spread == LISTED_BLOCKS && view->side->places)
        return (view->type ? bind_counted : bind_typed)(call, given, view, blocks);
    if (view->spread == EQUAL_BLOCKS && !collective_reduces(given->collective) &&
        view->bytes != call->problem.shape.bytes && !call->takes_shorter)
        return bind_short_blocks(call, view);
    size_t blocks_count = view->spread == EQUAL_BLOCKS ? (size_t)view->blocks : 1;
    return array_cursor(call, view, datatype_is_flat(view->type, blocks_count * view->count));
}

static void list_scattered_blocks(const struct call *call, const struct arguments *given,
                                  struct block *blocks)
{
    ptrdiff_t offset = 0;
    for (int rank = 0; rank < call->communicator->size; rank++) {
        size_t bytes = (size_t)side_count(given, &given->send, rank) * call->send.type->size;
        blocks[rank] = (struct block){offset, bytes};
        offset += (ptrdiff_t)bytes;
    }
}

static ptrdiff_t own_offset(struct problem *problem, const struct block *blocks)
{
    if (!blocks)
        return (ptrdiff_t)((size_t)problem->rank * problem->shape.bytes);
    problem->own_bytes = blocks[problem->rank].bytes;
    return blocks[problem->rank].offset;
}

/* The calls that read and write one buffer, or one block of it. */
static void share_buffer(struct call *call, enum collective collective)
{
    struct problem *problem = &call->problem;
    struct shm_call *buffers = &call->shm;
    if (collective_family(collective) == FAMILY_SCATTER) {
        buffers->output = cursor_at(buffers->input, own_offset(problem, problem->input_blocks));
        return;
    }
    problem->in_place = collective_reduces(collective);
    buffers->input = buffers->output;
    if (!problem->in_place)
        buffers->input = cursor_at(buffers->input, own_offset(problem, problem->output_blocks));
}

/* An alltoall in place. A schedule that forwards equal blocks needs their old contents elsewhere.
 * Such a schedule applies only to calls of a few MiB. */
static void swap_in_place(struct call *call)
{
    struct problem *problem = &call->problem;
    problem->in_place = call->runner != RUN_SCHEDULE || call->algorithm->flags & SWAPS_IN_PLACE;
    if (problem->in_place) {
        call->shm.input = call->shm.output;
        problem->input_blocks = problem->output_blocks;
        return;
    }
    if (!(call->held.stand_in = malloc((size_t)call->communicator->size * call->receive.bytes + 1)))
        call->error = MPI_ERR_NO_MEM;
    call->shm.input = cursor_flat(call->held.stand_in);
}

static void bind_buffers(struct call *call, const struct arguments *given, struct block *in_blocks,
                         struct block *out_blocks)
{
    enum collective collective = given->collective;
    bool swaps = call->in_place && collective_family(collective) == FAMILY_ALLTOALL;
    bool shifts = call->in_place && collective_family(collective) == FAMILY_REDUCE_SCATTER;
    bool shares = call->in_place && !swaps && !shifts;
    if (swaps || (shares && collective_reduces(collective)))
        call->send.spread = ABSENT;
    if (call->send.spread == LISTED_BLOCKS)
        call->problem.input_blocks = in_blocks;
    if (call->receive.spread == LISTED_BLOCKS)
        call->problem.output_blocks = out_blocks;
    if (collective == REDUCE_SCATTER)
        list_scattered_blocks(call, given, in_blocks);

    call->shm.input = bind_view(call, given, &call->send, in_blocks);
    call->shm.output =
        shifts ? call->shm.input : bind_view(call, given, &call->receive, out_blocks);
    call->problem.overwrites_input = shifts;
    if (swaps)
        swap_in_place(call);
    if (call->takes_shorter && call->receive.spread == EQUAL_BLOCKS)
        call->problem.room = call->receive.bytes;
    if (collective_family(collective) == FAMILY_ALLGATHER && !shares &&
        call->send.bytes < (collective == ALLGATHER ? call->receive.bytes
                                                    : out_blocks[call->problem.rank].bytes)) {
        call->short_input = call->shm.input;
        call->short_bytes = call->send.bytes;
        shares = true;
    }
    if (shares)
        share_buffer(call, collective);
}

int call_bind(struct call *call, const struct arguments *given)
{
    struct holdings *held = &call->held;
    held->maps = (struct map_store){NULL, false};
    held->stand_in = NULL;
    held->messages = NULL;
    held->blocks = held->few_blocks;
    held->types = held->few_types;
    held->type_count = 0;
    call->short_bytes = 0;
    call->counted = job.settings.report && !given->internal;
    call->site = given->site;
    if (call->counted)
        call->kind = call_data_kind(call, given);
    call->holds_combiner = collective_reduces(given->collective) && call->runner != RUN_LOCAL &&
                           !call->combiner.reduction.kernel;
    if (call->holds_combiner &&
        (call->error = combiner_prepare(&call->combiner, call->problem.shape.bytes)))
        return call->error;

    if (call->runner == RUN_AT_ONCE)
        return call->error = at_once_prepare(call, given);

    size_t ranks = larger((size_t)call->send.blocks, (size_t)call->receive.blocks);
    bool listed = call->send.spread == LISTED_BLOCKS || call->receive.spread == LISTED_BLOCKS;
    if (listed && ranks > FEW_RANKS && !(held->blocks = malloc(2 * ranks * sizeof(struct block))))
        return call->error = MPI_ERR_NO_MEM;
    bind_buffers(call, given, held->blocks, listed ? held->blocks + ranks : held->blocks);
    if (held->maps.failed)
        call->error = MPI_ERR_NO_MEM;
    return call->error;
}

void call_release(struct call *call)
{
    struct holdings *held = &call->held;
    if (call->holds_combiner)
        combiner_release(&call->combiner);
    for (size_t i = 0; i < held->type_count; i++)
        datatype_release(held->types[i]);
    if (held->types != held->few_types)
        free(held->types);
    if (held->blocks != held->few_blocks)
        free(held->blocks);
    if (held->stand_in)
        free(held->stand_in);
    if (held->messages)
        at_once_free(held->messages);
    if (held->maps.maps)
        map_store_free(&held->maps);
}
