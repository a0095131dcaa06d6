/* Runs a race: gives the candidates their turns, scores each stage from the reduced times,
 * eliminates candidates and keeps the budget. See race.h for the terms. */
#include "race/race.h"

#include "base/arithmetic.h"

#include <math.h>
#include <string.h>

enum {
    FINALISTS = 3,      /* the incumbent and two challengers stay after the second stage */
    SCREENED_CALLS = 4, /* the length of a screening */
    /* After this many rounds the host wins on a better median alone, without the sign test. */
    ROUNDS_TO_FAVOUR_HOST = 8,
    LONGEST_PAUSE = 1 << 30 /* in calls */
};

/* The rounds of each stage, and the calls in each of its turns. The first call of a turn is not
 * timed, because its schedule is cold and it meets whatever the previous candidate left behind. */
static const struct stage {
    int rounds, calls;
} stages[] = {{1, 2}, {1, 2}, {3, 3}, {3, 3}, {4, 3}, {4, 3}};

/* A candidate is eliminated if it is slower than another by more than these factors: `hopeless`
 * after the first stage, and `within_reach` after each later one. */
static const double hopeless = 2, within_reach = 1.2;

/* Estimated costs that the timed calls do not include: choosing the algorithm anew for each call of
 * a race, and making a candidate's first plan. */
static const double choice_seconds = 0.3e-6, plan_seconds = 3e-6;

static bool is_host(const struct race_candidate *candidate)
{
    return candidate->prediction.algorithm->runner == RUN_HOST;
}

void race_enter(struct race *race, struct prediction prediction)
{
    for (int i = 0; i < race->count; i++)
        if (same_choice(&race->candidates[i].prediction, &prediction))
            return;
    race->candidates[race->count++] = (struct race_candidate){.prediction = prediction};
}

bool race_has_host(const struct race *race)
{
    for (int i = 0; i < race->count; i++)
        if (is_host(&race->candidates[i]) && !race->candidates[i].is_out)
            return true;
    return false;
}

static int candidates_left(const struct race *race)
{
    int count = 0;
    for (int i = 0; i < race->count; i++)
        count += !race->candidates[i].is_out;
    return count;
}

static int stage_calls(const struct race *race)
{
    return race->is_screening
               ? SCREENED_CALLS
               : stages[race->stage].rounds * candidates_left(race) * stages[race->stage].calls;
}

bool race_stage_is_over(const struct race *race)
{
    return race->calls >= stage_calls(race);
}

/* Returns the index of the candidate that has this turn of the current stage. Each round starts
 * with a pseudo-random candidate, so that none keeps step with a cycle in the program's calls. */
static int candidate_of_turn(const struct race *race, int turn)
{
    uint64_t shift =
        scramble((uint64_t)race->stage * MOST_TURNS + (uint64_t)(turn / candidates_left(race)));
    int place = (turn + (int)(shift % MOST_TURNS)) % candidates_left(race), candidate = 0;
    for (; race->candidates[candidate].is_out || place; candidate++)
        place -= !race->candidates[candidate].is_out;
    return candidate;
}

const struct race_candidate *race_next(struct race *race)
{
    int call = race->calls++, calls_per_turn = stages[race->stage].calls;
    race->timed = NULL;
    if (call >= stage_calls(race))
        return &race->candidates[race->best];
    if (race->is_screening || call % calls_per_turn)
        race->timed = &race->times.turns[race->is_screening ? call : call / calls_per_turn];
    return &race->candidates[race->is_screening ? race->best
                                                : candidate_of_turn(race, call / calls_per_turn)];
}

void race_record_time(struct race *race, double seconds, size_t bytes)
{
    /* The bounds keep the sums of a million ranks in range, whatever a clock says. */
    race->timed->nanoseconds += (int64_t)fmin(fmax(seconds * 1e9, 1), 1e12);
    race->timed->slowest = race->timed->fastest = race->timed->nanoseconds;
    race->timed->bytes += (int64_t)smaller(bytes, (size_t)1 << 40);
}

void race_times_add(struct race_times *times, const struct race_times *others)
{
    times->bars_host |= others->bars_host;
    for (int i = 0; i < MOST_TURNS; i++) {
        struct turn_times *own = &times->turns[i];
        const struct turn_times *theirs = &others->turns[i];
        own->nanoseconds += theirs->nanoseconds;
        own->slowest = own->slowest > theirs->slowest ? own->slowest : theirs->slowest;
        own->fastest = own->fastest < theirs->fastest ? own->fastest : theirs->fastest;
        own->bytes += theirs->bytes;
    }
}

/* Adds one round to a candidate's results, from the reduced times of its turn.
 *
 * The score is slowest^(3/4) * mean^(1/4). Where ranks arrive together, the slowest rank sets the
 * program's speed. Where some arrive late, the slowest rank's time is their delay whatever
 * algorithm runs, and the mean tells the candidates apart. The calls of one class differ in size,
 * so the score is divided by the bytes moved, plus 4 KiB for each call. */
static void score_turn(struct race *race, const struct turn_times *turn,
                       struct race_candidate *candidate)
{
    double calls = stages[race->stage].calls - 1, ranks = race->ranks;
    double mean = (double)turn->nanoseconds / ranks, slowest = (double)turn->slowest;
    double work = (double)turn->bytes / ranks + calls * (double)(4 * KIB);
    /* Unlike pow(), sqrt() gives the same bits on every rank's processor. */
    candidate->scores[candidate->rounds] = (float)(sqrt(slowest * sqrt(slowest * mean)) / work);
    candidate->seconds[candidate->rounds++] = (float)(1e-9 * mean / calls);
    double seconds[MOST_RACE_ROUNDS];
    for (int i = 0; i < candidate->rounds; i++)
        seconds[i] = candidate->seconds[i];
    candidate->prediction.seconds = median(seconds, candidate->rounds);
}

struct comparison race_compare(const struct race *race, int candidate, int other)
{
    const struct race_candidate *a = &race->candidates[candidate], *b = &race->candidates[other];
    int rounds = a->rounds < b->rounds ? a->rounds : b->rounds;
    double gains[MOST_RACE_ROUNDS];
    for (int i = 0; i < rounds; i++)
        gains[i] = (double)b->scores[i] / a->scores[i];
    return compare_gains(gains, rounds, a->prediction.algorithm);
}

/* Ends a screening: enters `for_late_ranks` if the ranks arrived far apart in at least half of the
 * calls. If the race is full, it replaces the last candidate. A late rank finds the others ready
 * and so spends far less time in the call than they do, which shows as a gap between the slowest
 * and the fastest time. */
static void enter_if_ranks_are_late(struct race *race)
{
    int late = 0;
    for (const struct turn_times *t = race->times.turns; t < race->times.turns + SCREENED_CALLS;
         t++)
        late += 1e-9 * (double)(t->slowest - 2 * t->fastest) > race->for_late_ranks.seconds;
    if (race->for_late_ranks.algorithm && 2 * late >= SCREENED_CALLS) {
        race->count -= race->count == MOST_CANDIDATES;
        race_enter(race, race->for_late_ranks);
    }
    race->for_late_ranks.algorithm = NULL;
}

/* After the first stage: eliminates the challengers that are far slower than the best candidate. */
static void drop_hopeless(struct race *race)
{
    float best = INFINITY;
    for (int i = 0; i < race->count; i++)
        best = fminf(best, race->candidates[i].scores[0]);
    for (int i = 1; i < race->count; i++)
        race->candidates[i].is_out = race->candidates[i].scores[0] > hopeless * best;
}

/* Returns the score by which finalists are picked, or infinity for a candidate that is already out.
 * A stray delay can only add time, so the better of the first two rounds counts. The host's score
 * is lowered, to give it the benefit of the doubt. */
static double early_score(const struct race_candidate *candidate)
{
    if (candidate->rounds < 2)
        return INFINITY;
    return fminf(candidate->scores[0], candidate->scores[1]) /
           (is_host(candidate) ? within_reach : 1);
}

/* After the second stage: keeps the two best challengers, if they are within reach of the
 * incumbent. */
static void pick_finalists(struct race *race)
{
    for (int i = 1; i < race->count; i++) {
        double score = early_score(&race->candidates[i]);
        int ahead = 0;
        for (int other = 1; other < race->count; other++) {
            double theirs = early_score(&race->candidates[other]);
            ahead += theirs < score || (theirs == score && other < i);
        }
        race->candidates[i].is_out =
            ahead >= FINALISTS - 1 || score > within_reach * early_score(race->candidates);
    }
}

/* After each later stage: a finalist that has beaten the best candidate becomes the best. Then
 * those are eliminated that are out of its reach, or whose comparison with it is settled. */
static void judge_finalists(struct race *race)
{
    for (int i = 0; i < race->count; i++) {
        const struct race_candidate *candidate = &race->candidates[i];
        if (candidate->is_out || i == race->best)
            continue;
        struct comparison comparison = race_compare(race, i, race->best);
        if (comparison.clear ||
            (is_host(candidate) && candidate->rounds >= ROUNDS_TO_FAVOUR_HOST &&
             comparison.gain > compare_margin(race->candidates[race->best].prediction.algorithm)))
            race->best = i;
    }
    for (int i = 0; i < race->count; i++) {
        struct race_candidate *candidate = &race->candidates[i];
        struct comparison comparison = race_compare(race, i, race->best);
        candidate->is_out |=
            i != race->best && (comparison.is_over || comparison.gain < 1 / within_reach);
    }
}

/* Returns how much longer the current stage takes, with the remaining candidates, than the same
 * calls would with the incumbent. The estimate rests on their times so far, and is in the unit of
 * the budget. It is negative if they are enough faster than the incumbent. */
static double cost_of_stage(const struct race *race)
{
    double incumbent_seconds = race->candidates->prediction.seconds;
    double calls = stages[race->stage].rounds * stages[race->stage].calls;
    double seconds = race->time_reduction_seconds;
    for (const struct race_candidate *c = race->candidates; c < race->candidates + race->count; c++)
        if (!c->is_out)
            seconds += calls * (c->prediction.seconds - incumbent_seconds + choice_seconds);
    return seconds / incumbent_seconds;
}

/* Scores every turn of the stage that has ended, and charges the stage to the budget. */
static void score_stage(struct race *race)
{
    for (int turn = 0; turn < stages[race->stage].rounds * candidates_left(race); turn++)
        score_turn(race, &race->times.turns[turn],
                   &race->candidates[candidate_of_turn(race, turn)]);
    double cost = cost_of_stage(race);
    if (race->stage == 0)
        race->first_cost = cost +=
            (race->time_reduction_seconds + plan_seconds * (race->count - 1)) /
            race->candidates->prediction.seconds;
    race->budget -= cost;
}

/* Applies the current stage's rule of elimination, but keeps the baseline while a proof is
 * wanted. */
static void eliminate(struct race *race)
{
    struct race_candidate *baseline = &race->candidates[race->baseline];
    bool was_in = !baseline->is_out;
    (race->stage == 0 ? drop_hopeless : race->stage == 1 ? pick_finalists : judge_finalists)(race);
    if (race->wants_proof && was_in && race->best != race->baseline)
        baseline->is_out &= race_compare(race, race->best, race->baseline).is_proven;
}

bool race_judge(struct race *race)
{
    bool goes_on = true;
    race->budget += (double)race->calls / CALLS_PER_BUDGET_UNIT;
    if (race->is_screening) {
        enter_if_ranks_are_late(race);
    } else {
        score_stage(race);
        if (race->rotates)
            race->best = 1;
        else
            eliminate(race);
        goes_on = !race->rotates && ++race->stage < (int)LENGTH(stages);
    }
    memset(&race->times, 0, sizeof race->times);
    race->has_scored = !race->is_screening;
    race->is_screening = false;
    race->calls = 0;
    return goes_on && candidates_left(race) > 1;
}

uint32_t race_pause(struct race *race, bool is_over, uint32_t least)
{
    /* The stage after a screening needs no pause: the pause before the screening covered it. */
    double cost = is_over ? race->first_cost : race->has_scored ? cost_of_stage(race) : 0;
    double calls = cost > 0 && !race->rotates ? (cost - race->budget) * CALLS_PER_BUDGET_UNIT : 0;
    calls = ceil(fmax(least, fmin(calls, LONGEST_PAUSE)));
    race->budget += calls / CALLS_PER_BUDGET_UNIT;
    /* During the pause a rank may make a call that bars the host, so the ranks must screen again
     * before the host runs. */
    if (!is_over && calls > 0 && race_has_host(race)) {
        race->is_screening = true;
        race->budget -= race->time_reduction_seconds / race->candidates->prediction.seconds;
    }
    return (uint32_t)calls;
}
