/* Chooses the sizes at which `choir tune` searches, and turns the outcomes into ranges of sizes. */
#include "measure/sweep.h"

#include "base/arithmetic.h"
#include "measure/console.h"
#include "measure/work.h"
#include "text/quantity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One size of the sweep. A sweep keeps its points in ascending order. */
struct point {
    size_t bytes;
    struct search_outcome outcome;
};

struct sweep {
    const struct tune_options *options;
    enum collective collective;
    struct budget *budget;
    size_t count;
    struct point points[MOST_SWEEP_POINTS];
};

/* Rounds a size up to whole elements. Returns SIZE_MAX if its buffers would be too large. */
static size_t whole_elements(const struct sweep *sweep, size_t bytes)
{
    struct work work;
    return work_init(&work, sweep->collective, bytes, TYPE_DOUBLE, (struct work_style){0})
               ? work.bytes
               : SIZE_MAX;
}

static void make_points(struct sweep *sweep)
{
    const struct tune_options *options = sweep->options;
    size_t blocks = options->total && work_has_blocks(sweep->collective) ? (size_t)job.ranks : 1;
    for (size_t i = 0; i < options->sizes.count; i++) {
        size_t bytes = whole_elements(sweep, divide_up(options->sizes.bytes[i], blocks));
        if (bytes == SIZE_MAX || (sweep->count && sweep->points[sweep->count - 1].bytes == bytes))
            continue;
        sweep->points[sweep->count++] = (struct point){.bytes = bytes};
    }
}

/* Returns the nearest measured point below (`direction` -1) or above (+1) `place`, or NULL. */
static const struct point *neighbour(const struct sweep *sweep, size_t place, int direction)
{
    for (place += (size_t)direction; place < sweep->count; place += (size_t)direction)
        if (sweep->points[place].outcome.measured)
            return &sweep->points[place];
    return NULL;
}

/* Estimates the wall-clock seconds of one turn at this point. It takes those of a larger size if
 * one has been measured, or else scales up those of a smaller one. Returns 0 if there is
 * neither. */
static double guess_turn_cost(const struct sweep *sweep, size_t place)
{
    const struct point *below = neighbour(sweep, place, -1);
    const struct point *above = neighbour(sweep, place, +1);
    if (above || !below)
        return above ? above->outcome.turn_cost : 0;
    double growth = (double)sweep->points[place].bytes / (double)below->bytes;
    return below->outcome.turn_cost * (below->bytes < 64 * KIB ? sqrt(growth) : growth);
}

static const struct search_outcome *measure(struct sweep *sweep, size_t place,
                                            const struct prediction *challengers, int count)
{
    struct point *point = &sweep->points[place];
    console_progress(sweep->budget->elapsed / sweep->options->budget, "%s %s",
                     collective_name(sweep->collective), size_format(point->bytes).text);
    struct target target = {.collective = sweep->collective, .bytes = point->bytes};
    point->outcome =
        search_fastest(&target, challengers, count, sweep->budget, guess_turn_cost(sweep, place));
    return &point->outcome;
}

/* Returns a round number above `low`, about halfway to `high` on a logarithmic scale. */
static size_t halfway(size_t low, size_t high)
{
    size_t middle = (size_t)sqrt((double)low * (double)high);
    size_t unit = 1;
    while (unit * 128 <= middle)
        unit *= 2;
    return larger(low + 1, middle / unit * unit);
}

/* Wherever two adjacent points have different winning algorithms, inserts a point between them, at
 * which only those two challenge the usual choice. */
static void bisect(struct sweep *sweep)
{
    for (size_t place = 1; place < sweep->count && sweep->count < MOST_SWEEP_POINTS; place++) {
        struct point *point = &sweep->points[place];
        const struct search_outcome *below = &point[-1].outcome;
        const struct search_outcome *above = &point->outcome;
        size_t middle = whole_elements(sweep, halfway(point[-1].bytes, point->bytes));
        if (!below->measured || !above->measured || middle <= point[-1].bytes ||
            middle >= point->bytes || below->winner.algorithm == above->winner.algorithm)
            continue;
        const struct prediction both[] = {below->winner, above->winner};
        memmove(point + 1, point, (sweep->count++ - place) * sizeof *point);
        *point = (struct point){.bytes = middle};
        measure(sweep, place++, both, 2);
    }
}

/* Gives each measured point the sizes up to halfway to its measured neighbours, and returns the
 * number of ranges. Without --sizes the first range is open-ended, and so is the last if the sweep
 * came within a factor of 4 of the largest size. */
static size_t list_ranges(const struct sweep *sweep, struct tuned_range *ranges)
{
    bool open_ended = !sweep->options->sizes_given;
    size_t count = 0;
    for (size_t place = 0; place < sweep->count; place++) {
        const struct point *point = &sweep->points[place];
        const struct point *below = neighbour(sweep, place, -1);
        const struct point *above = neighbour(sweep, place, +1);
        struct range covers = {open_ended ? 0 : point->bytes, 2 * point->bytes - 1};
        if (below)
            covers.least = halfway(below->bytes, point->bytes);
        if (above)
            covers.most = halfway(point->bytes, above->bytes) - 1;
        else if (open_ended && point->bytes >= sweep->points[sweep->count - 1].bytes / 4)
            covers.most = SIZE_MAX;
        if (point->outcome.measured)
            ranges[count++] =
                (struct tuned_range){sweep->collective, point->bytes, covers, point->outcome};
    }
    return count;
}

/* Tunes a collective whose choice cannot depend on the size, so that one rule must serve all sizes.
 * The winner is chosen at a middle size, and is kept only if it keeps up with the usual choice at a
 * small and a large one. Returns 1, or 0 if the middle size could not be measured. */
static size_t find_one_rule(struct sweep *sweep, struct tuned_range *tuned)
{
    static const double tolerated = 1.1;
    size_t middle = sweep->count / 2;
    *tuned = (struct tuned_range){sweep->collective, sweep->points[middle].bytes, ANY_RANGE,
                                  *measure(sweep, middle, NULL, 0)};
    struct prediction *winner = &tuned->outcome.winner;
    const size_t others[] = {0, sweep->count * 3 / 4};
    for (size_t i = 0; i < LENGTH(others) && winner->algorithm; i++)
        if (others[i] != middle && measure(sweep, others[i], winner, 1)->gain < 1 / tolerated)
            *winner = (struct prediction){0};
    return tuned->outcome.measured;
}

/* Measures every fourth size, then every second, then the rest, so that the gaps shrink evenly.
 * Then it bisects. Returns the number of ranges. */
static size_t find_rules(struct sweep *sweep, struct tuned_range *ranges, bool *complete)
{
    for (size_t stride = 4; stride > 0; stride /= 2)
        for (size_t place = 0; place < sweep->count; place += stride)
            if (!sweep->points[place].outcome.measured && !measure(sweep, place, NULL, 0)->measured)
                break;
    for (size_t place = 0; place < sweep->count; place++)
        *complete &= sweep->points[place].outcome.measured;
    for (int i = 0; i < BISECTIONS; i++)
        bisect(sweep);
    return list_ranges(sweep, ranges);
}

size_t sweep_sizes(const struct tune_options *options, enum collective collective,
                   struct budget *budget, struct tuned_range *ranges, bool *complete)
{
    struct sweep *sweep = job_allocate(1, sizeof *sweep);
    sweep->options = options;
    sweep->collective = collective;
    sweep->budget = budget;
    make_points(sweep);
    size_t count = 0;
    *complete = true;
    if (sweep->count && (collective == BARRIER || collective_hides_sizes(collective))) {
        count = find_one_rule(sweep, ranges);
        *complete = count > 0;
    } else if (sweep->count) {
        count = find_rules(sweep, ranges, complete);
    }
    free(sweep);
    return count;
}
