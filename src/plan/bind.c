/* Works out where a plan's input and output lie, relative to the start of the program's buffers. It
 * turns counts, displacements and datatypes into cursors and lists of blocks, and resolves
 * MPI_IN_PLACE. The algorithms then deal only with offsets into packed bytes.
 *
 * In a job with GPUs the plan is laid out for bounce buffers instead, in which all data lies
 * packed: see call/bounce.h. */
#include "plan/plan.h"

#include <stdlib.h>

/* Returns a cursor over an array of the view's datatype. `flat` says that its bytes are adjacent,
 * so that the cursor needs no typemap. */
static struct cursor array_cursor(const struct arguments *given, const struct view *view, bool flat)
{
    if (may_be_on_gpu(given))
        return cursor_flat(NULL);
    return (struct cursor){displace(NULL, view->type->one_element.offset),
                           flat ? NULL : view->type->array, 0};
}

/* Fills in `blocks` for one side of a v call, and returns the cursor that their offsets refer to.
 * The blocks all have one datatype, so they are ranges of one array. */
static struct cursor bind_counted(const struct arguments *given, const struct view *view,
                                  const struct side *side, struct block *blocks)
{
    ptrdiff_t size = (ptrdiff_t)view->type->size;
    bool packs = may_be_on_gpu(given) || !side->displacements;
    for (ptrdiff_t rank = 0, end = 0; rank < view->blocks; rank++) {
        ptrdiff_t bytes = (ptrdiff_t)side_count(given, side, (int)rank) * size;
        ptrdiff_t displacement = packs   ? end
                                 : bytes ? side_displacement(given, side, (int)rank) * size
                                         : 0;
        blocks[rank] = (struct block){displacement, (size_t)bytes};
        end += bytes;
    }
    return array_cursor(given, view, view->type->dense);
}

static struct map_range typed_block(const struct arguments *given, const struct side *side,
                                    int rank)
{
    size_t count = (size_t)side_count(given, side, rank);
    if (!count)
        return (struct map_range){0};
    const struct datatype *type = handle_find(&datatypes, (uintptr_t)side->types[rank]);
    return map_range_at(datatype_elements(type, count), side_displacement(given, side, rank));
}

/* Fills in `blocks` for one side of an alltoallw, where each block has its own datatype, and
 * returns the cursor that their offsets refer to. If any block has gaps, all are joined into one
 * typemap. */
static struct cursor bind_typed(struct plan *plan, const struct arguments *given, int ranks,
                                const struct side *side, struct block *blocks)
{
    bool flat = true;
    for (int rank = 0; flat && rank < ranks; rank++) {
        struct map_range block = typed_block(given, side, rank);
        blocks[rank] = (struct block){block.size ? block.offset : 0, block.size};
        flat = !block.map;
    }
    struct typemap *list = flat ? NULL : typemap_empty_list(&plan->maps, (size_t)ranks);
    if (!list)
        return cursor_flat(NULL);
    plan->bytes += (size_t)ranks * (sizeof *list->entries + sizeof(struct typemap *));
    list->entries[0].position = 0;
    for (int rank = 0; rank < ranks; rank++) {
        struct map_range block = typed_block(given, side, rank);
        blocks[rank] = (struct block){(ptrdiff_t)list->entries[list->count].position, block.size};
        typemap_append(list, block);
    }
    return (struct cursor){NULL, list, 0};
}

/* Returns the cursor for a gather or alltoall that fills only the start of each receive block, if
 * its algorithm needs the blocks to be adjacent. The cursor skips the rest of each block. */
static struct cursor bind_short_blocks(struct plan *plan, const struct arguments *given,
                                       const struct view *view)
{
    struct cursor cursor = array_cursor(given, view, view->type->dense);
    struct map_range start = {0, plan->problem.shape.bytes, cursor.map};
    ptrdiff_t each = may_be_on_gpu(given) ? (ptrdiff_t)view->type->size : view->type->extent;
    if (start.size)
        cursor.map = typemap_loop(&plan->maps, start, (ptrdiff_t)view->count * each);
    return cursor;
}

/* Returns the cursor for one side of the call, and fills in `blocks` if it has displacements. */
static struct cursor bind_view(struct plan *plan, const struct arguments *given,
                               const struct view *view, const struct side *side,
                               struct block *blocks)
{
    if (view->spread == ABSENT || (!view->bytes && view->spread != LISTED_BLOCKS))
        return cursor_flat(NULL);
    if (view->spread == LISTED_BLOCKS && side->displacements)
        return view->type ? bind_counted(given, view, side, blocks)
                          : bind_typed(plan, given, view->blocks, side, blocks);
    if (view->spread == EQUAL_BLOCKS && !collective_reduces(given->collective) &&
        view->bytes != plan->problem.shape.bytes && !plan->takes_shorter)
        return bind_short_blocks(plan, given, view);
    size_t blocks_count = view->spread == EQUAL_BLOCKS ? (size_t)view->blocks : 1;
    return array_cursor(given, view, datatype_is_flat(view->type, blocks_count * view->count));
}

/* Returns the position of this rank's own block within `all`, the buffer that has the blocks of all
 * ranks. With a list of `blocks`, it also sets problem->own_bytes. */
static struct relative_cursor own_block(struct problem *problem, struct relative_cursor all,
                                        const struct block *blocks)
{
    if (blocks)
        problem->own_bytes = blocks[problem->rank].bytes;
    all.cursor =
        cursor_at(all.cursor, blocks ? blocks[problem->rank].offset
                                     : (ptrdiff_t)((size_t)problem->rank * problem->shape.bytes));
    return all;
}

/* Resolves MPI_IN_PLACE for the calls whose missing buffer is the other buffer (reductions), or
 * this rank's block in it (gathers and scatters). */
static void share_buffer(struct plan *plan, enum collective collective)
{
    struct problem *problem = &plan->problem;
    problem->in_place = collective_reduces(collective);
    if (collective_family(collective) == FAMILY_SCATTER)
        plan->output = own_block(problem, plan->input, problem->input_blocks);
    else if (problem->in_place)
        plan->input = plan->output;
    else
        plan->input = own_block(problem, plan->output, problem->output_blocks);
}

/* Resolves MPI_IN_PLACE for an alltoall. A schedule that forwards equal blocks cannot work in
 * place, so the plan gets room for a copy of the input. Such a schedule applies only to calls of a
 * few MiB. Returns false if memory runs out. */
static bool swap_in_place(struct plan *plan)
{
    struct problem *problem = &plan->problem;
    problem->in_place = plan->runner != RUN_SCHEDULE || plan->algorithm->flags & SWAPS_IN_PLACE;
    if (problem->in_place) {
        plan->input = plan->output;
        problem->input_blocks = problem->output_blocks;
        return true;
    }
    size_t bytes = (size_t)plan->communicator->size * plan->receive.bytes + 1;
    plan->bytes += bytes;
    plan->input_copy = malloc(bytes);
    return plan->input_copy;
}

bool plan_bind(struct plan *plan, const struct arguments *given, struct block *blocks)
{
    enum collective collective = given->collective;
    struct problem *problem = &plan->problem;
    /* There are three kinds of call in place. An alltoall swaps the blocks of its receive buffer. A
     * reduce-scatter reads its input there, and overwrites the start of it. The others share a
     * buffer between input and output. */
    bool swaps = plan->in_place && collective_family(collective) == FAMILY_ALLTOALL;
    bool overwrites_input =
        plan->in_place && collective_family(collective) == FAMILY_REDUCE_SCATTER;
    bool shares = plan->in_place && !swaps && !overwrites_input;
    struct block *outputs =
        plan->send.spread == LISTED_BLOCKS ? blocks + plan->send.blocks : blocks;
    if (plan->send.spread == LISTED_BLOCKS)
        problem->input_blocks = blocks;
    if (plan->receive.spread == LISTED_BLOCKS)
        problem->output_blocks = outputs;
    if (collective == REDUCE_SCATTER)
        bind_counted(given, &plan->send, &given->send, blocks);

    if (!swaps)
        plan->input = (struct relative_cursor){
            bind_view(plan, given, &plan->send, &given->send, blocks), overwrites_input};
    plan->output =
        overwrites_input
            ? plan->input
            : (struct relative_cursor){
                  bind_view(plan, given, &plan->receive, &given->receive, outputs), true};
    problem->overwrites_input = overwrites_input;
    if (plan->takes_shorter && plan->receive.spread == EQUAL_BLOCKS)
        problem->room = plan->receive.bytes;
    /* See `short_input` in struct plan. */
    if (collective_family(collective) == FAMILY_ALLGATHER && !shares &&
        plan->send.bytes <
            (collective == ALLGATHER ? plan->receive.bytes : outputs[problem->rank].bytes)) {
        plan->short_input = plan->input;
        plan->short_bytes = plan->send.bytes;
        shares = true;
    }
    if (shares)
        share_buffer(plan, collective);
    return !plan->maps.failed && (!swaps || swap_in_place(plan));
}
