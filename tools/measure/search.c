#include "measure/search.h"

#include "base/arithmetic.h"

#include <math.h>
#include <stdlib.h>

enum {
    WIDELY_SEARCHED = 4, /* algorithms */
    NEARLY_SEARCHED = 2
};

static const int radices[] = {2, 3, 4, 6, 8, 16, 32, 64};
static const size_t least_segment = KIB, most_segment = 4 * MIB;

/* Other parameters seldom make up for more than this factor. */
static const double within_reach = 2;

void field_add(struct field *field, struct prediction candidate)
{
    for (int i = 0; i < field->count; i++)
        if (same_choice(&field->of[i], &candidate))
            return;
    candidate.seconds = 0;
    if (candidate.algorithm && field->count < MOST_CANDIDATES)
        field->of[field->count++] = candidate;
}

void field_add_all(struct field *field, enum collective collective)
{
    for (size_t i = 0; i < algorithm_count; i++)
        if (algorithms[i].collective == collective)
            field_add(field, (struct prediction){.algorithm = &algorithms[i]});
}

static struct prediction best_candidate(const struct field *field,
                                        const struct algorithm *algorithm)
{
    struct prediction best = {0};
    for (const struct prediction *candidate = field->of; candidate < field->of + field->count;
         candidate++)
        if ((!algorithm || candidate->algorithm == algorithm) && candidate->seconds > 0 &&
            (!best.algorithm || candidate->seconds < best.seconds))
            best = *candidate;
    return best;
}

double field_best(const struct field *field, const struct algorithm *algorithm)
{
    return best_candidate(field, algorithm).seconds;
}

/* An insertion sort, which is stable, so that all ranks get one order. */
static void sort(struct field *field)
{
    for (int i = 1; i < field->count; i++) {
        struct prediction candidate = field->of[i];
        int place = i;
        for (; place > 0 && candidate.seconds > 0 &&
               (field->of[place - 1].seconds == 0 ||
                field->of[place - 1].seconds > candidate.seconds);
             place--)
            field->of[place] = field->of[place - 1];
        field->of[place] = candidate;
    }
}

struct heats {
    struct arena arena;
    struct field *field;
    int raced; /* the candidates before this one */
    struct prediction usual;
    double usual_seconds;
};

/* No budget can stop a simulated call that has begun, and a hopeless one can take very long. */
static bool is_worth_simulating(const struct heats *heats, const struct prediction *candidate)
{
    const struct work *work = &heats->arena.work;
    struct shape shape = {work->collective, job.layout, work->bytes, sizeof(double),
                          .commutative = true};
    if (heats->arena.delay > 0 || !candidate->algorithm->cost ||
        algorithm_obstacle(candidate->algorithm, &shape))
        return true;
    double seconds =
        predict_one(candidate->algorithm, candidate->parameters, &shape, work->bytes).seconds;
    return isinf(seconds) || seconds < 1.5 * heats->arena.holder.seconds;
}

static void race_newcomers(struct heats *heats)
{
    for (; heats->raced < heats->field->count; heats->raced++) {
        struct prediction *candidate = &heats->field->of[heats->raced];
        if (same_choice(candidate, &heats->usual))
            candidate->seconds = heats->usual_seconds;
        else if (!SIMULATED || is_worth_simulating(heats, candidate))
            compare_quickly(&heats->arena, candidate);
    }
}

static void vary_radix(struct heats *heats, const struct algorithm *algorithm, enum search search)
{
    struct prediction candidate = best_candidate(heats->field, algorithm);
    int radix = candidate.parameters.radix;
    for (size_t i = 0; i < LENGTH(radices) && radices[i] <= job.ranks; i++) {
        candidate.parameters.radix = radices[i];
        if (search == SEARCH_WIDE || (i > 0 && radices[i - 1] == radix) ||
            (i + 1 < LENGTH(radices) && radices[i + 1] == radix))
            field_add(heats->field, candidate);
    }
    race_newcomers(heats);
}

/* From the whole message downwards, since short segments are the dearest to try. It stops once they
 * have clearly begun to lose. */
static void sweep_segments(struct heats *heats, const struct algorithm *algorithm, size_t longest)
{
    struct prediction candidate = best_candidate(heats->field, algorithm);
    double previous = INFINITY;
    for (size_t segment = longest; segment >= least_segment; segment /= 4) {
        candidate.parameters.segment = segment;
        int place = heats->field->count;
        field_add(heats->field, candidate);
        race_newcomers(heats);
        if (place == heats->field->count)
            continue;
        double seconds = heats->field->of[place].seconds;
        if (seconds > 1.1 * previous)
            break;
        previous = seconds > 0 ? seconds : previous;
    }
}

static void vary_segment(struct heats *heats, const struct algorithm *algorithm, enum search search)
{
    const struct work *work = &heats->arena.work;
    size_t longest = 1;
    while (longest < smaller(most_segment, larger(work->input_bytes, work->output_bytes)))
        longest *= 2;
    if (longest <= least_segment)
        return;
    if (search == SEARCH_WIDE)
        sweep_segments(heats, algorithm, longest);
    struct prediction best = best_candidate(heats->field, algorithm);
    const size_t near[] = {best.parameters.segment * 2, best.parameters.segment / 2};
    for (size_t i = 0; i < LENGTH(near); i++) {
        best.parameters.segment = near[i];
        if (near[i] >= least_segment && near[i] <= longest)
            field_add(heats->field, best);
    }
    race_newcomers(heats);
}

static void search_parameters(struct heats *heats, enum search search)
{
    sort(heats->field);
    int room = search == SEARCH_WIDE ? WIDELY_SEARCHED : NEARLY_SEARCHED;
    for (int i = 0, count = heats->field->count; i < count && room > 0; i++) {
        struct prediction candidate = heats->field->of[i];
        const struct algorithm *algorithm = candidate.algorithm;
        bool is_first = true;
        for (int j = 0; j < i; j++)
            is_first &= heats->field->of[j].algorithm != algorithm;
        if (!is_first || !(algorithm->flags & (TAKES_RADIX | TAKES_SEGMENT)) ||
            candidate.seconds == 0 ||
            candidate.seconds > within_reach * heats->arena.holder.seconds)
            continue;
        room--;
        if (algorithm->flags & TAKES_RADIX)
            vary_radix(heats, algorithm, search);
        if (algorithm->flags & TAKES_SEGMENT)
            vary_segment(heats, algorithm, search);
    }
}

/* The heats pick the luckiest of many, so their winner must prove itself on fresh rounds. The host
 * gets a hearing of its own: losing to it is the one thing that a tuned job must not do. */
static void decide(struct heats *heats, double seconds, struct outcome *outcome)
{
    struct prediction standing = {.seconds = heats->usual_seconds};
    const struct prediction finalists[] = {
        heats->arena.holder,
        best_candidate(heats->field, algorithm_find(heats->arena.work.collective, "host"))};
    outcome->gain = 1;
    for (size_t i = 0; i < LENGTH(finalists); i++) {
        const struct prediction *finalist = &finalists[i];
        if (!finalist->algorithm || same_choice(finalist, &finalists[0]) != (i == 0) ||
            same_choice(finalist, &heats->usual) ||
            finalist->seconds > within_reach * standing.seconds)
            continue;
        struct comparison verdict =
            compare_carefully(&heats->arena, &standing, finalist, seconds / 2);
        /* Once it is clear that there will be a rule, the likelier of the two will do. */
        if (verdict.clear || (standing.algorithm && verdict.gain > 1)) {
            standing = outcome->winner = *finalist;
            outcome->gain *= verdict.gain;
        }
    }
}

struct outcome search_best(const struct target *target, struct field *field, enum search search,
                           struct budget *budget, double turn_cost, double seconds)
{
    struct heats heats = {.field = field};
    struct arena *arena = &heats.arena;
    if (!arena_open(arena, target, budget, turn_cost))
        return (struct outcome){0};
    heats.usual = (struct prediction){
        .algorithm = algorithm_find(target->collective, arena->usual.algorithm),
        .parameters = {.segment = arena->usual.segment, .radix = arena->usual.radix}};
    heats.usual_seconds = arena->holder.seconds;
    struct outcome outcome = {.usual = choice_format(&arena->usual)};

    /* Part of the time that is left is kept for the final. */
    double deadline = budget->deadline;
    if (!SIMULATED)
        budget->deadline -= (deadline - budget->elapsed) / 2;
    field_add(field, heats.usual);
    race_newcomers(&heats);
    if (search != SEARCH_NONE)
        search_parameters(&heats, search);
    bool hurried = arena->out_of_time;
    budget->deadline = deadline;
    arena->out_of_time = false;

    decide(&heats, seconds, &outcome);
    outcome.measured = outcome.winner.algorithm || !(hurried || arena->out_of_time);
    outcome.turn_cost = arena->least_cost;
    sort(field);
    arena_close(arena);
    return outcome;
}
