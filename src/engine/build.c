/* Making a run, and telling whether one can serve again. */
#include "algorithms/compose.h"
#include "engine/state.h"
#include "reduce/environment.h"

#include <stdlib.h>
#include <string.h>

static const struct block *copy_blocks(struct block *to, const struct block *from, size_t count)
{
    return from ? memcpy(to, from, count * sizeof *to) : NULL;
}

static size_t listed(const struct problem *problem, enum direction way)
{
    return (way == OUTWARD ? problem->input_blocks : problem->output_blocks)
               ? (size_t)problem_blocks(problem, way)
               : 0;
}

struct run *run_create(const struct algorithm *algorithm, const struct problem *problem, bool keeps)
{
    size_t inputs = listed(problem, OUTWARD), outputs = listed(problem, INWARD);
    struct run *run = calloc(1, sizeof *run + (inputs + outputs) * sizeof(struct block));
    if (!run)
        return NULL;
    struct block *copies = (struct block *)(run + 1);
    run->algorithm = algorithm;
    run->problem = *problem;
    run->persists = keeps;
    run->problem.input_blocks = copy_blocks(copies, problem->input_blocks, inputs);
    run->problem.output_blocks = copy_blocks(copies + inputs, problem->output_blocks, outputs);
    bool built = run_build(run, false);
    run->keeps = keeps && !run->schedule.extends && !run->schedule.continues;
    if (built && (!run->keeps || scratch_reserve(&run->scratch, run->schedule.scratch_bytes)))
        return run;
    run_destroy(run);
    return NULL;
}

bool run_build(struct run *run, bool next_part)
{
    if (next_part)
        schedule_replace_part(&run->schedule);
    else
        schedule_begin(&run->schedule, &run->problem);
    /* Builders work out segments in floating point, and all ranks must cut alike. */
    struct environment programs = environment_enter();
    compose_part(&run->schedule, run->algorithm->build, run->algorithm->flags);
    environment_leave(programs);
    return run_make_room(run);
}

static bool resize(void *array, size_t count, size_t each)
{
    void *old;
    memcpy(&old, array, sizeof old);
    void *new = realloc(old, count * each);
    if (new)
        memcpy(array, &new, sizeof new);
    return new;
}

bool run_make_room(struct run *run)
{
    if (run->schedule.failed || run->schedule.count <= run->capacity)
        return !run->schedule.failed;
    size_t count = (size_t)run->schedule.capacity;
    if (!resize(&run->states, count, sizeof *run->states) ||
        !resize(&run->finished, count, sizeof *run->finished) ||
        !resize(&run->requests, count, sizeof(MPI_Request)) ||
        !resize(&run->request_steps, count, sizeof *run->request_steps) ||
        !resize(&run->indices, count, sizeof *run->indices))
        return false;
    run->capacity = run->schedule.capacity;
    return true;
}

void run_destroy(struct run *run)
{
    /* After a failure the host may still write into the scratch space and the notes. */
    if (!run || run->outstanding)
        return;
    scratch_return(&run->scratch);
    schedule_destroy(&run->schedule);
    free(run->fold_inputs);
    free(run->states);
    free(run->finished);
    free(run->requests);
    free(run->request_steps);
    free(run->indices);
    free(run);
}

bool run_is_large(const struct run *run)
{
    enum {
        MOST_KEPT_STEPS = 1024,
        BLOCKS_LIKE_A_STEP = 4
    };
    size_t blocks = larger(listed(&run->problem, OUTWARD), listed(&run->problem, INWARD));
    return (size_t)run->capacity + blocks / BLOCKS_LIKE_A_STEP > MOST_KEPT_STEPS;
}

static bool same_blocks(const struct block *a, const struct block *b, int count)
{
    return a && b ? memcmp(a, b, (size_t)count * sizeof *a) == 0 : a == b;
}

bool run_fits(const struct run *run, const struct algorithm *algorithm,
              const struct problem *problem)
{
    const struct problem *own = &run->problem;
    return run->algorithm == algorithm && own->shape.bytes == problem->shape.bytes &&
           own->shape.shared == problem->shape.shared &&
           own->shape.partial_bytes == problem->shape.partial_bytes && own->root == problem->root &&
           own->in_place == problem->in_place &&
           own->overwrites_input == problem->overwrites_input &&
           own->shape.element == problem->shape.element &&
           own->shape.commutative == problem->shape.commutative &&
           own->shape.rounds_once == problem->shape.rounds_once &&
           parameters_equal(own->parameters, problem->parameters) &&
           own->own_bytes == problem->own_bytes && own->room == problem->room && !run->error &&
           same_blocks(own->input_blocks, problem->input_blocks, problem_blocks(own, OUTWARD)) &&
           same_blocks(own->output_blocks, problem->output_blocks, problem_blocks(own, INWARD));
}
