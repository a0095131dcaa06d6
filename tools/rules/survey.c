/* In a played cell, every second size climbs with each algorithm, and the sizes between try only
 * their neighbours' leaders. */
#include "rules/survey.h"

#include "base/arithmetic.h"
#include "base/complaint.h"
#include "cost/cost.h"
#include "rules/sampling.h"
#include "select/built_in.h"
#include "select/climb.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* All are multiples of a cell's best time. */
#define PROMISING 1.15 /* worth trying at the next size */
#define HOPEFUL 1.5    /* worth a climb, and worth trying with more ranks */
#define TRACEABLE 64.  /* worth following into larger cells */

enum {
    MOST_PLAYED_STEPS = 1500000,
    ELEMENT_BYTES = 8,
    WIDEST_ALLREDUCE = 16 /* nodes that send to one at the same time */
};

struct timing {
    struct candidate candidate;
    double seconds;
    bool exact; /* else it takes longer than that */
};

struct cell {
    struct timing *timings;
    size_t count;
    double best;
    bool searched;
    struct layout *layout; /* in the first cell along the axis of bytes */
};

struct survey {
    struct grid grid;
    struct cell *cells;
    struct cost_model *model;
    size_t steps;
};

struct visit {
    struct survey *survey;
    struct point point;
};

static void *needed(void *memory)
{
    if (!memory) {
        notice("out of memory");
        exit(EXIT_FAILURE);
    }
    return memory;
}

struct survey *survey_create(const struct grid *grid)
{
    struct survey *survey = needed(calloc(1, sizeof *survey));
    survey->grid = *grid;
    survey->cells = needed(calloc(grid->cells, sizeof *survey->cells));
    survey->model = needed(cost_model_create());
    return survey;
}

void survey_destroy(struct survey *survey)
{
    for (size_t i = 0; i < survey->grid.cells; i++) {
        free(survey->cells[i].timings);
        layout_destroy(survey->cells[i].layout);
    }
    free(survey->cells);
    cost_model_destroy(survey->model);
    free(survey);
}

size_t survey_steps(const struct survey *survey)
{
    return survey->steps;
}

static struct cell *cell_at(const struct survey *survey, struct point point)
{
    return &survey->cells[grid_index(&survey->grid, point)];
}

static struct shape shape_at(struct survey *survey, struct point point)
{
    enum collective collective = survey->grid.collective;
    struct cell *first = cell_at(survey, point_moved(point, AXIS_BYTES, -point.at[AXIS_BYTES]));
    if (!first->layout)
        first->layout = needed(point_layout(point));
    return (struct shape){
        .collective = collective,
        .layout = first->layout,
        .bytes = survey->grid.extent[AXIS_BYTES] > 1 ? point_bytes(&survey->grid, point) : 0,
        .element = collective_reduces(collective) ? ELEMENT_BYTES : 1,
        .commutative = !point.at[AXIS_ORDERED]};
}

bool survey_applies(struct survey *survey, struct point point, const struct algorithm *algorithm)
{
    /* Only the kind of layout bears on this, so a small one serves. */
    struct point small = point;
    small.at[AXIS_NODES] = point.at[AXIS_NODES] ? point.at[AXIS_DIMENSIONS] + 2 : 0;
    small.at[AXIS_PER_NODE] = point.at[AXIS_PER_NODE] > 0;
    struct shape shape = shape_at(survey, small);
    return !algorithm_obstacle(algorithm, &shape);
}

static double play_once(struct survey *survey, const struct cost_question *question)
{
    struct cost cost = cost_predict(survey->model, question);
    survey->steps += cost.steps;
    return cost.outcome == COST_KNOWN ? cost.seconds : HUGE_VAL;
}

static double play(struct survey *survey, struct point point, struct candidate candidate,
                   double limit)
{
    struct cost_question question = {.build = candidate.algorithm->build,
                                     .flags = candidate.algorithm->flags,
                                     .shape = shape_at(survey, point),
                                     .parameters = candidate.parameters,
                                     .most_seconds = limit,
                                     .most_steps = MOST_PLAYED_STEPS};
    if (!collective_hides_sizes(survey->grid.collective))
        return play_once(survey, &question);
    /* One choice has to serve every size: the geometric mean over a few counts. */
    static const size_t blocks[] = {8, 2 * KIB, 512 * KIB};
    double product = 1;
    question.most_seconds = HUGE_VAL;
    for (size_t i = 0; i < LENGTH(blocks); i++) {
        question.hidden_bytes = blocks[i];
        product *= play_once(survey, &question);
    }
    return cbrt(product);
}

static double time_of(struct survey *survey, struct point point, struct candidate candidate,
                      double limit);
static struct cell *search(struct survey *survey, struct point point);

static double trace(struct survey *survey, struct point point, struct candidate candidate)
{
    return time_of(survey, point, candidate, TRACEABLE * search(survey, point)->best);
}

static double extrapolate(struct survey *survey, struct point point, struct candidate candidate)
{
    struct trend trend = trend_of(&survey->grid, point);
    double base = trace(survey, trend.base, candidate);
    /* An algorithm for boxes has no trend on switches, and is taken to grow as the best does. */
    if (trend.to.at[AXIS_NETWORK] == ON_SWITCHES && (candidate.algorithm->flags & NEEDS_BOX))
        return base * fmax(1, search(survey, trend.to)->best / search(survey, trend.from)->best);
    double to = base < HUGE_VAL ? trace(survey, trend.to, candidate) : HUGE_VAL;
    if (to == HUGE_VAL)
        return HUGE_VAL;
    return base * pow(fmax(1, to / trace(survey, trend.from, candidate)), trend.power);
}

static struct timing *timing_of(struct cell *cell, struct candidate candidate)
{
    for (struct timing *timing = cell->timings; timing < cell->timings + cell->count; timing++)
        if (timing->candidate.algorithm == candidate.algorithm &&
            timing->candidate.parameters.segment == candidate.parameters.segment &&
            timing->candidate.parameters.radix == candidate.parameters.radix)
            return timing;
    cell->timings = needed(reallocarray(cell->timings, cell->count + 1, sizeof *cell->timings));
    cell->timings[cell->count] = (struct timing){.candidate = candidate};
    return &cell->timings[cell->count++];
}

/* The model's switches never congest, so it would have all ranks of any job talk to all at once,
 * to gain a few percent over an exchange in two or three rounds. */
static bool floods(const struct survey *survey, struct point point, struct candidate candidate)
{
    if (survey->grid.collective != ALLREDUCE || point.at[AXIS_ORDERED] ||
        1 << point.at[AXIS_NODES] <= WIDEST_ALLREDUCE)
        return false;
    return candidate.parameters.radix > WIDEST_ALLREDUCE ||
           strcmp(candidate.algorithm->name, "direct") == 0;
}

/* HUGE_VAL if above the limit. */
static double time_of(struct survey *survey, struct point point, struct candidate candidate,
                      double limit)
{
    struct cell *cell = cell_at(survey, point);
    struct timing *timing = timing_of(cell, candidate);
    if (!timing->exact && timing->seconds < limit) {
        double seconds = HUGE_VAL;
        if (survey_applies(survey, point, candidate.algorithm) && !floods(survey, point, candidate))
            seconds = is_played(&survey->grid, point) ? play(survey, point, candidate, limit)
                                                      : extrapolate(survey, point, candidate);
        timing = timing_of(cell, candidate);
        timing->exact = seconds < HUGE_VAL;
        timing->seconds = timing->exact ? seconds : limit;
    }
    return timing->exact && timing->seconds <= limit ? timing->seconds : HUGE_VAL;
}

static int by_time(const void *left, const void *right)
{
    const struct timing *a = left;
    const struct timing *b = right;
    if (a->exact != b->exact)
        return a->exact ? -1 : 1;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? -1 : 1;
    const struct candidate *x = &a->candidate;
    const struct candidate *y = &b->candidate;
    if (x->algorithm != y->algorithm)
        return x->algorithm < y->algorithm ? -1 : 1;
    if (x->parameters.segment != y->parameters.segment)
        return x->parameters.segment < y->parameters.segment ? -1 : 1;
    return x->parameters.radix - y->parameters.radix;
}

static void try_candidate(struct survey *survey, struct point point, struct candidate candidate)
{
    struct cell *cell = cell_at(survey, point);
    cell->best = fmin(cell->best, time_of(survey, point, candidate, HOPEFUL * cell->best));
}

/* Tries another cell's leaders, and the best of each algorithm that came within `reach` there. */
static void try_from(struct survey *survey, struct point point, struct point other, double reach)
{
    const struct cell *from = search(survey, other);
    for (size_t i = 0; i < from->count && from->timings[i].exact; i++) {
        struct timing timing = from->timings[i];
        bool first = true;
        for (size_t j = 0; j < i; j++)
            first &= from->timings[j].candidate.algorithm != timing.candidate.algorithm;
        if (timing.seconds <= (first ? reach : AS_GOOD) * from->best)
            try_candidate(survey, point, timing.candidate);
    }
}

static double predict(const struct climb *climb, struct parameters parameters, double limit)
{
    const struct visit *visit = climb->context;
    return time_of(visit->survey, visit->point, (struct candidate){climb->algorithm, parameters},
                   limit);
}

static struct parameters best_so_far(const struct cell *cell, const struct algorithm *algorithm)
{
    struct timing best = {.seconds = HUGE_VAL};
    for (size_t i = 0; i < cell->count; i++) {
        const struct timing *timing = &cell->timings[i];
        if (timing->candidate.algorithm == algorithm && timing->exact &&
            timing->seconds < best.seconds)
            best = *timing;
    }
    return best.candidate.parameters;
}

/* `before` is the cell of a smaller size, or NULL. */
static void climb_with(struct survey *survey, struct point point, const struct algorithm *algorithm,
                       const struct cell *before)
{
    struct cell *cell = cell_at(survey, point);
    struct shape shape = shape_at(survey, point);
    if (!built_in_candidate(algorithm) || algorithm_obstacle(algorithm, &shape))
        return;
    struct climb climb = {.algorithm = algorithm,
                          .shape = &shape,
                          .predict = predict,
                          .context = &(struct visit){survey, point},
                          .limit = HOPEFUL * cell->best};
    if (before)
        climb.best = best_so_far(before, algorithm);
    climb.best.segment *= 2;
    climb_run(&climb);
    cell->best = fmin(cell->best, climb.seconds);
}

static void search_played(struct survey *survey, struct point point)
{
    int size = point.at[AXIS_BYTES];
    struct point above = point_moved(point, AXIS_BYTES, 1);
    bool last = size + 1 == survey->grid.extent[AXIS_BYTES] ||
                source_of(&survey->grid, above).at[AXIS_BYTES] == size;
    if (size % 2 && !last) {
        try_from(survey, point, above, PROMISING);
        try_from(survey, point, point_moved(point, AXIS_BYTES, -1), PROMISING);
        return;
    }
    const struct cell *before =
        size ? search(survey, point_moved(point, AXIS_BYTES, size % 2 ? -1 : -2)) : NULL;
    /* The last winner goes first: a good time early cuts the others short. */
    const struct algorithm *winner =
        before && before->count ? before->timings[0].candidate.algorithm : NULL;
    if (winner)
        climb_with(survey, point, winner, before);
    for (const struct algorithm *a = algorithms; a < algorithms + algorithm_count; a++)
        if (a != winner)
            climb_with(survey, point, a, before);
}

static struct cell *search(struct survey *survey, struct point point)
{
    struct cell *cell = cell_at(survey, point);
    if (cell->searched)
        return cell;
    cell->best = HUGE_VAL;
    if (is_played(&survey->grid, point)) {
        search_played(survey, point);
    } else {
        struct trend trend = trend_of(&survey->grid, point);
        try_from(survey, point, trend.base, HOPEFUL);
        try_from(survey, point, trend.to, HOPEFUL);
    }
    if (cell->count)
        qsort(cell->timings, cell->count, sizeof *cell->timings, by_time);
    cell->searched = true;
    return cell;
}

static double accepted_seconds(struct survey *survey, struct point point)
{
    const struct grid *grid = &survey->grid;
    return tolerance_of(grid, point) * search(survey, source_of(grid, point))->best;
}

size_t survey_leaders(struct survey *survey, struct point point,
                      struct candidate leaders[MOST_LEADERS])
{
    double limit = accepted_seconds(survey, point);
    const struct cell *cell = cell_at(survey, source_of(&survey->grid, point));
    size_t count = 0;
    for (size_t i = 0; i < cell->count && count < MOST_LEADERS; i++)
        if (cell->timings[i].exact && cell->timings[i].seconds <= limit)
            leaders[count++] = cell->timings[i].candidate;
    return count;
}

bool survey_accepts(struct survey *survey, struct point point, struct candidate candidate)
{
    double limit = accepted_seconds(survey, point);
    return limit < HUGE_VAL &&
           time_of(survey, source_of(&survey->grid, point), candidate, limit) < HUGE_VAL;
}
