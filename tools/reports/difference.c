#include "reports/difference.h"

#include "base/arithmetic.h"
#include "report/totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct member {
    const struct report_row *row;
    struct range bytes;
    int side;
};

static int by_call_and_size(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    int order = COMPARE(a->row->collective, b->row->collective);
    order = order ? order : COMPARE(a->row->form, b->row->form);
    order = order ? order : COMPARE(a->bytes.least, b->bytes.least);
    return order ? order : COMPARE(a->bytes.most, b->bytes.most);
}

/* Marks the calls whose sizes this job does not tell, so that they cannot be paired by size. Some
 * files give 0 B for every gatherv, scatterv, alltoallv and alltoallw that the host ran. */
static void find_unsized(const struct report *job, bool unsized[COLLECTIVES][FORMS])
{
    bool sized[COLLECTIVES][FORMS] = {{false}};
    for (size_t i = 0; i < job->count; i++) {
        const struct report_row *row = &job->rows[i];
        bool hidden =
            collective_hides_sizes(row->collective) && row_ran_on_host(row) && !row->bytes.most;
        sized[row->collective][row->form] |= range_is_known(row->bytes) && !hidden;
    }
    for (size_t i = 0; i < job->count; i++) {
        const struct report_row *row = &job->rows[i];
        unsized[row->collective][row->form] |= !sized[row->collective][row->form];
    }
}

static size_t list_members(const struct report *const jobs[SIDES], struct member *members)
{
    bool unsized[COLLECTIVES][FORMS] = {{false}};
    find_unsized(jobs[WITHOUT], unsized);
    find_unsized(jobs[WITH], unsized);
    size_t count = 0;
    for (int side = 0; side < SIDES; side++)
        for (size_t i = 0; i < jobs[side]->count; i++) {
            const struct report_row *row = &jobs[side]->rows[i];
            struct range bytes = unsized[row->collective][row->form] ? ANY_RANGE : row->bytes;
            if (row->count)
                members[count++] = (struct member){row, bytes, side};
        }
    qsort(members, count, sizeof *members, by_call_and_size);
    return count;
}

static int by_time(const void *left, const void *right)
{
    const struct difference *a = left;
    const struct difference *b = right;
    int order = COMPARE(a->outcome == OUTCOME_NOT_COMPARABLE, b->outcome == OUTCOME_NOT_COMPARABLE);
    double of_a = fmax(a->sides[WITHOUT].time, a->sides[WITH].time);
    double of_b = fmax(b->sides[WITHOUT].time, b->sides[WITH].time);
    return order ? order : COMPARE(of_b, of_a);
}

static void add_row(struct side *side, const struct report_row *row, double ranks)
{
    double count = (double)row->count;
    side->count += count;
    side->seconds += row->seconds;
    side->squares += count * row->spread * row->spread + row->seconds * row->seconds / count;
    side->calls = side->count / ranks;
    side->time = side->seconds / ranks;
    side->spread_unknown |= !row->spread_known;
    side->on_host |= row_ran_on_host(row);
    side->mixed |= side->costliest && strcmp(side->costliest->algorithm, row->algorithm) != 0;
    if (!side->costliest || row->seconds > side->costliest->seconds)
        side->costliest = row;
}

/* Half the 95% interval of one call's mean time. After too few calls, all of that is in doubt. */
static double margin(const struct side *side)
{
    if (!side->costliest)
        return 0;
    double mean = side->seconds / side->count;
    if (side->calls < FEWEST_CALLS)
        return mean;
    double freedom = side->calls - 1;
    double student = 1.96 + 3.3 / freedom; /* a little over Student's t, from 4 degrees up */
    return student * sqrt(fmax(side->squares / side->count - mean * mean, 0) / freedom);
}

static enum outcome outcome_of(double without, double with, double chance, double *noise)
{
    *noise = chance + fmax(without, with) * CALL_NOISE_PERCENT / 100;
    if (fabs(without - with) <= *noise)
        return OUTCOME_WITHIN_NOISE;
    return with < without ? OUTCOME_FASTER : OUTCOME_SLOWER;
}

static enum outcome judge(struct difference *difference)
{
    const struct side *without = &difference->sides[WITHOUT];
    const struct side *with = &difference->sides[WITH];
    if (!with->costliest)
        return OUTCOME_ONLY_WITHOUT;
    if (!without->costliest)
        return OUTCOME_ONLY_WITH;
    if (difference->form != BLOCKING && (without->on_host || with->on_host))
        return OUTCOME_NOT_COMPARABLE;
    if (without->spread_unknown || with->spread_unknown)
        return OUTCOME_NOISE_UNKNOWN;
    if (fmin(without->calls, with->calls) < FEWEST_CALLS)
        return OUTCOME_TOO_FEW;
    return outcome_of(without->seconds / without->count, with->seconds / with->count,
                      hypot(margin(without), margin(with)), &difference->noise);
}

struct difference *differences_of(const struct report *const jobs[SIDES], size_t *count)
{
    size_t most = jobs[WITHOUT]->count + jobs[WITH]->count + 1;
    struct member *members = calloc(most, sizeof *members);
    struct difference *all = members ? calloc(most, sizeof *all) : NULL;
    *count = 0;
    if (!all) {
        free(members);
        return NULL;
    }
    size_t rows = list_members(jobs, members);
    for (const struct member *member = members; member < members + rows; member++) {
        if (member == members || by_call_and_size(member - 1, member) != 0)
            all[(*count)++] = (struct difference){.collective = member->row->collective,
                                                  .form = member->row->form,
                                                  .bytes = member->bytes};
        add_row(&all[*count - 1].sides[member->side], member->row,
                report_divisor(jobs[member->side]));
    }
    free(members);
    for (size_t i = 0; i < *count; i++)
        all[i].outcome = judge(&all[i]);
    qsort(all, *count, sizeof *all, by_time);
    return all;
}

struct overall_difference differences_overall(const struct difference *differences, size_t count)
{
    struct overall_difference overall = {0};
    double chance = 0;
    bool unknown = false;
    bool enough = false;
    for (size_t i = 0; i < count; i++)
        for (int index = 0; index < SIDES && differences[i].form == BLOCKING; index++) {
            const struct side *side = &differences[i].sides[index];
            overall.time[index] += side->time;
            chance = hypot(chance, side->calls * margin(side));
            unknown |= side->spread_unknown;
            enough |= side->calls >= FEWEST_CALLS;
        }
    if (overall.time[WITHOUT] <= 0 || overall.time[WITH] <= 0)
        overall.outcome = OUTCOME_NOT_COMPARABLE;
    else if (unknown)
        overall.outcome = OUTCOME_NOISE_UNKNOWN;
    else if (!enough)
        overall.outcome = OUTCOME_TOO_FEW;
    else
        overall.outcome =
            outcome_of(overall.time[WITHOUT], overall.time[WITH], chance, &overall.noise);
    return overall;
}
