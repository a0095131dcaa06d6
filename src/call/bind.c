/* Gives a call a flat input and a flat output: the program's own buffers where they are that
 * already, and staged copies where not. */
#include "call/call.h"

#include <stdlib.h>

/* Stands in for a buffer that this rank does not have. */
static char nothing;

/* One block of a view, as the program described it. */
static struct staged_part listed_part(const struct arguments *given, const struct view *view,
                                      int rank)
{
    const struct side *side = view->side;
    struct staged_part part = {view->buffer, (size_t)side_count(given, side, rank), view->type};
    if (!part.count)
        return part;
    if (!part.type)
        part.type = handle_find(&datatypes, (uintptr_t)side->types[rank]);
    ptrdiff_t unit = view->type ? view->type->extent : 1;
    part.buffer = displace(part.buffer, side_place(given, side, rank) * unit);
    return part;
}

/* False if some block is scattered. */
static bool list_flat_blocks(const struct call *call, const struct arguments *given,
                             const struct view *view, struct block *blocks)
{
    for (int rank = 0; rank < call->communicator->size; rank++) {
        struct staged_part part = listed_part(given, view, rank);
        blocks[rank] = (struct block){0, 0};
        if (!part.count)
            continue;
        if (!datatype_is_flat(part.type, part.count))
            return false;
        blocks[rank] = (struct block){displace(part.buffer, part.type->true_lower) - view->buffer,
                                      part.count * part.type->size};
    }
    return true;
}

static char *stage_list(const struct call *call, const struct arguments *given,
                        const struct view *view, struct block *blocks, struct staging **staging)
{
    int ranks = call->communicator->size;
    *staging = staging_create(ranks, view->bytes);
    for (int rank = 0; *staging && rank < ranks; rank++) {
        struct staged_part part = listed_part(given, view, rank);
        size_t offset = staging_add(*staging, part.buffer, part.count, part.type);
        blocks[rank] = (struct block){(ptrdiff_t)offset, (*staging)->bytes - offset};
    }
    return *staging ? (*staging)->data : NULL;
}

/* A gather that fills only the start of each of the root's blocks. */
static char *stage_short_blocks(const struct call *call, const struct view *view,
                                struct staging **staging)
{
    int ranks = call->communicator->size;
    size_t bytes = call->problem.shape.bytes;
    *staging = staging_create(ranks, (size_t)ranks * bytes);
    for (int rank = 0; *staging && rank < ranks; rank++)
        staging_add(*staging,
                    displace(view->buffer, rank * (ptrdiff_t)view->count * view->type->extent),
                    bytes / view->type->size, view->type);
    return *staging ? (*staging)->data : NULL;
}

/* Sets call->error if there is no memory. With `copy`, even a flat buffer is staged. */
static inline char *bind_view(struct call *call, const struct arguments *given,
                              const struct view *view, bool copy, struct block *blocks,
                              struct staging **staging)
{
    if (view->spread == ABSENT || (!view->bytes && view->spread != LISTED_BLOCKS))
        return &nothing;
    char *data = NULL;
    if (view->spread == LISTED_BLOCKS && view->side->places) {
        if (!copy && list_flat_blocks(call, given, view, blocks))
            return view->buffer;
        data = stage_list(call, given, view, blocks, staging);
    } else if (given->collective == GATHER && view->bytes != call->problem.shape.bytes) {
        data = stage_short_blocks(call, view, staging);
    } else {
        size_t count = view->count;
        count *= view->spread == EQUAL_BLOCKS ? (size_t)call->communicator->size : 1;
        if (!copy && datatype_is_flat(view->type, count))
            return displace(view->buffer, view->type->true_lower);
        if ((*staging = staging_create(1, count * view->type->size)))
            data = (*staging)->data + staging_add(*staging, view->buffer, count, view->type);
    }
    if (!*staging)
        call->error = MPI_ERR_NO_MEM;
    return data;
}

static struct block *room_for_blocks(struct call *call)
{
    size_t ranks = (size_t)call->communicator->size;
    if (ranks <= FEW_RANKS)
        return call->few_blocks;
    call->allocated_blocks = malloc(2 * ranks * sizeof(struct block));
    return call->allocated_blocks;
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
    struct direct *buffers = &call->direct;
    if (collective == SCATTER || collective == SCATTERV) {
        buffers->output = displace(buffers->input, own_offset(problem, problem->input_blocks));
        return;
    }
    problem->in_place = collective_reduces(collective);
    buffers->input = buffers->output;
    if (!problem->in_place)
        buffers->input = displace(buffers->input, own_offset(problem, problem->output_blocks));
    if (call->staged_output)
        call->staged_output->packs = true;
}

static void bind_buffers(struct call *call, const struct arguments *given, struct block *in_blocks,
                         struct block *out_blocks)
{
    enum collective collective = given->collective;
    bool exchanges = collective >= ALLTOALL && collective <= ALLTOALLW;
    bool shifts = collective == REDUCE_SCATTER || collective == REDUCE_SCATTER_BLOCK;
    bool shares = call->in_place && !exchanges && !shifts;
    if (call->in_place && exchanges)
        call->send = call->receive;
    if (shares && collective_reduces(collective))
        call->send.spread = ABSENT;
    if (call->send.spread == LISTED_BLOCKS)
        call->problem.input_blocks = in_blocks;
    if (call->receive.spread == LISTED_BLOCKS)
        call->problem.output_blocks = out_blocks;
    if (collective == REDUCE_SCATTER)
        list_scattered_blocks(call, given, in_blocks);

    call->direct.input = bind_view(call, given, &call->send, call->in_place && exchanges, in_blocks,
                                   &call->staged_input);
    call->direct.output = bind_view(call, given, &call->receive, call->in_place && shifts,
                                    out_blocks, &call->staged_output);
    if (call->error)
        return;
    if (call->staged_input)
        call->staged_input->packs = true;
    if (call->staged_output) {
        call->staged_output->packs = collective == BCAST && given->root == call->problem.rank;
        call->staged_output->unpacks = !call->staged_output->packs;
    }
    if (shares)
        share_buffer(call, collective);
}

int call_bind(struct call *call, const struct arguments *given)
{
    call->staged_input = call->staged_output = NULL;
    call->allocated_blocks = NULL;
    call->counted = job.settings.report && !given->internal;
    call->holds_combiner = collective_reduces(given->collective) && call->runner != RUN_LOCAL &&
                           !call->combiner.reduction.kernel;
    if (call->holds_combiner && (call->error = combiner_prepare(&call->combiner)))
        return call->error;

    struct block *blocks = call->few_blocks;
    bool listed = call->send.spread == LISTED_BLOCKS || call->receive.spread == LISTED_BLOCKS;
    if (listed && !(blocks = room_for_blocks(call)))
        return call->error = MPI_ERR_NO_MEM;
    bind_buffers(call, given, blocks, listed ? blocks + call->communicator->size : blocks);
    return call->error;
}

void call_release(struct call *call)
{
    if (call->holds_combiner)
        combiner_release(&call->combiner);
    if (call->staged_input || call->staged_output || call->allocated_blocks) {
        staging_destroy(call->staged_input);
        staging_destroy(call->staged_output);
        free(call->allocated_blocks);
    }
}
