/* Runs rounds of turns, reduces their times over the ranks, and takes medians. */
#include "measure/timing.h"

#include "measure/job.h"
#include "os/clock.h"

#include <math.h>
#include <stdlib.h>

enum {
    ENOUGH_ROUNDS = 40,
    MOST_ROUNDS = 20000,
    MOST_OVERRUN = 5 /* to reach ENOUGH_ROUNDS, a run may take this multiple of its time */
};

/* Bursts are shortened so that a turn takes at most about this many seconds. */
static const double longest_turn = 10e-3;

double timing_round(const struct contender *contenders, int count, int round, double began,
                    struct timing *timings)
{
    /* All values whose maximum is needed lie in one array, so that one allreduce serves them
     * all. */
    double maxima[4 * MOST_CONTENDERS + 1] = {0};
    double *seconds = maxima;
    double *entered = seconds + count;
    double *left = entered + count;
    double *punctual = left + count;
    double *elapsed = punctual + count;
    double sums[MOST_CONTENDERS] = {0};
    bool skewed = false;
    for (int i = 0; i < count; i++) {
        int k = count > 1 && i < 2 ? (round + i) % 2 : i;
        const struct contender *contender = &contenders[k];
        /* The number selects roots and delays. For the two contenders that swap, it goes with the
         * place in the round, so over two rounds both get the same numbers in the same places. */
        int number = SIMULATED || i >= 2 ? round : round - round % 2 + i;
        struct turn turn = contender->take_turn(contender->subject, number, contender->burst);
        seconds[k] = sums[k] = turn.seconds;
        entered[k] = turn.entered;
        left[k] = turn.left;
        punctual[k] = turn.punctual ? turn.seconds : 0;
        skewed |= turn.skewed;
    }
    *elapsed = clock_seconds() - began;
    job_maximum(maxima, 4 * count + 1);
    if (skewed)
        job_sum(sums, count);
    for (int k = 0; k < count; k++)
        timings[k] = (struct timing){{[METRIC_TIME] = skewed ? sums[k] / job.ranks : seconds[k],
                                      [METRIC_TAIL] = left[k] - entered[k],
                                      [METRIC_PUNCTUAL] = punctual[k]}};
    return *elapsed;
}

/* Makes one call of each contender, since the first call touches cold pages and makes connections.
 * If any contender has a burst of several calls, it times a second call of each, and shortens the
 * bursts to fit `longest_turn`. Returns the seconds since `began`. */
static double warm_up(struct contender *contenders, int count, double began)
{
    struct contender singles[MOST_CONTENDERS] = {0};
    struct timing first[MOST_CONTENDERS];
    struct timing second[MOST_CONTENDERS];
    bool bursts = false;
    for (int k = 0; k < count; k++) {
        singles[k] = contenders[k];
        singles[k].burst = 1;
        bursts |= contenders[k].burst > 1;
    }
    double elapsed = timing_round(singles, count, 0, began, first);
    if (!bursts)
        return elapsed;
    elapsed = timing_round(singles, count, 1, began, second);
    for (int k = 0; k < count; k++) {
        double call = fmin(first[k].of[METRIC_TIME], second[k].of[METRIC_TIME]);
        contenders[k].burst = (int)fmax(1, fmin(contenders[k].burst, longest_turn / call));
    }
    return elapsed;
}

/* Returns whether to run another round. Rounds come in pairs, so that both orders of the contenders
 * count equally. Only a run that has overrun its time by far stops after a single round. */
static bool needs_another_round(int rounds, int least_rounds, double elapsed, double seconds)
{
    if (SIMULATED || rounds < least_rounds)
        return rounds < least_rounds;
    if (rounds % 2)
        return rounds > 1 || elapsed < MOST_OVERRUN * seconds;
    return rounds < MOST_ROUNDS && elapsed < (rounds < ENOUGH_ROUNDS ? MOST_OVERRUN : 1) * seconds;
}

struct rounds timing_run(struct contender *contenders, int count, double seconds, int least_rounds)
{
    double began = clock_seconds();
    size_t room = (size_t)(SIMULATED ? least_rounds : MOST_ROUNDS) * (size_t)count;
    struct rounds run = {.count = count, .timings = job_allocate(room, sizeof *run.timings)};
    double elapsed = warm_up(contenders, count, began);
    for (; needs_another_round(run.rounds, least_rounds, elapsed, seconds); run.rounds++)
        elapsed = timing_round(contenders, count, run.rounds, began,
                               run.timings + (ptrdiff_t)run.rounds * count);
    return run;
}

static double first_of(double a, double b)
{
    (void)b;
    return a;
}

/* Both times are raised to one tick, because a simulated call that sends nothing takes no time at
 * all. */
static double log_quotient(double a, double b)
{
    const double tick = 1e-12;
    return log(fmax(a, tick) / fmax(b, tick));
}

static double difference(double a, double b)
{
    return a - b;
}

/* Returns the median over the rounds of combine() of the times of contenders `a` and `b`. Going
 * first helps or harms a contender, so each pair of rounds, which has both orders, is averaged
 * before the median is taken. An odd number of rounds is not paired. */
static double median_of(const struct rounds *run, double (*combine)(double, double), int a, int b,
                        enum metric metric)
{
    double *values = job_allocate((size_t)run->rounds, sizeof *values);
    const struct timing *round = run->timings;
    int orders = run->rounds % 2 ? 1 : 2;
    for (int i = 0; i < run->rounds; i++, round += run->count)
        values[i / orders] += combine(round[a].of[metric], round[b].of[metric]) / orders;
    double middle = median(values, run->rounds / orders);
    free(values);
    return middle;
}

double rounds_median(const struct rounds *run, int contender, enum metric metric)
{
    return median_of(run, first_of, contender, contender, metric);
}

double rounds_ratio(const struct rounds *run, int numerator, int denominator)
{
    return exp(median_of(run, log_quotient, numerator, denominator, METRIC_TIME));
}

double rounds_difference(const struct rounds *run, int minuend, int subtrahend)
{
    return median_of(run, difference, minuend, subtrahend, METRIC_TIME);
}
