#include "measure/compare.h"

#include "measure/graph.h"
#include "select/names.h"

#include <math.h>
#include <string.h>

enum {
    QUICK_PAIRS = 3,
    MOST_PAIRS = 256,
    LONGEST_DELAY = 20 /* times the call's own time; waiting longer tells no more */
};

static const double hopeless = 3, unpromising = 1.3;
static const double burst_seconds = 2e-3;

static MPI_Comm comms[2];

void comparisons_open(void)
{
    comms[0] = graph_create(GRAPH_FACES, host.world);
    comms[1] = graph_create(GRAPH_FACES, host.world);
}

void comparisons_close(void)
{
    program.Comm_free(&comms[0]);
    program.Comm_free(&comms[1]);
}

static struct measurement_plan plan_on(const struct arena *arena, int which)
{
    return (struct measurement_plan){
        .side = &program,
        .comm = comms[which],
        .rival = which == 1,
        .form = SIMULATED && arena->target->form == PERSISTENT ? NONBLOCKING : arena->target->form,
        .arrival = arena->delay > 0 ? &arena->target->arrival : NULL};
}

/* NULL if the candidate does not apply. */
static struct measurement *enter(const struct arena *arena, int which,
                                 const struct prediction *candidate)
{
    struct measurement_plan plan = plan_on(arena, which);
    if (SIMULATED && collective_follows_edges(arena->work.collective) && candidate->algorithm &&
        candidate->algorithm->runner == RUN_HOST)
        return NULL;
    choice_force(plan.comm, arena->work.collective,
                 candidate->algorithm
                     ? way_format(candidate->algorithm->name, candidate->parameters).text
                     : NULL);
    struct choir_choice choice = measurement_explain(&plan, &arena->work);
    if (candidate->algorithm && !choice_is(&choice, candidate->algorithm->name))
        return NULL;
    struct measurement *measurement = measurement_open(&plan, &arena->work);
    measurement->delay = arena->delay;
    return measurement;
}

/* False if the budget has no room for it. */
static bool run_round(struct arena *arena, struct measurement *const *measurements, int count,
                      int round, int burst, double *seconds)
{
    struct budget *budget = arena->budget;
    /* The next algorithm may be slower than any so far. */
    arena->out_of_time |= budget->elapsed + (count + 1) * arena->turn_cost > budget->deadline;
    if (arena->out_of_time)
        return false;
    struct contender contenders[2];
    struct timing timings[2];
    for (int k = 0; k < count; k++) {
        contenders[k] = measurement_contender(measurements[k]);
        contenders[k].burst = burst < contenders[k].burst ? burst : contenders[k].burst;
    }
    double elapsed = race_round(contenders, count, round, budget->began, timings);
    double cost = (elapsed - budget->elapsed) / count;
    arena->turn_cost = fmax(arena->turn_cost / 2, cost);
    arena->least_cost = fmin(arena->least_cost, cost);
    budget->elapsed = elapsed;
    for (int k = 0; k < count; k++)
        seconds[k] = fmax(timings[k].of[METRIC_TIME], 1e-12);
    return true;
}

/* The time of one call. The first builds a schedule and may make connections, so it counts only if
 * it beats `enough` or a second would cost too much. */
static bool time_alone(struct arena *arena, struct measurement *measurement, double enough,
                       double *seconds)
{
    if (!run_round(arena, &measurement, 1, 0, 1, seconds))
        return false;
    /* In simulation only the host's communicators cost time to set up. */
    bool again = SIMULATED ? !strcmp(measurement->algorithm, "host") ||
                                 !strcmp(measurement->algorithm, "offload")
                           : *seconds > enough && enough < hopeless * burst_seconds;
    return !again || run_round(arena, &measurement, 1, 0, 1, seconds);
}

static void hold(struct arena *arena, const struct prediction *candidate,
                 struct measurement *measurement, int which)
{
    if (arena->measurement)
        measurement_close(arena->measurement);
    arena->holder = *candidate;
    arena->measurement = measurement;
    arena->which = which;
}

static bool time_usual(struct arena *arena)
{
    struct prediction usual = {0};
    hold(arena, &usual, NULL, 0);
    arena->measurement = enter(arena, 0, &usual);
    return time_alone(arena, arena->measurement, 0, &arena->holder.seconds);
}

bool arena_open(struct arena *arena, const struct target *target, struct budget *budget,
                double turn_cost)
{
    *arena = (struct arena){
        .target = target, .budget = budget, .turn_cost = turn_cost, .least_cost = INFINITY};
    if (!work_plan(&arena->work, target->collective, target->bytes, TYPE_DOUBLE,
                   (struct work_style){.kind = target->kind, .graph = GRAPH_FACES}))
        return false;
    work_allocate(&arena->work);
    bool timed = time_usual(arena);
    arena->usual = measurement_explain(&arena->measurement->plan, &arena->work);
    if (timed && target->delay > arena->holder.seconds) {
        arena->delay = fmin(target->delay, LONGEST_DELAY * arena->holder.seconds);
        timed = time_usual(arena);
    }
    if (!timed)
        arena_close(arena);
    return timed;
}

void arena_close(struct arena *arena)
{
    measurement_close(arena->measurement);
    work_free(&arena->work);
}

/* Two rounds, one in each order. Gives how many times as fast the challenger was. */
static bool run_pair(struct arena *arena, struct measurement *challenger, int pair, double *gain)
{
    struct measurement *const measurements[] = {arena->measurement, challenger};
    int burst = (int)fmin(LONGEST_BURST, ceil(burst_seconds / arena->holder.seconds));
    double first[2];
    double second[2];
    if (!run_round(arena, measurements, 2, 2 * pair, burst, first))
        return false;
    *gain = first[0] / first[1];
    if (pair == 0 && *gain < 1 / hopeless)
        return true;
    if (!run_round(arena, measurements, 2, 2 * pair + 1, burst, second))
        return false;
    *gain = sqrt(*gain * second[0] / second[1]);
    return true;
}

static bool is_right(const struct measurement *measurement)
{
    return strcmp(measurement->algorithm, "host") != 0 || !measurement_went_wrong(measurement);
}

/* 0 where time ran out. */
static double quick_gain(struct arena *arena, struct measurement *measurement)
{
    double seconds = 0;
    if (!time_alone(arena, measurement, hopeless * arena->holder.seconds, &seconds))
        return 0;
    if (SIMULATED || seconds > hopeless * fmax(arena->holder.seconds, burst_seconds / 10))
        return arena->holder.seconds / seconds;
    double gains[QUICK_PAIRS];
    int pairs = 0;
    for (double gain = 1; pairs < QUICK_PAIRS && fabs(log(gain)) < log(unpromising);) {
        if (!run_pair(arena, measurement, pairs, &gains[pairs]))
            return 0;
        gain = median(gains, ++pairs);
    }
    return median(gains, pairs);
}

void compare_quickly(struct arena *arena, struct prediction *challenger)
{
    int which = 1 - arena->which;
    struct measurement *measurement = arena->out_of_time ? NULL : enter(arena, which, challenger);
    if (!measurement)
        return;
    double gain = quick_gain(arena, measurement);
    challenger->seconds = gain > 0 && is_right(measurement) ? arena->holder.seconds / gain : 0;
    if (challenger->seconds > 0 && gain > 1)
        hold(arena, challenger, measurement, which);
    else
        measurement_close(measurement);
}

/* Time that is saved on the unpromising goes to those that only lack proof. */
static struct comparison weigh(struct arena *arena, struct measurement *measurement,
                               const struct algorithm *challenger, double seconds)
{
    struct comparison verdict = {0};
    double gains[MOST_PAIRS], began = arena->budget->elapsed, margin = compare_margin(challenger);
    for (int pairs = 0; pairs < MOST_PAIRS && run_pair(arena, measurement, pairs, &gains[pairs]);) {
        verdict = compare_gains(gains, ++pairs, challenger);
        double allowed = seconds * (verdict.gain > margin       ? 4
                                    : verdict.gain > 1 / margin ? 1
                                                                : 0.25);
        if (verdict.is_over || (verdict.least > 0 && arena->budget->elapsed - began > allowed))
            break;
    }
    return verdict;
}

struct comparison compare_carefully(struct arena *arena, const struct prediction *holder,
                                    const struct prediction *challenger, double seconds)
{
    struct comparison verdict = {.gain = holder->seconds / challenger->seconds};
    if (SIMULATED) /* where every round is the same */
        return (struct comparison){verdict.gain, .clear = verdict.gain > 1.01};
    hold(arena, holder, NULL, 0);
    arena->measurement = enter(arena, 0, holder);
    struct measurement *measurement = enter(arena, 1, challenger);
    if (!arena->measurement || !measurement)
        job_fail("an algorithm that ran a moment ago no longer applies");
    struct measurement *const both[] = {arena->measurement, measurement};
    double warm[2];
    if (run_round(arena, both, 2, 0, 1, warm))
        verdict = weigh(arena, measurement, challenger->algorithm, seconds);
    if (!is_right(measurement))
        verdict = (struct comparison){0};
    measurement_close(measurement);
    return verdict;
}
