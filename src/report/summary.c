#include "report/summary.h"

#include "base/arithmetic.h"
#include "base/size.h"

#include <stdarg.h>
#include <stdlib.h>

static struct label sizes_format(struct range bytes)
{
    struct label sizes = {"-"};
    if (!range_is_known(bytes))
        return sizes;
    struct size_text least = size_format(bytes.least);
    if (bytes.least == bytes.most)
        snprintf(sizes.text, sizeof sizes.text, "%s", least.text);
    else if (bytes.most + 1 == 2 * bytes.least)
        snprintf(sizes.text, sizeof sizes.text, "%s+", least.text);
    else
        snprintf(sizes.text, sizeof sizes.text, "%zu-%zu B", bytes.least, bytes.most);
    return sizes;
}

static const char *name_of(const struct report_row *row)
{
    return call_name(row->collective, row->form);
}

struct label row_label(const struct report_row *row)
{
    bool sized = row->collective != BARRIER && range_is_known(row->bytes);
    struct label label;
    snprintf(label.text, sizeof label.text, "%s%s%.44s", name_of(row), sized ? ", " : "",
             sized ? sizes_format(row->bytes).text : "");
    return label;
}

struct maker {
    const struct report *report;
    struct totals all;
};

static void add_time(struct table *table, const struct maker *maker, const struct totals *totals)
{
    table_add(table, "%.0f", totals->count);
    table_add(table, "%s", time_format(totals->seconds / maker->report->ranks).text);
    table_add_share(table, totals->seconds, maker->all.seconds);
}

static void add_call(struct table *table, const struct maker *maker, const struct totals *totals)
{
    table_add(table, "%s", name_of(totals->first));
    add_time(table, maker, totals);
    table_add_share(table, totals->waiting, totals->judged);
    table_add_share(table, totals->count - totals->handed_over, totals->count);
}

static void add_row(struct table *table, const struct maker *maker, const struct totals *totals)
{
    const struct report_row *row = totals->first;
    table_add(table, "%s", name_of(row));
    table_add(table, "%s", sizes_format(row->bytes).text);
    add_time(table, maker, totals);
    table_add(table, "%s", row->count ? time_format(row->seconds / totals->count).text : "-");
    table_add_share(table, totals->waiting, totals->judged);
    table_add(table, "%s", row->sampled ? time_format(row->skew).text : "-");
    table_add(table, "%s", row->algorithm);
    struct kind_text kind = data_kind_format(row->kind);
    table_add(table, *kind.text ? "%s (%s)" : "%s", row->reason, kind.text);
}

static void add_hand_over(struct table *table, const struct maker *maker,
                          const struct totals *totals)
{
    table_add(table, "%s", name_of(totals->first));
    table_add(table, "%s", totals->first->reason);
    add_time(table, maker, totals);
    table_add(table, "%.0f", totals->inexact);
}

static void fill(struct table *table, const struct maker *maker, enum grouping grouping,
                 void (*add)(struct table *, const struct maker *, const struct totals *))
{
    size_t count = 0;
    struct totals *totals = totals_of(maker->report, grouping, &count);
    table->failed = !totals;
    for (size_t i = 0; totals && i < count; i++)
        add(table, maker, &totals[i]);
    free(totals);
}

static void fill_late_ranks(struct table *table, const struct maker *maker)
{
    size_t count = 0;
    struct blame *blame = blame_of(maker->report, &count);
    table->failed = !blame;
    for (size_t i = 0; blame && i < smaller(count, LATE_RANKS); i++) {
        table_add(table, "%d", blame[i].rank);
        table_add(table, "%s", time_format(blame[i].seconds / maker->report->ranks).text);
        table_add_share(table, blame[i].seconds, maker->all.waiting);
        table_add(table, "%s", row_label(blame[i].worst).text);
    }
    free(blame);
}

__attribute__((format(printf, 2, 3))) static void find(struct summary *summary, const char *format,
                                                       ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(summary->findings[summary->finding_count++], sizeof *summary->findings, format,
              arguments);
    va_end(arguments);
}

static void find_time(struct summary *summary, const struct report *report,
                      const struct totals *all)
{
    double each = all->seconds / report->ranks;
    if (report->elapsed > 0)
        find(summary, "Collectives took %s a rank: %.1f%% of the run's %s.", time_format(each).text,
             100 * each / report->elapsed, time_format(report->elapsed).text);
    else
        find(summary, "Collectives took %s a rank.", time_format(each).text);
    if (all->judged > 0)
        find(summary, "About %.0f%% of that was waiting for late ranks.",
             100 * all->waiting / all->seconds);
}

static void find_all(struct summary *summary, const struct report *report, const struct totals *all)
{
    snprintf(summary->job, sizeof summary->job, "%s on %d rank%s%s%s",
             *report->program ? report->program : "A program", report->ranks,
             report->ranks == 1 ? "" : "s", *report->host ? ", " : "", report->host);
    if (all->count > 0) {
        find_time(summary, report, all);
        find(summary, "choir took %.0f of %.0f calls, counted on every rank, and the host %.0f.",
             all->count - all->handed_over, all->count, all->handed_over);
        summary->headline_count = summary->finding_count;
    } else {
        find(summary, "It made no collective call.");
    }
    if (all->judged > 0 && all->judged < 0.95 * all->seconds)
        find(summary, "For %.0f%% of the time, the waiting is unknown and counts as none.",
             100 - 100 * all->judged / all->seconds);
    if (all->judged > 0 && report->clock_error > 0)
        find(summary, "The nodes' clocks were matched to within %s; shorter waits are uncertain.",
             time_format(report->clock_error).text);
    if (all->inexact > 0)
        find(summary, "%.0f of the host's calls asked for an exact sum and did not get one.",
             all->inexact);
    if (report->unrecorded)
        find(summary, "%.0f more calls went unrecorded for want of memory.",
             (double)report->unrecorded);
}

// clang-format off
static const struct column call_columns[] = {
    {"call", false}, {"count", true}, {"time", true}, {"share", true}, {"waiting", true},
    {"by choir", true}};
static const struct column row_columns[] = {
    {"call", false}, {"size", true}, {"count", true}, {"time", true}, {"share", true},
    {"each", true}, {"waiting", true}, {"skew", true}, {"algorithm", false}, {"reason", false}};
static const struct column late_columns[] = {
    {"rank", true}, {"time lost", true}, {"of all waiting", true}, {"mostly in", false}};
static const struct column hand_over_columns[] = {
    {"call", false}, {"reason", false}, {"count", true}, {"time", true}, {"share", true},
    {"inexact", true}};
// clang-format on

#define TABLE(title_, columns_, note_)                                                       \
    {                                                                                        \
        .title = (title_), .note = (note_), .columns = (columns_), .width = LENGTH(columns_) \
    }

static const struct summary blank = {
    .tables = {
        TABLE("By call", call_columns,
              "Counts are sums over the ranks and times are means over them. A nonblocking call "
              "lasts from its start to its completion."),
        TABLE("By call and size", row_columns,
              "A size is one rank's contribution, and 4 KiB+ means from there to under twice as "
              "much. Skew is the mean time from a call's first arrival to its last."),
        TABLE("Late ranks", late_columns,
              "The time that a rank lost, on average, by waiting for each of these. No algorithm "
              "can win it back: it takes a better balance of work."),
        TABLE("Handed to the host", hand_over_columns,
              "Calls that the program's own MPI library ran. Inexact ones had asked for an exact "
              "sum."),
    }};

bool summary_make(struct summary *summary, const struct report *report)
{
    *summary = blank;
    size_t count = 0;
    struct totals *all = totals_of(report, AS_ONE, &count);
    if (!all)
        return false;
    summary->all = *all;
    struct maker maker = {report, *all};
    free(all);

    find_all(summary, report, &maker.all);
    fill(&summary->tables[TABLE_OF_CALLS], &maker, BY_CALL, add_call);
    fill(&summary->tables[TABLE_OF_ROWS], &maker, BY_ROW, add_row);
    fill_late_ranks(&summary->tables[TABLE_OF_LATE_RANKS], &maker);
    fill(&summary->tables[TABLE_OF_HAND_OVERS], &maker, BY_CALL_AND_REASON_IF_HANDED_OVER,
         add_hand_over);
    for (size_t i = 0; i < SUMMARY_TABLES; i++)
        if (summary->tables[i].failed)
            return false;
    return true;
}

void summary_print(FILE *out, const struct summary *summary, size_t most_rows)
{
    fprintf(out, "choir report: %s\n", summary->job);
    for (size_t i = 0; i < summary->finding_count; i++)
        fprintf(out, "%s\n", summary->findings[i]);
    for (size_t i = 0; i < SUMMARY_TABLES; i++)
        table_print(out, &summary->tables[i], most_rows);
}

void summary_free(struct summary *summary)
{
    for (size_t i = 0; i < SUMMARY_TABLES; i++)
        table_free(&summary->tables[i]);
}
