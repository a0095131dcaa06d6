#include "measure/sweep.h"

#include "base/arithmetic.h"
#include "base/size.h"
#include "measure/console.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    WIDE_STEP = 16, /* between the sizes at which all algorithms run */
    HEIRS = 6       /* candidates that a size passes on to its neighbours */
};

/* After this share of the time, larger sizes wait until those in between have had their turn. */
static const double wide_share = 0.3;

struct rung {
    size_t bytes;
    bool wide;
    struct outcome outcome;
    struct prediction heirs[HEIRS];
};

struct sweep {
    const struct tune_options *options;
    enum collective collective;
    struct budget *budget;
    struct field last_wide; /* the times at the last such size */
    struct field retired;
    size_t count;
    struct rung rungs[MOST_FINDINGS];
};

static size_t whole_elements(const struct sweep *sweep, size_t bytes)
{
    struct work work;
    return work_plan(&work, sweep->collective, bytes, TYPE_DOUBLE, (struct work_style){0})
               ? work.bytes
               : SIZE_MAX;
}

static void make_rungs(struct sweep *sweep)
{
    const struct tune_options *options = sweep->options;
    size_t parts = options->total && work_has_blocks(sweep->collective) ? (size_t)job.ranks : 1;
    size_t last_wide = 0;
    for (size_t i = 0; i < options->sizes.count; i++) {
        size_t bytes = whole_elements(sweep, divide_up(options->sizes.bytes[i], parts));
        if (bytes == SIZE_MAX || (sweep->count && sweep->rungs[sweep->count - 1].bytes == bytes))
            continue;
        bool wide = bytes >= last_wide * WIDE_STEP;
        last_wide = wide ? bytes : last_wide;
        sweep->rungs[sweep->count++] = (struct rung){.bytes = bytes, .wide = wide};
    }
}

/* The nearest measured rung in a direction, or NULL. */
static const struct rung *neighbour(const struct sweep *sweep, size_t place, int direction)
{
    for (place += (size_t)direction; place < sweep->count; place += (size_t)direction)
        if (sweep->rungs[place].outcome.measured)
            return &sweep->rungs[place];
    return NULL;
}

static double guess_turn_cost(const struct sweep *sweep, size_t place)
{
    const struct rung *below = neighbour(sweep, place, -1);
    const struct rung *above = neighbour(sweep, place, +1);
    if (above || !below)
        return above ? above->outcome.turn_cost : 0;
    double growth = (double)sweep->rungs[place].bytes / (double)below->bytes;
    return below->outcome.turn_cost * (below->bytes < 64 * KIB ? sqrt(growth) : growth);
}

/* The fastest candidate of each of the best algorithms. */
static void name_heirs(struct rung *rung, const struct field *field)
{
    int count = 0;
    for (int i = 0; i < field->count && count < HEIRS; i++) {
        const struct prediction *candidate = &field->of[i];
        bool known = false;
        for (int j = 0; j < count; j++)
            known |= rung->heirs[j].algorithm == candidate->algorithm;
        if (!known && candidate->seconds > 0 && candidate->seconds < 3 * field->of[0].seconds)
            rung->heirs[count++] = *candidate;
    }
}

static void measure(struct sweep *sweep, size_t place, struct field *field, enum search search)
{
    struct rung *rung = &sweep->rungs[place];
    struct budget *budget = sweep->budget;
    size_t left = 1;
    for (size_t i = 0; i < sweep->count; i++)
        left += !sweep->rungs[i].outcome.measured;
    console_progress(budget->elapsed / sweep->options->budget, "%s %s",
                     collective_name(sweep->collective), size_format(rung->bytes).text);
    struct target target = {.collective = sweep->collective, .bytes = rung->bytes};
    rung->outcome = search_best(&target, field, search, budget, guess_turn_cost(sweep, place),
                                (budget->deadline - budget->elapsed) / (double)left / 2);
    name_heirs(rung, field);
}

/* An algorithm whose time has begun to grow with the size, by more than several times the best's
 * whole time, will not win further up. */
static void retire_losers(struct sweep *sweep, const struct field *field)
{
    for (int i = 0; i < field->count; i++) {
        const struct algorithm *algorithm = field->of[i].algorithm;
        double before = field_best(&sweep->last_wide, algorithm);
        double now = field_best(field, algorithm);
        if (before > 0 && now > 3 * before && now - before > 3 * field_best(field, NULL))
            field_add(&sweep->retired, (struct prediction){.algorithm = algorithm});
    }
    sweep->last_wide = *field;
}

static void field_of_survivors(const struct sweep *sweep, struct field *field)
{
    /* The host goes first, so that it has run however soon time is up. */
    *field = (struct field){0};
    field_add(field, (struct prediction){.algorithm = algorithm_find(sweep->collective, "host")});
    struct field all = sweep->retired;
    field_add_all(&all, sweep->collective);
    for (int i = sweep->retired.count; i < all.count; i++)
        field_add(field, all.of[i]);
}

static void search_widely(struct sweep *sweep, double last_start)
{
    for (size_t place = 0; place < sweep->count && sweep->budget->elapsed < last_start; place++) {
        struct field field;
        if (!sweep->rungs[place].wide || sweep->rungs[place].outcome.measured)
            continue;
        field_of_survivors(sweep, &field);
        measure(sweep, place, &field, SEARCH_WIDE);
        if (!sweep->rungs[place].outcome.measured)
            return;
        retire_losers(sweep, &field);
    }
}

static void search_between(struct sweep *sweep, size_t place)
{
    const struct rung *const neighbours[] = {neighbour(sweep, place, -1),
                                             neighbour(sweep, place, +1)};
    struct field field = {0};
    field_add(&field, (struct prediction){.algorithm = algorithm_find(sweep->collective, "host")});
    for (int i = 0; i < HEIRS; i++)
        for (size_t side = 0; side < LENGTH(neighbours); side++)
            if (neighbours[side])
                field_add(&field, neighbours[side]->heirs[i]);
    measure(sweep, place, &field, SEARCH_NEAR);
}

/* Every second size first, so that the gaps shrink evenly. */
static void fill_in(struct sweep *sweep)
{
    for (size_t stride = 2; stride > 0; stride--)
        for (size_t place = 0; place < sweep->count; place += stride) {
            const struct rung *rung = &sweep->rungs[place];
            if (rung->wide && !rung->outcome.measured)
                break;
            if (!rung->outcome.measured)
                search_between(sweep, place);
        }
}

/* A round number above `low`, about halfway to `high` on a scale of doublings. */
static size_t halfway(size_t low, size_t high)
{
    size_t middle = (size_t)sqrt((double)low * (double)high);
    size_t unit = 1;
    while (unit * 128 <= middle)
        unit *= 2;
    return larger(low + 1, middle / unit * unit);
}

static void bisect(struct sweep *sweep)
{
    for (size_t place = 1; place < sweep->count && sweep->count < MOST_FINDINGS; place++) {
        struct rung *rung = &sweep->rungs[place];
        const struct outcome *below = &rung[-1].outcome;
        const struct outcome *above = &rung->outcome;
        size_t middle = whole_elements(sweep, halfway(rung[-1].bytes, rung->bytes));
        if (!below->measured || !above->measured || middle <= rung[-1].bytes ||
            middle >= rung->bytes || below->winner.algorithm == above->winner.algorithm)
            continue;
        struct field field = {0};
        field_add(&field, below->winner);
        field_add(&field, above->winner);
        memmove(rung + 1, rung, (sweep->count++ - place) * sizeof *rung);
        *rung = (struct rung){.bytes = middle};
        measure(sweep, place++, &field, SEARCH_NONE);
    }
}

static size_t list_findings(const struct sweep *sweep, struct finding *findings)
{
    bool open_ended = !sweep->options->sizes_given;
    size_t count = 0;
    for (size_t place = 0; place < sweep->count; place++) {
        const struct rung *rung = &sweep->rungs[place];
        const struct rung *below = neighbour(sweep, place, -1);
        const struct rung *above = neighbour(sweep, place, +1);
        struct range covers = {open_ended ? 0 : rung->bytes, 2 * rung->bytes - 1};
        if (below)
            covers.least = halfway(below->bytes, rung->bytes);
        if (above)
            covers.most = halfway(rung->bytes, above->bytes) - 1;
        else if (open_ended && rung->bytes >= sweep->rungs[sweep->count - 1].bytes / 4)
            covers.most = SIZE_MAX;
        if (rung->outcome.measured)
            findings[count++] =
                (struct finding){sweep->collective, rung->bytes, covers, rung->outcome};
    }
    return count;
}

/* One rule must serve all sizes. It is chosen in the middle, and stands only if it keeps up with
 * the usual choice below and above. */
static size_t find_one_rule(struct sweep *sweep, struct finding *finding)
{
    struct field field;
    size_t middle = sweep->count / 2;
    field_of_survivors(sweep, &field);
    measure(sweep, middle, &field, SEARCH_WIDE);
    *finding = (struct finding){sweep->collective, sweep->rungs[middle].bytes, ANY_RANGE,
                                sweep->rungs[middle].outcome};
    const size_t others[] = {0, sweep->count * 3 / 4};
    for (size_t i = 0; i < LENGTH(others) && finding->outcome.winner.algorithm; i++) {
        if (others[i] == middle)
            continue;
        field = (struct field){0};
        field_add(&field, finding->outcome.winner);
        measure(sweep, others[i], &field, SEARCH_NONE);
        const double tolerated = 1.1;
        double seconds = field_best(&field, finding->outcome.winner.algorithm);
        if (seconds == 0 || seconds > tolerated * field_best(&field, NULL))
            finding->outcome.winner = (struct prediction){0};
    }
    return finding->outcome.measured;
}

static size_t find_rules(struct sweep *sweep, struct finding *findings, bool *complete)
{
    struct budget *budget = sweep->budget;
    search_widely(sweep, budget->elapsed + wide_share * (budget->deadline - budget->elapsed));
    fill_in(sweep);
    search_widely(sweep, budget->deadline);
    fill_in(sweep);
    for (size_t place = 0; place < sweep->count; place++)
        *complete &= sweep->rungs[place].outcome.measured;
    for (int i = 0; i < BISECTIONS; i++)
        bisect(sweep);
    return list_findings(sweep, findings);
}

size_t sweep_sizes(const struct tune_options *options, enum collective collective,
                   struct budget *budget, struct finding *findings, bool *complete)
{
    struct sweep *sweep = job_allocate(1, sizeof *sweep);
    sweep->options = options;
    sweep->collective = collective;
    sweep->budget = budget;
    make_rungs(sweep);
    size_t count = 0;
    *complete = true;
    if (sweep->count && (collective == BARRIER || collective_hides_sizes(collective))) {
        count = find_one_rule(sweep, findings);
        *complete = count > 0;
    } else if (sweep->count) {
        count = find_rules(sweep, findings, complete);
    }
    free(sweep);
    return count;
}
