/* Pairs the rows of reports by call and size, and judges each difference in time against its noise.
 * difference.h describes the statistics. */
#include "reports/difference.h"

#include "base/arithmetic.h"
#include "report/totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A row of a report, with the run and side that it comes from and the sizes by which it is
 * paired. */
struct run_row {
    const struct report_row *row;
    struct range bytes;
    int side;
    const struct report *run;
};

static int by_call_and_size(const void *left, const void *right)
{
    const struct run_row *a = left;
    const struct run_row *b = right;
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

static int by_call_size_and_run(const void *left, const void *right)
{
    const struct run_row *a = left;
    const struct run_row *b = right;
    int order = by_call_and_size(a, b);
    order = order ? order : COMPARE(a->side, b->side);
    return order ? order : COMPARE(a->run, b->run);
}

/* Lists the rows of all runs that have any calls, sorted by call, size, side and run. Returns their
 * number. */
static size_t list_rows(const struct runs runs[SIDES], struct run_row *entries)
{
    bool unsized[COLLECTIVES][FORMS] = {{false}};
    for (int side = 0; side < SIDES; side++)
        for (size_t run = 0; run < runs[side].count; run++)
            find_unsized(&runs[side].of[run], unsized);
    size_t count = 0;
    for (int side = 0; side < SIDES; side++)
        for (const struct report *run = runs[side].of; run < runs[side].of + runs[side].count;
             run++)
            for (const struct report_row *row = run->rows; row < run->rows + run->count; row++) {
                struct range bytes = unsized[row->collective][row->form] ? ANY_RANGE : row->bytes;
                if (row->count)
                    entries[count++] = (struct run_row){row, bytes, side, run};
            }
    qsort(entries, count, sizeof *entries, by_call_size_and_run);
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
    side->calls += count / ranks;
    side->time += row->seconds / ranks;
    side->spread_unknown |= !row->spread_known;
    side->on_host |= row_ran_on_host(row);
    side->mixed |= side->costliest && strcmp(side->costliest->algorithm, row->algorithm) != 0;
    if (!side->costliest || row->seconds > side->costliest->seconds)
        side->costliest = row;
}

static void moments_add(struct moments *moments, double value)
{
    *moments = (struct moments){moments->count + 1, moments->sum + value,
                                moments->squares + value * value};
}

/* Student's t for a two-sided 95% interval, to within 2%. */
static double student(double freedom)
{
    return 1.96 + (2.37 + (2.82 + (2.56 + 3 / freedom) / freedom) / freedom) / freedom;
}

static double variance_of(struct moments runs)
{
    return fmax(runs.squares - runs.sum * runs.sum / runs.count, 0) / (runs.count - 1);
}

/* Returns half the width of Welch's 95% interval for the difference of two means. */
static double noise_between(struct moments a, struct moments b)
{
    double of_a = variance_of(a) / a.count, of_b = variance_of(b) / b.count, both = of_a + of_b;
    if (both <= 0)
        return 0;
    return student(both * both / (of_a * of_a / (a.count - 1) + of_b * of_b / (b.count - 1))) *
           sqrt(both);
}

/* Returns half the width of the 95% interval for the mean time of a call. With too few calls to
 * estimate that, it returns the mean itself. */
static double margin(const struct side *side)
{
    if (!side->costliest)
        return 0;
    double mean = side->seconds / side->count;
    if (side->calls < FEWEST_CALLS)
        return mean;
    double freedom = side->calls - 1;
    return student(freedom) * sqrt(fmax(side->squares / side->count - mean * mean, 0) / freedom);
}

static enum outcome outcome_of(double without, double with, double noise)
{
    if (fabs(without - with) <= noise)
        return OUTCOME_WITHIN_NOISE;
    return with < without ? OUTCOME_FASTER : OUTCOME_SLOWER;
}

/* Judges runs that were not repeated. Sets `noise` to the sampling error plus the fixed allowance
 * for what changes between runs. */
static enum outcome outcome_of_one_pair(double without, double with, double sampling_error,
                                        double *noise)
{
    *noise = sampling_error + fmax(without, with) * CALL_NOISE_PERCENT / 100;
    return outcome_of(without, with, *noise);
}

bool runs_have_timed_waits(const struct runs runs[SIDES])
{
    for (int side = 0; side < SIDES; side++)
        for (size_t run = 0; run < runs[side].count; run++)
            if (!runs[side].of[run].waits_timed)
                return false;
    return true;
}

static enum outcome judge(struct difference *difference, bool waits_timed)
{
    const struct side *without = &difference->sides[WITHOUT];
    const struct side *with = &difference->sides[WITH];
    if (!with->costliest)
        return OUTCOME_ONLY_WITHOUT;
    if (!without->costliest)
        return OUTCOME_ONLY_WITH;
    if (difference->form != BLOCKING && !waits_timed && (without->on_host || with->on_host))
        return OUTCOME_NOT_COMPARABLE;
    if (without->each.count > 1 && with->each.count > 1) {
        difference->noise = noise_between(without->each, with->each);
        return outcome_of(without->seconds / without->count, with->seconds / with->count,
                          difference->noise);
    }
    if (without->spread_unknown || with->spread_unknown)
        return OUTCOME_NOISE_UNKNOWN;
    if (fmin(without->calls, with->calls) < FEWEST_CALLS)
        return OUTCOME_TOO_FEW;
    return outcome_of_one_pair(without->seconds / without->count, with->seconds / with->count,
                               hypot(margin(without), margin(with)), &difference->noise);
}

/* Fills `difference` from the rows from `first` on that have the same call and size. Returns the
 * row after them. */
static const struct run_row *make_difference(struct difference *difference,
                                             const struct run_row *first, const struct run_row *end,
                                             const struct runs runs[SIDES])
{
    const struct run_row *entry = first;
    *difference = (struct difference){
        .collective = first->row->collective, .form = first->row->form, .bytes = first->bytes};
    for (double seconds = 0, count = 0; entry < end && !by_call_and_size(first, entry); entry++) {
        struct side *side = &difference->sides[entry->side];
        add_row(side, entry->row, report_divisor(entry->run));
        seconds += entry->row->seconds;
        count += (double)entry->row->count;
        if (entry + 1 == end || by_call_size_and_run(entry, entry + 1)) {
            moments_add(&side->each, seconds / count);
            seconds = count = 0;
        }
    }
    for (int side = 0; side < SIDES; side++) {
        difference->sides[side].calls /= (double)runs[side].count;
        difference->sides[side].time /= (double)runs[side].count;
    }
    difference->outcome = judge(difference, runs_have_timed_waits(runs));
    return entry;
}

struct difference *differences_of(const struct runs runs[SIDES], size_t *count)
{
    size_t most = 1;
    for (int side = 0; side < SIDES; side++)
        for (size_t run = 0; run < runs[side].count; run++)
            most += runs[side].of[run].count;
    struct run_row *entries = calloc(most, sizeof *entries);
    struct difference *all = entries ? calloc(most, sizeof *all) : NULL;
    *count = 0;
    if (!all) {
        free(entries);
        return NULL;
    }
    const struct run_row *end = entries + list_rows(runs, entries);
    for (const struct run_row *entry = entries; entry < end;)
        entry = make_difference(&all[(*count)++], entry, end, runs);
    free(entries);
    qsort(all, *count, sizeof *all, by_time);
    return all;
}

static double time_in_collectives(const struct report *run, bool all_forms)
{
    double seconds = 0;
    for (const struct report_row *row = run->rows; row < run->rows + run->count; row++)
        seconds += all_forms || row->form == BLOCKING ? row->seconds : 0;
    return seconds / report_divisor(run);
}

/* Compares the lengths of the runs if `whole`, and otherwise their time in collectives. Unless the
 * runs are repeated, difference_of_collectives() then judges the latter again by the calls'
 * spread. */
static struct overall_difference overall_of(const struct runs runs[SIDES], bool whole)
{
    struct moments moments[SIDES] = {{0}};
    struct overall_difference overall = {.outcome = OUTCOME_NOT_COMPARABLE};
    bool is_known = true;
    for (int side = 0; side < SIDES; side++) {
        for (const struct report *run = runs[side].of; run < runs[side].of + runs[side].count;
             run++) {
            double time =
                whole ? run->elapsed : time_in_collectives(run, runs_have_timed_waits(runs));
            is_known &= time > 0;
            moments_add(&moments[side], time);
        }
        overall.time[side] = moments[side].sum / moments[side].count;
    }
    overall.noise = runs_are_repeated(runs)
                        ? noise_between(moments[WITHOUT], moments[WITH])
                        : fmax(overall.time[WITHOUT], overall.time[WITH]) * RUN_NOISE_PERCENT / 100;
    if (is_known)
        overall.outcome = outcome_of(overall.time[WITHOUT], overall.time[WITH], overall.noise);
    return overall;
}

struct overall_difference difference_of_whole_runs(const struct runs runs[SIDES])
{
    return overall_of(runs, true);
}

struct overall_difference difference_of_collectives(const struct runs runs[SIDES],
                                                    const struct difference *differences,
                                                    size_t count)
{
    struct overall_difference overall = overall_of(runs, false);
    if (overall.outcome == OUTCOME_NOT_COMPARABLE || runs_are_repeated(runs))
        return overall;
    double sampling_error = 0;
    bool unknown = false, enough = false, all_forms = runs_have_timed_waits(runs);
    for (size_t i = 0; i < count; i++)
        for (int index = 0; index < SIDES && (all_forms || differences[i].form == BLOCKING);
             index++) {
            const struct side *side = &differences[i].sides[index];
            sampling_error = hypot(sampling_error, side->calls * margin(side));
            unknown |= side->spread_unknown;
            enough |= side->calls >= FEWEST_CALLS;
        }
    overall.outcome = unknown   ? OUTCOME_NOISE_UNKNOWN
                      : !enough ? OUTCOME_TOO_FEW
                                : outcome_of_one_pair(overall.time[WITHOUT], overall.time[WITH],
                                                      sampling_error, &overall.noise);
    return overall;
}
