/* Picks the candidates for one call, times them in bursts within a budget, and feeds those times to
 * the library's race code, which decides. */
#include "measure/search.h"

#include "measure/graph.h"
#include "measure/measurement.h"
#include "race/race.h"
#include "select/names.h"

#include <math.h>

enum {
    MOST_SEARCH_CANDIDATES = 128,
    /* The delay of late ranks is cut to this multiple of the call's own time, since a longer wait
     * tells no more. */
    LONGEST_DELAY = 20
};

/* A burst gets as many calls as take about this long with the usual choice. */
static const double burst_seconds = 0.5e-3;

/* It holds all ranks, and has a graph so that it serves the neighbourhood collectives too. */
static MPI_Comm comm;

struct search {
    const struct target *target;
    struct budget *budget;
    struct work work;
    double turn_cost;  /* the most that one turn is expected to take on the wall clock */
    double least_cost; /* the wall-clock time of the shortest turn so far */
    double delay;      /* of late ranks; 0 if all arrive together */
    int burst;
    bool out_of_time;
    bool host_was_wrong;
    /* The first candidate is the usual choice. A candidate's `seconds` is the latest time measured
     * for one call, or 0 if it has not run. */
    int count;
    struct prediction candidates[MOST_SEARCH_CANDIDATES];
    const struct prediction *running; /* the candidate that is set up to run, or NULL */
    struct measurement *measurement;  /* the open measurement of that candidate */
};

void search_open(void)
{
    comm = graph_create(GRAPH_FACES, host.world);
}

void search_close(void)
{
    program.Comm_free(&comm);
}

static struct measurement_setup setup_of(const struct search *search)
{
    const struct target *target = search->target;
    return (struct measurement_setup){
        .side = &program,
        .comm = comm,
        .form = SIMULATED && target->form == PERSISTENT ? NONBLOCKING : target->form,
        .arrival = search->delay > 0 ? &target->arrival : NULL};
}

static void stop_running(struct search *search)
{
    if (search->running)
        measurement_close(search->measurement);
    search->running = NULL;
}

/* Forces a candidate, or nothing if it is NULL, and returns what choir would then run. */
static struct choir_choice force(struct search *search, const struct prediction *candidate)
{
    struct measurement_setup setup = setup_of(search);
    stop_running(search);
    choice_force(comm, search->work.collective,
                 candidate
                     ? algorithm_format(candidate->algorithm->name, candidate->parameters).text
                     : NULL);
    return measurement_explain(&setup, &search->work);
}

static struct prediction *find_candidate(struct search *search, const struct prediction *candidate)
{
    for (int i = 0; i < search->count; i++)
        if (same_choice(&search->candidates[i], candidate))
            return &search->candidates[i];
    return NULL;
}

/* Adds a candidate, unless it is there already or choir would not run it when it is forced. SimGrid
 * has no neighbourhood collectives, so there the host is no candidate for those. */
static void add_candidate(struct search *search, struct prediction candidate)
{
    if (!candidate.algorithm || search->count == MOST_SEARCH_CANDIDATES ||
        find_candidate(search, &candidate) ||
        (SIMULATED && candidate.algorithm->runner == RUN_HOST &&
         collective_follows_edges(candidate.algorithm->collective)))
        return;
    struct choir_choice choice = force(search, &candidate);
    candidate.seconds = 0;
    if (choice_is(&choice, candidate.algorithm->name))
        search->candidates[search->count++] = candidate;
}

/* Predicts the candidate's time on the network `loggp`, and fills in the best values for parameters
 * that are 0. The time is infinite if the algorithm does not apply. */
static struct prediction predict(const struct search *search, struct prediction candidate,
                                 const struct loggp *loggp)
{
    const struct work *work = &search->work;
    struct shape shape = {work->collective,
                          job.layout,
                          work->bytes,
                          sizeof(double),
                          .loggp = loggp,
                          .commutative = true,
                          .degree = work_blocks(work)};
    candidate.seconds = INFINITY;
    return algorithm_obstacle(candidate.algorithm, &shape)
               ? candidate
               : predict_one(candidate.algorithm, candidate.parameters, &shape, work->bytes);
}

/* Adds the algorithms that are predicted within `factor` of the best on the network `loggp`. Each
 * is added twice: with the parameters that are predicted to be best, and with its default ones. */
static void add_predicted(struct search *search, struct loggp loggp, double factor)
{
    struct prediction all[MOST_PREDICTIONS];
    double best = INFINITY;
    int count = 0;
    for (const struct algorithm *a = algorithms; a < algorithms + algorithm_count; a++)
        if (a->collective == search->work.collective && a->cost && !(a->flags & FOR_LATE_RANKS)) {
            all[count] = predict(search, (struct prediction){.algorithm = a}, &loggp);
            best = fmin(best, all[count++].seconds);
        }
    for (int i = 0; i < count; i++)
        if (all[i].seconds <= factor * best && all[i].seconds < INFINITY) {
            add_candidate(search, all[i]);
            add_candidate(search, (struct prediction){.algorithm = all[i].algorithm});
        }
}

/* Adds the host first, so that it has run however soon time is up. Then come the algorithms without
 * a cost formula, and those for late ranks if ranks are late. Last are those that are predicted to
 * do well on the reference network, or on one whose bytes or messages cost more. */
static void add_all_candidates(struct search *search)
{
    enum collective collective = search->work.collective;
    add_candidate(search, (struct prediction){.algorithm = algorithm_find(collective, "host")});
    for (const struct algorithm *a = algorithms; a < algorithms + algorithm_count; a++)
        if (a->collective == collective &&
            (a->flags & FOR_LATE_RANKS ? search->delay > 0 : !a->cost))
            add_candidate(search, (struct prediction){.algorithm = a});
    add_predicted(search, reference_loggp, 2.5);
    for (int times = 8; times <= 64; times *= 8) {
        add_predicted(search, loggp_scaled(reference_loggp, times, 1), 1.5);
        add_predicted(search, loggp_scaled(reference_loggp, 1, times), 1.5);
    }
}

/* Times one burst of the candidate and sets its `seconds`. If the budget has no room for the turn,
 * it sets `out_of_time` instead. Once the host has given a wrong result, its time is infinite. */
static void take_turn(struct search *search, struct prediction *candidate, int round, int burst)
{
    struct budget *budget = search->budget;
    /* Allow twice the expected time, since this candidate may be slower than any so far. */
    search->out_of_time |= budget->elapsed + 2 * search->turn_cost > budget->deadline;
    if (search->out_of_time)
        return;
    if (search->running != candidate) {
        struct measurement_setup setup = setup_of(search);
        force(search, candidate == search->candidates ? NULL : candidate);
        search->measurement = measurement_open(&setup, &search->work);
        search->measurement->delay = search->delay;
        search->running = candidate;
    }
    struct contender contender = measurement_contender(search->measurement);
    struct timing timing;
    contender.burst = burst < contender.burst ? burst : contender.burst;
    double elapsed = timing_round(&contender, 1, round, budget->began, &timing);
    search->turn_cost = fmax(search->turn_cost / 2, elapsed - budget->elapsed);
    search->least_cost = fmin(search->least_cost, elapsed - budget->elapsed);
    budget->elapsed = elapsed;
    bool is_host = candidate->algorithm->runner == RUN_HOST;
    search->host_was_wrong |= is_host && measurement_went_wrong(search->measurement);
    candidate->seconds =
        is_host && search->host_was_wrong ? INFINITY : fmax(timing.of[METRIC_TIME], 1e-12);
}

/* Times one call of the candidate after a warm-up call, because the first call builds a schedule
 * and may make connections. In a simulation only the host's communicators cost time to set up, so
 * only candidates that use the host's collectives are warmed up. */
static void warm_up_and_time(struct search *search, struct prediction *candidate)
{
    stop_running(search);
    if (!SIMULATED || candidate->algorithm->runner == RUN_HOST ||
        candidate->algorithm->flags & NEEDS_OFFLOAD)
        take_turn(search, candidate, 0, 1);
    take_turn(search, candidate, 0, 1);
}

/* Runs the candidate that the race asks for next, and reports its time. What the race counts as one
 * call is a whole burst here. Simulated times repeat exactly, so there a candidate runs once and
 * its time is reused. `calls` counts each candidate's turns. */
static void time_next_candidate(struct search *search, struct race *race, int *calls)
{
    const struct race_candidate *next = race_next(race);
    struct prediction *candidate = find_candidate(search, &next->prediction);
    if (candidate->seconds == 0)
        warm_up_and_time(search, candidate);
    /* A burst that the race does not time is run in full too, so that no buffer is still as the
     * previous candidate left it. The turn's number is doubled because timing_round() rounds it
     * down to an even one for a lone contender. */
    if (!SIMULATED)
        take_turn(search, candidate, 2 * calls[next - race->candidates]++,
                  candidate->seconds < 10 * burst_seconds ? search->burst : 1);
    if (race->timed)
        race_record_time(race, candidate->seconds * search->burst, 0);
}

/* Runs a race to its end. Returns false if time ran out first. The times that it gets are already
 * reduced over all ranks, so the race is set up as if there were one rank. */
static bool run_race(struct search *search, struct race *race)
{
    int calls[MOST_CANDIDATES] = {0};
    do
        while (!race_stage_is_over(race) && !search->out_of_time)
            time_next_candidate(search, race, calls);
    while (!search->out_of_time && race_judge(race));
    return !search->out_of_time;
}

/* In a simulation without late ranks, returns false for a candidate that is predicted to take 1.5
 * times the incumbent's time or more. No budget can stop a simulated call that has begun, and a
 * hopeless one can take very long. */
static bool is_worth_running(struct search *search, const struct prediction *candidate,
                             const struct prediction *incumbent)
{
    if (!SIMULATED || search->delay > 0)
        return true;
    double seconds = predict(search, *candidate, NULL).seconds;
    return isinf(seconds) || seconds < 1.5 * find_candidate(search, incumbent)->seconds;
}

/* Races the candidates a few at a time, each group against the winner so far, and returns the last
 * winner. `*first_gain` gets the first challenger's gain over the usual choice, if their race
 * ends. */
static struct prediction run_qualifying_races(struct search *search, double *first_gain)
{
    struct prediction incumbent = search->candidates[0];
    for (int next = 1; next < search->count && !search->out_of_time;) {
        struct race race = {.ranks = 1};
        bool is_first = next == 1;
        race_enter(&race, incumbent);
        for (; next < search->count && race.count < MOST_CANDIDATES; next++)
            if (is_worth_running(search, &search->candidates[next], &incumbent))
                race_enter(&race, search->candidates[next]);
        if (race.count > 1 && run_race(search, &race) && is_first)
            *first_gain = race_compare(&race, 1, 0).gain;
        incumbent = race.candidates[race.best].prediction;
    }
    return incumbent;
}

/* If the usual choice is `shm`, runs it for about CALLS calls, within a quarter of the time that is
 * left. `shm` chooses its copy method anew only every few hundred calls, and may have chosen for
 * cores that have since moved. */
static void let_usual_settle(struct search *search)
{
    enum {
        CALLS = 1024
    };
    double end = search->budget->elapsed + (search->budget->deadline - search->budget->elapsed) / 4;
    for (int calls = 0; calls < CALLS && search->candidates->algorithm->runner == RUN_SHM &&
                        search->budget->elapsed < end && !search->out_of_time;
         calls += (int)smaller((size_t)search->burst, (size_t)search->work.longest_burst))
        take_turn(search, search->candidates, calls, search->burst);
}

/* Runs the qualifying races and then a final. The qualifying races favour the luckiest of many
 * candidates, so their winner must beat the usual choice again on fresh rounds. In a real job, half
 * of the time that is left is kept for that. */
static void decide(struct search *search, struct search_outcome *outcome)
{
    struct budget *budget = search->budget;
    double deadline = budget->deadline;
    if (!SIMULATED)
        budget->deadline -= (deadline - budget->elapsed) / 2;
    struct race final = {.ranks = 1};
    race_enter(&final, search->candidates[0]);
    race_enter(&final, run_qualifying_races(search, &outcome->gain));
    outcome->measured = !search->out_of_time;
    budget->deadline = deadline;
    search->out_of_time = false;
    if (final.count == 1)
        return;
    let_usual_settle(search);
    outcome->measured &= run_race(search, &final);
    if (final.best &&
        !(search->host_was_wrong && final.candidates[1].prediction.algorithm->runner == RUN_HOST)) {
        outcome->measured = true;
        outcome->winner = final.candidates[1].prediction;
        outcome->gain = race_compare(&final, 1, 0).gain;
    }
}

/* Makes the usual choice the first candidate, times it, and returns it as text. Its time sets the
 * length of a burst. Ranks come late in this search only if the target's delay exceeds that
 * time. */
static struct item time_usual(struct search *search)
{
    struct choir_choice choice = force(search, NULL);
    struct prediction *usual = &search->candidates[search->count++];
    *usual = (struct prediction){algorithm_find(search->work.collective, choice.algorithm),
                                 {choice.segment, choice.radix},
                                 0};
    if (!usual->algorithm)
        job_fail("%s runs no algorithm here", collective_name(search->work.collective));
    warm_up_and_time(search, usual);
    if (!search->out_of_time && search->target->delay > usual->seconds) {
        search->delay = fmin(search->target->delay, LONGEST_DELAY * usual->seconds);
        warm_up_and_time(search, usual);
    }
    search->burst = (int)fmax(1, fmin(LONGEST_BURST, burst_seconds / usual->seconds));
    return choice_format(&choice);
}

struct search_outcome search_fastest(const struct target *target,
                                     const struct prediction *challengers, int count,
                                     struct budget *budget, double turn_cost)
{
    struct search search = {target, budget, .turn_cost = turn_cost, .least_cost = INFINITY};
    struct search_outcome outcome = {0};
    if (budget->elapsed + 2 * turn_cost > budget->deadline ||
        !work_init(&search.work, target->collective, target->bytes, TYPE_DOUBLE,
                   (struct work_style){.kind = target->kind, .graph = GRAPH_FACES}))
        return outcome;
    work_allocate(&search.work);
    outcome.usual = time_usual(&search);
    for (int i = 0; i < count; i++)
        add_candidate(&search, challengers[i]);
    if (!count)
        add_all_candidates(&search);
    if (!search.out_of_time)
        decide(&search, &outcome);
    outcome.turn_cost = search.least_cost;
    stop_running(&search);
    work_free(&search.work);
    return outcome;
}
