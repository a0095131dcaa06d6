/* Derives tuning targets from the rows of a report, with the arrival pattern that each row saw. */
#include "common/targets.h"

#include "base/arithmetic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The size to measure at where the report gives none. */
static const size_t ordinary_size = 4 * KIB;

/* Chooses an arrival pattern that imitates the reported lateness. If a few ranks caused most of the
 * waiting, those ranks are late in every call. Otherwise the delays are random. */
static struct arrival arrival_of(const struct lateness *late, int ranks)
{
    struct arrival few = {.kind = ARRIVAL_LISTED};
    double theirs = 0;
    double all = 0;
    for (int i = 0; i < late->count; i++) {
        all += late->of[i].seconds;
        if (late->of[i].seconds >= late->of[0].seconds / 2 && late->of[i].rank < ranks) {
            theirs += late->of[i].seconds;
            few.late[few.listed++] = late->of[i].rank;
        }
    }
    bool are_few = few.listed > 0 && few.listed <= ranks / 2 && few.listed < LATE_RANKS;
    return are_few && theirs >= 0.75 * all ? few : (struct arrival){.kind = ARRIVAL_RANDOM};
}

static struct target target_of(const struct report_row *row, int ranks)
{
    struct target target = {.collective = row->collective,
                            .form = row->form,
                            .kind = row->kind,
                            .bytes = (size_t)fmin(ceil(row->mean_bytes), 0x1p62),
                            .covers =
                                collective_hides_sizes(row->collective) ? ANY_RANGE : row->bytes,
                            .seconds = row->seconds};
    target.bytes = target.bytes ? target.bytes : ordinary_size;
    if (row->sampled && row->skew > 0 && ranks > 1) {
        target.arrival = arrival_of(&row->late, ranks);
        /* The latest of p - 1 random ranks is late by (p - 1)/p of the delay. */
        target.delay =
            row->skew * (target.arrival.kind == ARRIVAL_RANDOM ? ranks / (ranks - 1.0) : 1);
    }
    return target;
}

static int costlier_first(const void *left, const void *right)
{
    double a = ((const struct target *)left)->seconds;
    double b = ((const struct target *)right)->seconds;
    return (a < b) - (a > b);
}

/* Merges the targets that have the same collective and size class, sorts the rest by cost, and
 * returns their number. A rule holds for every call form and kind of data, so the costliest target
 * of a class stands for the others and takes over their time. */
static size_t merge(struct target *targets, size_t count)
{
    qsort(targets, count, sizeof *targets, costlier_first);
    size_t merged = 0;
    for (size_t i = 0; i < count; i++) {
        struct target *same = targets;
        while (same < targets + merged && (same->collective != targets[i].collective ||
                                           same->covers.least != targets[i].covers.least ||
                                           same->covers.most != targets[i].covers.most))
            same++;
        if (same < targets + merged)
            same->seconds += targets[i].seconds;
        else
            targets[merged++] = targets[i];
    }
    qsort(targets, merged, sizeof *targets, costlier_first);
    return merged;
}

size_t targets_from_report(const struct report *report, int ranks, struct target *targets,
                           double *elsewhere)
{
    size_t count = 0;
    double all = 0;
    double smaller_ones = 0;
    for (const struct report_row *row = report->rows; row < report->rows + report->count; row++) {
        all += row->seconds;
        if (strcmp(row->algorithm, "local") == 0)
            continue;
        if (row->ranks.most < (size_t)report->ranks)
            smaller_ones += row->seconds;
        else
            targets[count++] = target_of(row, ranks);
    }
    *elsewhere = all > 0 ? smaller_ones / all : 0;
    return merge(targets, count);
}
