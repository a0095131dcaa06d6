#include "measure/compare.h"

#include <math.h>
#include <string.h>

enum {
    QUICK_PAIRS = 3,
    SURE_PAIRS = 6, /* an equal rival wins this many in a row once in 64 times */
    MOST_PAIRS = 256,
    LONGEST_DELAY = 20 /* times the call's own time; waiting longer tells no more */
};

static const double hopeless = 3, unpromising = 1.3;
static const double burst_seconds = 2e-3;

static MPI_Comm comms[2];

void comparisons_open(void)
{
    program.Comm_dup(host.world, &comms[0]);
    program.Comm_dup(host.world, &comms[1]);
}

void comparisons_close(void)
{
    program.Comm_free(&comms[0]);
    program.Comm_free(&comms[1]);
}

bool entrants_equal(const struct entrant *a, const struct entrant *b)
{
    return a->algorithm == b->algorithm && a->parameters.segment == b->parameters.segment &&
           a->parameters.radix == b->parameters.radix;
}

struct item entrant_format(const struct entrant *entrant)
{
    return choice_format(&(struct choir_choice){.algorithm = entrant->algorithm->name,
                                                .segment = entrant->parameters.segment,
                                                .radix = entrant->parameters.radix});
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

/* NULL if the entrant does not apply. */
static struct measurement *enter(const struct arena *arena, int which,
                                 const struct entrant *entrant)
{
    struct measurement_plan plan = plan_on(arena, which);
    choice_force(plan.comm, arena->work.collective,
                 entrant->algorithm ? entrant_format(entrant).text : NULL);
    struct choir_choice choice = measurement_explain(&plan, &arena->work);
    if (entrant->algorithm && !choice_is(&choice, entrant->algorithm->name))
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

static void hold(struct arena *arena, const struct entrant *entrant,
                 struct measurement *measurement, int which)
{
    if (arena->measurement)
        measurement_close(arena->measurement);
    arena->holder = *entrant;
    arena->measurement = measurement;
    arena->which = which;
}

static bool time_usual(struct arena *arena)
{
    struct entrant usual = {0};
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
                   (struct work_style){.kind = target->kind}))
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

void compare_quickly(struct arena *arena, struct entrant *challenger)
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

/* The host is what the user had, so a smaller gain speaks for it. */
static double least_gain_of(const struct entrant *entrant)
{
    return SIMULATED || entrant->algorithm->runner == RUN_HOST ? 1.01 : 1.03;
}

/* The sign test: the true median lies between the gains that stand this far from the two ends, with
 * about 97% confidence on each side. */
static int doubtful_places(int pairs)
{
    return (int)fmax(0, floor((pairs - 1) / 2.0 - sqrt(pairs)));
}

static void weigh(struct arena *arena, struct measurement *measurement, double least_gain,
                  double seconds, struct verdict *verdict)
{
    double gains[MOST_PAIRS];
    double began = arena->budget->elapsed;
    for (int pairs = 0; pairs < MOST_PAIRS && run_pair(arena, measurement, pairs, &gains[pairs]);) {
        double middle = verdict->gain = median(gains, ++pairs);
        double least = gains[doubtful_places(pairs)];
        double most = gains[pairs - 1 - doubtful_places(pairs)];
        /* Time that is saved on the unpromising goes to those that only lack proof. */
        double allowed = seconds * (middle > least_gain ? 4 : middle > 1 / least_gain ? 1 : 0.25);
        bool late = arena->budget->elapsed - began > allowed;
        /* Where turns are dear, a rout needs fewer of them. */
        bool rout = pairs >= QUICK_PAIRS && (least > unpromising || most < 1);
        if (pairs < SURE_PAIRS && !(rout && arena->budget->elapsed - began > seconds / 4))
            continue;
        verdict->clear = least > 1 && middle > least_gain;
        if (least > least_gain || most < least_gain || late)
            break;
    }
}

struct verdict compare_carefully(struct arena *arena, const struct entrant *holder,
                                 const struct entrant *challenger, double seconds)
{
    double least_gain = least_gain_of(challenger);
    struct verdict verdict = {.gain = holder->seconds / challenger->seconds};
    if (SIMULATED)
        return (struct verdict){verdict.gain, verdict.gain > least_gain};
    hold(arena, holder, NULL, 0);
    arena->measurement = enter(arena, 0, holder);
    struct measurement *measurement = enter(arena, 1, challenger);
    if (!arena->measurement || !measurement)
        job_fail("an algorithm that ran a moment ago no longer applies");
    struct measurement *const both[] = {arena->measurement, measurement};
    double warm[2];
    if (run_round(arena, both, 2, 0, 1, warm))
        weigh(arena, measurement, least_gain, seconds, &verdict);
    if (!is_right(measurement))
        verdict = (struct verdict){0};
    measurement_close(measurement);
    return verdict;
}
