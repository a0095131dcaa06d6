#include "select/race.h"

#include "base/scramble.h"
#include "select/compare.h"

#include <math.h>
#include <string.h>

enum {
    FINALISTS = 3,
    /* On one node, nobody has looked at the calls before a race. */
    SCREENED_CALLS_ON_A_TEAM = 4,
    MOST_BYTES_THAT_THE_HOST_COPIES = 8 * MIB,
    ROUNDS_OF_HOSTS_BENEFIT = 8 /* from here on a better median is enough for the host */
};

/* A turn's first call is not timed: it meets cold schedules, and what the last candidate left
 * behind. */
static const struct stage {
    int rounds, calls;
} stages[] = {{2, 2}, {3, 3}, {3, 3}, {4, 3}, {4, 3}};

/* After the first stage, a candidate further than this behind the best leaves. */
static const double within_reach = 1.2;

static bool is_host(const struct race_candidate *candidate)
{
    return candidate->prediction.algorithm->runner == RUN_HOST;
}

/* The host may have hardware that we lack. But it brings its own faults into the middle of a run,
 * and those lie in calls with lists and graphs. It also takes whole copies of a call's data. */
static bool admits_host(const struct shape *shape)
{
    enum collective collective = shape->collective;
    if (shape->watched || shape->swaps || collective_has_lists(collective) ||
        collective_follows_edges(collective) || sizes_may_differ(shape))
        return false;
    size_t copies = collective == BCAST || collective == ALLGATHER  ? 0
                    : collective == GATHER || collective == SCATTER ? (size_t)shape->layout->ranks
                                                                    : 1;
    return copies * shape->bytes <= MOST_BYTES_THAT_THE_HOST_COPIES;
}

static void enter(struct race *race, const struct shape *shape, struct prediction prediction,
                  double limit)
{
    if (race->count == (race->rotates ? 2 : MOST_CANDIDATES) || !prediction.algorithm ||
        prediction.seconds > limit ||
        (race->count && !predictions_agree(&race->candidates[0].prediction, &prediction, shape)))
        return;
    for (int i = 0; i < race->count; i++)
        if (same_choice(&race->candidates[i].prediction, &prediction))
            return;
    race->candidates[race->count++].prediction = prediction;
}

/* On a network with dearer bytes or dearer messages. */
static int predict_for(const struct shape *shape, double bytes, double messages,
                       struct prediction *ranked)
{
    struct loggp loggp = *shape_loggp(shape);
    loggp.bandwidth /= bytes, loggp.uplink /= bytes, loggp.overhead *= messages;
    struct shape other = *shape;
    other.loggp = &loggp;
    return predict_all(&other, ranked);
}

/* NULL as its algorithm if the collective has none. */
static struct prediction for_late_ranks(const struct shape *shape)
{
    for (const struct algorithm *a = algorithms; a < algorithms + algorithm_count; a++)
        if (a->collective == shape->collective && a->flags & FOR_LATE_RANKS)
            return (struct prediction){
                a, {0}, predict_one(a, (struct parameters){0}, shape, 0).seconds};
    return (struct prediction){0};
}

static void enter_for(struct race *race, const struct shape *shape, double bytes, double messages,
                      double limit)
{
    struct prediction ranked[MOST_PREDICTIONS];
    predict_for(shape, bytes, messages, ranked);
    enter(race, shape, predict_one(ranked->algorithm, ranked->parameters, shape, NOMINAL_BLOCK),
          limit);
}

/* The first look is early in the kind's life and tries only the likely. Later ones go further down
 * the list, each from another place. */
static void enter_schedules(struct race *race, const struct shape *shape, unsigned looks)
{
    struct prediction ranked[MOST_PREDICTIONS];
    int count = predict_all(shape, ranked);
    double reach = looks || collective_hides_sizes(shape->collective) ? 4 : 1.5;
    double limit = reach * ranked->seconds, far = looks % 2 ? 64 : 8;
    enter(race, shape, *ranked, limit);
    enter(race, shape, for_late_ranks(shape), 2 * limit);
    if (looks % 3 < 2) {
        enter_for(race, shape, 1, far, limit);
        enter_for(race, shape, far, 1, limit);
    }
    for (int i = 0; i + 1 < count; i++) {
        const struct prediction *next =
            &ranked[1 + (looks / 3 + (unsigned)i) % (unsigned)(count - 1)];
        /* On few nodes many rows are one schedule. */
        if (looks || next->seconds > 1.001 * next[-1].seconds)
            enter(race, shape, *next, limit);
    }
}

/* Goes through all that could ever enter, however slow, and through the parameters that they would
 * have on other networks. */
static void enter_next_in_turn(struct race *race, const struct shape *shape,
                               struct prediction hosts, unsigned looks)
{
    struct prediction field[2 + MOST_PREDICTIONS] = {hosts, for_late_ranks(shape)};
    unsigned count = 2 + (unsigned)predict_all(shape, field + 2), lap = looks / count;
    predict_for(shape, lap % 3 == 1 ? 64 : 1, lap % 3 == 2 ? 64 : 1, field + 2);
    for (unsigned i = 0; i < count; i++)
        enter(race, shape, field[(looks + i) % count], INFINITY);
}

bool race_open(struct race *race, const struct shape *shape, struct prediction incumbent,
               struct race_rules rules)
{
    *race = (struct race){.ranks = shape->layout->ranks, .rotates = rules.rotates};
    struct shape sized = *shape;
    sized.bytes = shape->bytes ? (size_t)1 << size_class(shape->bytes) : 0;
    bool on_team = shape->layout->nodes == 1 && shape->shared;
    struct prediction hosts = {0};
    if (!rules.bars_host && admits_host(&sized))
        hosts.algorithm = algorithm_find(shape->collective, "host");
    enter(race, shape, incumbent, INFINITY);
    if (on_team || !rules.rotates)
        enter(race, shape, hosts, 0);
    if (on_team)
        enter(race, shape,
              (struct prediction){.algorithm = algorithm_find(shape->collective, "shm")}, 0);
    else if (rules.rotates)
        enter_next_in_turn(race, &sized, hosts, rules.looks);
    else
        enter_schedules(race, &sized, rules.looks);
    race->running = race->count;
    race->screens = race_has_host(race);
    race->screened_calls = on_team ? SCREENED_CALLS_ON_A_TEAM : 0;
    return race->count > 1;
}

bool race_has_host(const struct race *race)
{
    for (int i = 0; i < race->count; i++)
        if (is_host(&race->candidates[i]) && !race->candidates[i].is_out)
            return true;
    return false;
}

static int stage_calls(const struct race *race)
{
    return race->screens ? race->screened_calls
                         : stages[race->stage].rounds * race->running * stages[race->stage].calls;
}

bool race_stage_is_over(const struct race *race)
{
    return race->calls >= stage_calls(race);
}

/* Each round starts with another candidate, so that none keeps step with a cycle of the program's.
 */
static int candidate_of_turn(const struct race *race, int turn)
{
    uint64_t shift =
        scramble((uint64_t)race->stage * MOST_TURNS + (uint64_t)(turn / race->running));
    int place = (turn + (int)(shift % MOST_TURNS)) % race->running, candidate = 0;
    for (; race->candidates[candidate].is_out || place; candidate++)
        place -= !race->candidates[candidate].is_out;
    return candidate;
}

const struct race_candidate *race_next(struct race *race)
{
    int call = race->calls++, each = stages[race->stage].calls;
    bool in_turn = !race->screens && call < stage_calls(race);
    race->timed = in_turn && call % each ? &race->times.turns[call / each] : NULL;
    return &race->candidates[in_turn ? candidate_of_turn(race, call / each) : race->leader];
}

void race_note(struct race *race, double seconds, size_t bytes)
{
    /* The bounds keep the sums of a million ranks in range, whatever a clock says. */
    race->timed->nanoseconds += (int64_t)fmin(fmax(seconds * 1e9, 1), 1e12);
    race->timed->slowest = race->timed->nanoseconds;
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
        own->bytes += theirs->bytes;
    }
}

/* Where ranks come together the slowest sets the program's pace. Where some come late, its time is
 * their delay whatever runs, and the mean decides. Calls of one kind differ in size, so a score is
 * for each byte. */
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

static struct comparison compare(const struct race *race, int challenger, int holder)
{
    const struct race_candidate *a = &race->candidates[challenger], *b = &race->candidates[holder];
    int rounds = a->rounds < b->rounds ? a->rounds : b->rounds;
    double gains[MOST_RACE_ROUNDS];
    for (int i = 0; i < rounds; i++)
        gains[i] = (double)b->scores[i] / a->scores[i];
    return compare_gains(gains, rounds, a->prediction.algorithm);
}

double race_gain(const struct race *race, int candidate, int other)
{
    return compare(race, candidate, other).gain;
}

/* A stray delay only adds time, so the better of two rounds counts. The host gets more credit. */
static double promise_of(const struct race_candidate *candidate)
{
    return fminf(candidate->scores[0], candidate->scores[1]) /
           (is_host(candidate) ? within_reach : 1);
}

static void pick_finalists(struct race *race)
{
    for (int i = 1; i < race->count; i++) {
        double promise = promise_of(&race->candidates[i]);
        int ahead = 0;
        for (int other = 1; other < race->count; other++) {
            double theirs = promise_of(&race->candidates[other]);
            ahead += theirs < promise || (theirs == promise && other < i);
        }
        race->candidates[i].is_out =
            ahead >= FINALISTS - 1 || promise > within_reach * promise_of(race->candidates);
    }
}

static void judge_finalists(struct race *race)
{
    for (int i = 0; i < race->count; i++) {
        const struct race_candidate *candidate = &race->candidates[i];
        if (candidate->is_out || i == race->leader)
            continue;
        struct comparison comparison = compare(race, i, race->leader);
        if (comparison.clear ||
            (is_host(candidate) && candidate->rounds >= ROUNDS_OF_HOSTS_BENEFIT &&
             comparison.gain > compare_margin(race->candidates[race->leader].prediction.algorithm)))
            race->leader = i;
    }
    for (int i = 0; i < race->count; i++) {
        struct race_candidate *candidate = &race->candidates[i];
        struct comparison comparison = compare(race, i, race->leader);
        candidate->is_out |=
            i != race->leader && (comparison.is_over || comparison.gain < 1 / within_reach);
    }
}

bool race_judge(struct race *race)
{
    if (race->screens) {
        race->screens = false;
        race->calls = 0;
        return true;
    }
    for (int turn = 0; turn < stages[race->stage].rounds * race->running; turn++)
        score_turn(race, &race->times.turns[turn],
                   &race->candidates[candidate_of_turn(race, turn)]);
    if (race->rotates) {
        race->leader = 1;
        return false;
    }
    (race->stage ? judge_finalists : pick_finalists)(race);
    memset(&race->times, 0, sizeof race->times);
    race->calls = race->running = 0;
    for (int i = 0; i < race->count; i++)
        race->running += !race->candidates[i].is_out;
    return race->running > 1 && ++race->stage < (int)LENGTH(stages);
}
