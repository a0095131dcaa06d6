#include "measure/contest.h"

#include "measure/graph.h"
#include "measure/measurement.h"
#include "race/race.h"
#include "select/names.h"

#include <math.h>

enum {
    MOST_WAYS = 128,
    LONGEST_DELAY = 20 /* times the call's own time; waiting longer tells no more */
};

static const double burst_seconds = 0.5e-3;

static MPI_Comm comm;

struct contest {
    const struct target *target;
    struct budget *budget;
    struct work work;
    double turn_cost;  /* the most that one turn is expected to take on the wall clock */
    double least_cost; /* of a turn so far */
    double delay;
    int burst;
    bool out_of_time;
    bool host_was_wrong;
    /* The first is the usual choice. `seconds` is a call's latest time, or 0. */
    int count;
    struct prediction ways[MOST_WAYS];
    const struct prediction *running;
    struct measurement *measurement; /* of that way */
};

void contests_open(void)
{
    comm = graph_create(GRAPH_FACES, host.world);
}

void contests_close(void)
{
    program.Comm_free(&comm);
}

static struct measurement_plan plan_of(const struct contest *contest)
{
    const struct target *target = contest->target;
    return (struct measurement_plan){.side = &program,
                                     .comm = comm,
                                     .form = SIMULATED && target->form == PERSISTENT ? NONBLOCKING
                                                                                     : target->form,
                                     .arrival = contest->delay > 0 ? &target->arrival : NULL};
}

static void stop_running(struct contest *contest)
{
    if (contest->running)
        measurement_close(contest->measurement);
    contest->running = NULL;
}

/* Forces a way, or none for NULL, and gives what would then run. */
static struct choir_choice force(struct contest *contest, const struct prediction *way)
{
    struct measurement_plan plan = plan_of(contest);
    stop_running(contest);
    choice_force(comm, contest->work.collective,
                 way ? way_format(way->algorithm->name, way->parameters).text : NULL);
    return measurement_explain(&plan, &contest->work);
}

static struct prediction *find_way(struct contest *contest, const struct prediction *way)
{
    for (int i = 0; i < contest->count; i++)
        if (same_choice(&contest->ways[i], way))
            return &contest->ways[i];
    return NULL;
}

/* If it is new and applies. SimGrid has no neighbourhood collectives. */
static void add_way(struct contest *contest, struct prediction way)
{
    if (!way.algorithm || contest->count == MOST_WAYS || find_way(contest, &way) ||
        (SIMULATED && way.algorithm->runner == RUN_HOST &&
         collective_follows_edges(way.algorithm->collective)))
        return;
    struct choir_choice choice = force(contest, &way);
    way.seconds = 0;
    if (choice_is(&choice, way.algorithm->name))
        contest->ways[contest->count++] = way;
}

static struct prediction predict(const struct contest *contest, struct prediction way,
                                 const struct loggp *loggp)
{
    const struct work *work = &contest->work;
    struct shape shape = {work->collective,
                          job.layout,
                          work->bytes,
                          sizeof(double),
                          .loggp = loggp,
                          .commutative = true,
                          .degree = work_blocks(work)};
    way.seconds = INFINITY;
    return algorithm_obstacle(way.algorithm, &shape)
               ? way
               : predict_one(way.algorithm, way.parameters, &shape, work->bytes);
}

/* Those that are predicted within a factor of the best, with the predicted and their own
 * parameters. */
static void add_predicted(struct contest *contest, struct loggp loggp, double reach)
{
    struct prediction all[MOST_PREDICTIONS];
    double best = INFINITY;
    int count = 0;
    for (const struct algorithm *a = algorithms; a < algorithms + algorithm_count; a++)
        if (a->collective == contest->work.collective && a->cost && !(a->flags & FOR_LATE_RANKS)) {
            all[count] = predict(contest, (struct prediction){.algorithm = a}, &loggp);
            best = fmin(best, all[count++].seconds);
        }
    for (int i = 0; i < count; i++)
        if (all[i].seconds <= reach * best && all[i].seconds < INFINITY) {
            add_way(contest, all[i]);
            add_way(contest, (struct prediction){.algorithm = all[i].algorithm});
        }
}

/* The host goes first, so that it has run however soon time is up. */
static void add_all_ways(struct contest *contest)
{
    enum collective collective = contest->work.collective;
    add_way(contest, (struct prediction){.algorithm = algorithm_find(collective, "host")});
    for (const struct algorithm *a = algorithms; a < algorithms + algorithm_count; a++)
        if (a->collective == collective &&
            (a->flags & FOR_LATE_RANKS ? contest->delay > 0 : !a->cost))
            add_way(contest, (struct prediction){.algorithm = a});
    add_predicted(contest, reference_loggp, 2.5);
    for (int times = 8; times <= 64; times *= 8) {
        add_predicted(contest, loggp_dearer(reference_loggp, times, 1), 1.5);
        add_predicted(contest, loggp_dearer(reference_loggp, 1, times), 1.5);
    }
}

/* Sets the way's time, unless the budget has no room. A host that is wrong takes for ever. */
static void take_turn(struct contest *contest, struct prediction *way, int round, int burst)
{
    struct budget *budget = contest->budget;
    /* The next algorithm may be slower than any so far. */
    contest->out_of_time |= budget->elapsed + 2 * contest->turn_cost > budget->deadline;
    if (contest->out_of_time)
        return;
    if (contest->running != way) {
        struct measurement_plan plan = plan_of(contest);
        force(contest, way == contest->ways ? NULL : way);
        contest->measurement = measurement_open(&plan, &contest->work);
        contest->measurement->delay = contest->delay;
        contest->running = way;
    }
    struct contender contender = measurement_contender(contest->measurement);
    struct timing timing;
    contender.burst = burst < contender.burst ? burst : contender.burst;
    double elapsed = timing_round(&contender, 1, round, budget->began, &timing);
    contest->turn_cost = fmax(contest->turn_cost / 2, elapsed - budget->elapsed);
    contest->least_cost = fmin(contest->least_cost, elapsed - budget->elapsed);
    budget->elapsed = elapsed;
    bool is_host = way->algorithm->runner == RUN_HOST;
    contest->host_was_wrong |= is_host && measurement_went_wrong(contest->measurement);
    way->seconds =
        is_host && contest->host_was_wrong ? INFINITY : fmax(timing.of[METRIC_TIME], 1e-12);
}

/* The first call builds a schedule and may make connections. In simulation only the host's
 * communicators cost time to set up. */
static void time_afresh(struct contest *contest, struct prediction *way)
{
    stop_running(contest);
    if (!SIMULATED || way->algorithm->runner == RUN_HOST || way->algorithm->flags & NEEDS_OFFLOAD)
        take_turn(contest, way, 0, 1);
    take_turn(contest, way, 0, 1);
}

/* What the race takes for a call is a burst of them. Simulated times repeat, so one is enough. */
static void make_call(struct contest *contest, struct race *race, int *calls)
{
    const struct race_candidate *candidate = race_next(race);
    struct prediction *way = find_way(contest, &candidate->prediction);
    if (way->seconds == 0)
        time_afresh(contest, way);
    /* An untimed one is whole too, so that no buffer is as the last way left it. */
    if (!SIMULATED)
        take_turn(contest, way, 2 * calls[candidate - race->candidates]++,
                  way->seconds < 10 * burst_seconds ? contest->burst : 1);
    if (race->timed)
        race_note(race, way->seconds * contest->burst, 0);
}

/* False if time ran out. The times are those of all ranks already, so the race has only one. */
static bool run_race(struct contest *contest, struct race *race)
{
    int calls[MOST_CANDIDATES] = {0};
    do
        while (!race_stage_is_over(race) && !contest->out_of_time)
            make_call(contest, race, calls);
    while (!contest->out_of_time && race_judge(race));
    return !contest->out_of_time;
}

/* No budget can stop a simulated call that has begun, and a hopeless one can take very long. */
static bool is_worth_running(struct contest *contest, const struct prediction *way,
                             const struct prediction *holder)
{
    if (!SIMULATED || contest->delay > 0)
        return true;
    double seconds = predict(contest, *way, NULL).seconds;
    return isinf(seconds) || seconds < 1.5 * find_way(contest, holder)->seconds;
}

/* Each heat's winner meets the next entrants. Returns the last. */
static struct prediction run_heats(struct contest *contest, double *first_gain)
{
    struct prediction holder = contest->ways[0];
    for (int next = 1; next < contest->count && !contest->out_of_time;) {
        struct race race = {.ranks = 1};
        bool is_first = next == 1;
        race_enter(&race, holder);
        for (; next < contest->count && race.count < MOST_CANDIDATES; next++)
            if (is_worth_running(contest, &contest->ways[next], &holder))
                race_enter(&race, contest->ways[next]);
        if (race.count > 1 && run_race(contest, &race) && is_first)
            *first_gain = race_compare(&race, 1, 0).gain;
        holder = race.candidates[race.leader].prediction;
    }
    return holder;
}

/* `shm` chooses anew how it copies only every few hundred calls, and may have chosen for cores that
 * have since moved. */
static void let_usual_settle(struct contest *contest)
{
    enum {
        CALLS = 1024
    };
    double end =
        contest->budget->elapsed + (contest->budget->deadline - contest->budget->elapsed) / 4;
    for (int calls = 0; calls < CALLS && contest->ways->algorithm->runner == RUN_SHM &&
                        contest->budget->elapsed < end && !contest->out_of_time;
         calls += (int)smaller((size_t)contest->burst, (size_t)contest->work.slots))
        take_turn(contest, contest->ways, calls, contest->burst);
}

/* The heats pick the luckiest of many, so their winner must beat the usual choice on fresh rounds.
 * Half of the time that is left is kept for that. */
static void decide(struct contest *contest, struct outcome *outcome)
{
    struct budget *budget = contest->budget;
    double deadline = budget->deadline;
    if (!SIMULATED)
        budget->deadline -= (deadline - budget->elapsed) / 2;
    struct race final = {.ranks = 1};
    race_enter(&final, contest->ways[0]);
    race_enter(&final, run_heats(contest, &outcome->gain));
    outcome->measured = !contest->out_of_time;
    budget->deadline = deadline;
    contest->out_of_time = false;
    if (final.count == 1)
        return;
    let_usual_settle(contest);
    outcome->measured &= run_race(contest, &final);
    if (final.leader && !(contest->host_was_wrong &&
                          final.candidates[1].prediction.algorithm->runner == RUN_HOST)) {
        outcome->measured = true;
        outcome->winner = final.candidates[1].prediction;
        outcome->gain = race_compare(&final, 1, 0).gain;
    }
}

/* The usual choice's time sets the burst, and tells whether ranks are to come late. */
static struct item time_usual(struct contest *contest)
{
    struct choir_choice choice = force(contest, NULL);
    struct prediction *usual = &contest->ways[contest->count++];
    *usual = (struct prediction){algorithm_find(contest->work.collective, choice.algorithm),
                                 {choice.segment, choice.radix},
                                 0};
    if (!usual->algorithm)
        job_fail("%s runs no algorithm here", collective_name(contest->work.collective));
    time_afresh(contest, usual);
    if (!contest->out_of_time && contest->target->delay > usual->seconds) {
        contest->delay = fmin(contest->target->delay, LONGEST_DELAY * usual->seconds);
        time_afresh(contest, usual);
    }
    contest->burst = (int)fmax(1, fmin(LONGEST_BURST, burst_seconds / usual->seconds));
    return choice_format(&choice);
}

struct outcome contest_hold(const struct target *target, const struct prediction *entrants,
                            int count, struct budget *budget, double turn_cost)
{
    struct contest contest = {target, budget, .turn_cost = turn_cost, .least_cost = INFINITY};
    struct outcome outcome = {0};
    if (budget->elapsed + 2 * turn_cost > budget->deadline ||
        !work_plan(&contest.work, target->collective, target->bytes, TYPE_DOUBLE,
                   (struct work_style){.kind = target->kind, .graph = GRAPH_FACES}))
        return outcome;
    work_allocate(&contest.work);
    outcome.usual = time_usual(&contest);
    for (int i = 0; i < count; i++)
        add_way(&contest, entrants[i]);
    if (!count)
        add_all_ways(&contest);
    if (!contest.out_of_time)
        decide(&contest, &outcome);
    outcome.turn_cost = contest.least_cost;
    stop_running(&contest);
    work_free(&contest.work);
    return outcome;
}
