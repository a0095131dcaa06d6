/* Sums that are rounded only once, through a tree. Each element is widened to a fixed-point number
 * that can hold any sum of its type (Kulisch's long accumulator; Neal 2015). Those partial sums are
 * integers, so any allreduce adds them exactly, and the result is rounded at the end.
 *
 * Costs 2 lg(nodes) alpha + 2 w n beta, where a partial sum is w times as long as an element: 69
 * for double, 28 for float. Works for any p. */
#include "algorithms/builders.h"
#include "hierarchy/composition.h"
#include "schedule/arrangement.h"

/* A nested builder: the hierarchical allreduce of the widened elements. */
static void add_partial_sums(struct schedule *s)
{
    size_t bytes = s->problem->shape.bytes;
    builder *across =
        bytes <= 4 * latency_bytes(s) ? allreduce_recursive_doubling : allreduce_rabenseifner;
    struct composition c = composition_open(s, across, COMPOSED);
    composition_allreduce(&c, schedule_input(s, bytes), schedule_output(s, bytes));
}

/* Returns the range of the input whose sum goes into this rank's output. */
static struct block own_result(const struct problem *problem)
{
    if (collective_family(problem->shape.collective) == FAMILY_REDUCE_SCATTER)
        return problem_block(problem, BUFFER_INPUT, problem->rank);
    bool gets_all = problem->shape.collective == ALLREDUCE || problem->rank == problem->root;
    return (struct block){0, gets_all ? problem->shape.bytes : 0};
}

void reduction_partial_sums(struct schedule *s)
{
    const struct problem *problem = s->problem;
    size_t element = problem->shape.element, wide = problem->shape.partial_bytes;
    struct composition c = composition_open(s, NULL, 0);
    composition_cut_part(&c, problem->shape.bytes, divide_up(wide, element));
    struct span from = composition_part(&c, schedule_input(s, problem->shape.bytes));
    if (!from.bytes)
        return;
    struct span sums = schedule_scratch(s, from.bytes / element * wide);
    struct problem widened = {.shape = problem->shape,
                              .parameters.radix = problem->parameters.radix,
                              .rank = problem->rank,
                              .in_place = true,
                              .tree = problem->tree};
    widened.shape.collective = ALLREDUCE;
    widened.shape.bytes = sums.bytes;
    widened.shape.element = problem->shape.partial_word;
    widened.shape.rounds_once = false;
    step done = schedule_convert(s, STEP_WIDEN, from, sums, AT_START);
    done = schedule_join_since(
        s, schedule_nest(s, add_partial_sums, &widened, (struct frame){sums, sums, NULL, done}),
        done);

    struct block own = own_result(problem);
    size_t start = larger((size_t)own.offset, (size_t)from.offset);
    size_t end = smaller((size_t)own.offset + own.bytes, (size_t)from.offset + from.bytes);
    if (start < end)
        schedule_convert(s, STEP_ROUND,
                         subspan(sums, (start - (size_t)from.offset) / element * wide,
                                 (end - start) / element * wide),
                         (struct span){BUFFER_OUTPUT, (ptrdiff_t)start - own.offset, end - start},
                         done);
}
