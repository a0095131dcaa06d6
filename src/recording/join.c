/* Joins the ranks' samples of each call, and estimates waiting times and late ranks from them. */
#include "recording/join.h"

#include "base/arithmetic.h"

#include <math.h>
#include <stdlib.h>

static int by_call_and_arrival(const void *left, const void *right)
{
    const struct sample *a = left;
    const struct sample *b = right;
    if (a->call != b->call)
        return COMPARE(a->call, b->call);
    if (a->entered != b->entered)
        return COMPARE(a->entered, b->entered);
    return COMPARE(a->rank, b->rank);
}

void samples_sort(struct sample *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, by_call_and_arrival);
}

/* Returns the sample of the last rank to arrive before `waiter` left the call, which may be
 * `waiter` itself. The call's samples are sorted by arrival, and stop at `end`. */
static const struct sample *awaited(const struct sample *waiter, const struct sample *end)
{
    const struct sample *arrived = waiter;
    while (end - arrived > 1) {
        const struct sample *middle = arrived + (end - arrived) / 2;
        if (middle->entered < waiter->left)
            arrived = middle;
        else
            end = middle;
    }
    return arrived;
}

/* Adds one call's samples to the tallies. Each is weighted by the inverse of the probability that
 * all ranks kept the call. */
static void join_call(const struct sample *first, const struct sample *end, struct tallies *tallies)
{
    /* All ranks draw the same random number for a call, so the probability that all keep it is the
     * least of their probabilities. */
    double chance = 1;
    for (const struct sample *sample = first; sample < end; sample++)
        chance = fmin(chance, sample->chance);
    if (chance <= 0)
        return;
    double weight = 1 / chance;

    /* The waits are summed here before they are merged. Taken singly, each might be too short to
     * get the late rank into the row's bounded list. */
    struct tally sum = {.key = first->key};
    for (const struct sample *sample = first; sample < end; sample++) {
        if (sample->key != sum.key) {
            tallies_merge(tallies, &sum);
            sum = (struct tally){.key = sample->key};
        }
        const struct sample *late = awaited(sample, end);
        /* Work that the program did between a call's start and its wait hides that much of the
         * lateness. */
        double inside = sample->left - sample->entered - sample->outside;
        double waiting = weight * fmax(late->entered - sample->entered - sample->outside, 0);
        sum.sampled.count++;
        sum.sampled.weight += weight;
        sum.sampled.seconds += weight * inside;
        sum.sampled.waiting += waiting;
        sum.sampled.skew += weight * (end[-1].entered - first->entered);
        if (chance == 1) {
            sum.sampled.sure_seconds += inside;
            sum.sampled.sure_waiting += waiting;
        }
        lateness_add(&sum.sampled.late, late->rank, waiting);
    }
    tallies_merge(tallies, &sum);
}

void samples_join(struct sample *samples, size_t count, struct tallies *tallies)
{
    samples_sort(samples, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && samples[end].call == samples[first].call)
            end++;
        if (end - first == (size_t)samples[first].ranks)
            join_call(samples + first, samples + end, tallies);
    }
}
