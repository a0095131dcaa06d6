/* Sums a report's rows, by sorting them so that the rows of each group are adjacent. */
#include "report/totals.h"

#include "base/arithmetic.h"
#include "select/select.h"

#include <stdlib.h>
#include <string.h>

bool row_ran_on_host(const struct report_row *row)
{
    return strcmp(row->algorithm, "host") == 0;
}

static bool is_raced(const struct report_row *row)
{
    return strcmp(row->reason, reason_text(REASON_ON_TRIAL)) == 0 ||
           strcmp(row->reason, reason_text(REASON_WON_RACE)) == 0;
}

struct time_in_calls time_in_calls_of(const struct report *report)
{
    struct time_in_calls in_calls = {report->busy, report->jobs.busy_is_bound};
    for (size_t i = 0; i < report->count; i++) {
        const struct report_row *row = &report->rows[i];
        in_calls.seconds += report->busy > 0 ? 0 : row->seconds;
        in_calls.is_bound |= !report->waits_timed && row->form != BLOCKING && !row_ran_on_host(row);
    }
    in_calls.seconds /= report_divisor(report);
    if (report->elapsed > 0 && in_calls.seconds > report->elapsed)
        in_calls = (struct time_in_calls){report->elapsed, in_calls.is_bound || report->busy <= 0};
    return in_calls;
}

double totals_possible_gain(const struct report *report, const struct totals *all)
{
    return all->seconds > 0 ? time_in_calls_of(report).seconds * (1 - all->waiting / all->seconds)
                            : 0;
}

static int by_group(const void *left, const void *right, void *context)
{
    const struct report_row *a = ((const struct totals *)left)->first;
    const struct report_row *b = ((const struct totals *)right)->first;
    int call = COMPARE(a->collective * FORMS + a->form, b->collective * FORMS + b->form);
    switch (*(enum grouping *)context) {
    case AS_ONE:
        return 0;
    case BY_CALL:
        return call;
    case BY_CALL_AND_REASON_IF_HANDED_OVER:
        return call ? call : strcmp(a->reason, b->reason);
    default:
        return COMPARE(a, b);
    }
}

static int by_time(const void *left, const void *right)
{
    const struct totals *a = left;
    const struct totals *b = right;
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds) : COMPARE(a->first, b->first);
}

static void add_row(struct totals *totals, const struct report_row *row)
{
    totals->count += (double)row->count;
    totals->handed_over += row_ran_on_host(row) ? (double)row->count : 0;
    totals->raced += row_ran_on_host(row) && is_raced(row) ? (double)row->count : 0;
    totals->inexact += (double)row->inexact;
    totals->seconds += row->seconds;
    totals->judged += row->sampled ? row->seconds - row->summed.unjudged : 0;
    totals->waiting += row->waiting;
}

struct totals *totals_of(const struct report *report, enum grouping grouping, size_t *count)
{
    struct totals *totals = calloc(report->count + 1, sizeof *totals);
    *count = 0;
    if (!totals)
        return NULL;
    size_t rows = 0;
    for (size_t i = 0; i < report->count; i++)
        if (grouping != BY_CALL_AND_REASON_IF_HANDED_OVER || row_ran_on_host(&report->rows[i]))
            totals[rows++].first = &report->rows[i];
    qsort_r(totals, rows, sizeof *totals, by_group, &grouping);

    for (size_t i = 0; i < rows; i++) {
        if (!*count || by_group(&totals[*count - 1], &totals[i], &grouping) != 0)
            totals[(*count)++].first = totals[i].first;
        add_row(&totals[*count - 1], totals[i].first);
    }
    qsort(totals, *count, sizeof *totals, by_time);
    return totals;
}

static int by_rank_and_blame(const void *left, const void *right)
{
    const struct blame *a = left;
    const struct blame *b = right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(b->seconds, a->seconds);
}

static int by_blame(const void *left, const void *right)
{
    const struct blame *a = left;
    const struct blame *b = right;
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds) : COMPARE(a->rank, b->rank);
}

struct blame *blame_of(const struct report *report, size_t *count)
{
    struct blame *blame = calloc(report->count * LATE_RANKS + 1, sizeof *blame);
    *count = 0;
    if (!blame)
        return NULL;
    size_t entries = 0;
    for (const struct report_row *row = report->rows; row < report->rows + report->count; row++)
        for (const struct late_rank *late = row->late.of; late < row->late.of + row->late.count;
             late++)
            blame[entries++] = (struct blame){late->rank, late->seconds, row};
    qsort(blame, entries, sizeof *blame, by_rank_and_blame);

    for (size_t i = 0; i < entries; i++)
        if (*count && blame[*count - 1].rank == blame[i].rank)
            blame[*count - 1].seconds += blame[i].seconds;
        else
            blame[(*count)++] = blame[i];
    qsort(blame, *count, sizeof *blame, by_blame);
    return blame;
}
