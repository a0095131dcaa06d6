/* Executes the steps of a schedule that are not sends or receives: copies, reductions, the host's
 * offloaded allreduce, and the node's shared-memory stage. */
#include "engine/state.h"
#include "kernels/partial_sums.h"
#include "schedule/arrangement.h"

#include <stdlib.h>

struct cursor step_cursor(const struct run *run, struct span span)
{
    switch (span.buffer) {
    case BUFFER_INPUT:
    case BUFFER_OUTPUT: {
        struct cursor start =
            span.buffer == BUFFER_INPUT ? run->binding.input : run->binding.output;
        start.base = run->bases[span.buffer];
        return cursor_at(start, span.offset);
    }
    case BUFFER_SCRATCH:
        return cursor_flat(scratch_at(&run->scratch, (size_t)span.offset));
    default:
        return cursor_flat((char *)run->schedule.notes + span.offset);
    }
}

/* Executes STEP_FOLD, which reduces the inputs of all ranks at once. The other ranks' inputs are in
 * scratch space. On one node it combines them in the same order as the shared-memory path does, so
 * that both give the same bits. */
static void fold(struct run *run, const struct step_record *record, struct cursor to)
{
    size_t ranks = (size_t)run->binding.problem->shape.layout->ranks;
    size_t own = (size_t)run->binding.problem->rank;
    size_t bytes = record->from.bytes;
    if (!run->fold_inputs && !(run->fold_inputs = malloc(ranks * sizeof *run->fold_inputs))) {
        run->outcome.error = MPI_ERR_NO_MEM;
        return;
    }
    const char *others = step_cursor(run, record->with).base;
    for (size_t rank = 0; rank < ranks; rank++)
        run->fold_inputs[rank] = others + (rank - (rank > own)) * bytes;
    struct operands operands = {run->fold_inputs, ranks, own, step_cursor(run, record->from)};
    const struct shape *shape = &run->binding.problem->shape;
    const struct cache_tree *tree = cache_tree_for(run->binding.problem->tree, shape->commutative);
    if (shape->layout->nodes == 1 && shm_uses_tree(shape, tree))
        shm_fold_as_tree(tree, &run->reduction, to, &operands, bytes);
    else
        reduction_fold(&run->reduction, to, operands, bytes);
}

/* The source and destination of a STEP_ARRANGE or STEP_TRANSPOSE. */
struct ends {
    struct cursor from, to;
    /* STEP_ARRANGE copies from the call's blocks to packed scratch space, and not the other way. */
    bool packs;
};

/* The callback of arrangement_visit(): copies one range of the call's blocks to or from offset
 * `packed_at` of the packed data. */
static bool copy_range(void *context, struct block blocks, size_t packed_at)
{
    const struct ends *ends = context;
    ptrdiff_t packed = (ptrdiff_t)packed_at;
    cursor_copy(cursor_at(ends->to, ends->packs ? packed : blocks.offset),
                cursor_at(ends->from, ends->packs ? blocks.offset : packed), blocks.bytes);
    return true;
}

static void transpose(const struct step_record *record, struct ends ends)
{
    size_t rows = (size_t)record->rows, columns = (size_t)record->columns;
    ptrdiff_t each = (ptrdiff_t)(record->from.bytes / (rows * columns));
    struct rows copy = {ends.to.base, ends.from.base, each,        each * record->columns,
                        (size_t)each, rows,           columns - 1, each * record->rows,
                        each};
    kernel_copy_rows(&copy, false);
}

void step_compute(struct run *run, const struct step_record *record)
{
    size_t bytes = record->to.bytes;
    if (!bytes && !record->from.bytes)
        return;
    struct cursor from = step_cursor(run, record->from), to = step_cursor(run, record->to);
    struct ends ends = {from, to, record->from.buffer == BUFFER_INPUT};
    struct reducer *reducer = run->binding.reducer;
    size_t element = run->binding.problem->shape.element;
    switch (record->kind) {
    case STEP_FOLD:
        fold(run, record, to);
        break;
    case STEP_OFFLOAD:
        run->outcome.error = reducer_allreduce(reducer, to, bytes, run->binding.leaders);
        break;
    case STEP_REDUCE:
        reduction_combine(&run->reduction, to, from, step_cursor(run, record->with), bytes);
        break;
    case STEP_ARRANGE:
        arrangement_visit(run->binding.problem, record, copy_range, &ends);
        break;
    case STEP_TRANSPOSE:
        transpose(record, ends);
        break;
    case STEP_WIDEN:
        partial_sums_widen(reducer->type->element, to.base, from.base,
                           record->from.bytes / element);
        break;
    case STEP_ROUND:
        partial_sums_round(reducer->type->element, to.base, from.base, bytes / element);
        break;
    default:
        cursor_copy(to, from, bytes);
    }
}

/* Each STEP_NODE depends on the previous one, so a single `run->shm` is enough. */
void step_begin_on_node(struct run *run, step s)
{
    const struct step_record *record = &run->schedule.steps[s];
    run->node_step = s;
    run->shm.team = run->binding.team;
    run->shm.problem = record->node;
    run->shm.input = step_cursor(run, record->from);
    run->shm.output = step_cursor(run, record->to);
    run->shm.reduction = &run->reduction;
    shm_begin(&run->shm);
}

int rank_on_node(const struct run *run, int local_rank)
{
    const struct problem *problem = run->binding.problem;
    const struct layout *layout = problem->shape.layout;
    return layout->members[layout->first[layout->node_of[problem->rank]] + local_rank];
}

/* Takes only a few shared-memory steps at a time, so that the caller keeps its messages moving. */
enum progress step_advance_on_node(struct run *run)
{
    enum {
        SHM_STEPS_PER_TURN = 4
    };
    const struct team *team = run->binding.team;
    for (int steps = 0; steps < SHM_STEPS_PER_TURN; steps++) {
        enum progress progress = shm_step(&run->shm);
        if (UNLIKELY(team->error)) {
            run->outcome.error = team->error;
            run->outcome.mismatch = team->mismatch;
            run->outcome.mismatch.sender = rank_on_node(run, team->mismatch.sender);
            return PROGRESS_NONE;
        }
        if (progress == PROGRESS_DONE)
            run->node_step = NO_STEP;
        if (progress != PROGRESS_SOME)
            return progress == PROGRESS_NONE && steps ? PROGRESS_SOME : progress;
    }
    return PROGRESS_SOME;
}
