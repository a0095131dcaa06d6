/* Words the sentences of a report's summary and fills its tables. races.c adds those about
 * races. */
#include "report/summary.h"

#include "report/races.h"
#include "select/select.h"

#include <stdlib.h>
#include <string.h>

static const char *name_of(const struct report_row *row)
{
    return call_name(row->collective, row->form);
}

/* What the tables are filled from: the report, and the totals of all its rows. */
struct source {
    const struct report *report;
    struct totals all;
};

static void add_time(struct table *table, const struct source *source, const struct totals *totals)
{
    table_add(table, "%.0f", totals->count);
    table_add(table, "%s", time_format(totals->seconds / report_divisor(source->report)).text);
    table_add_share(table, totals->seconds, source->all.seconds);
}

static void add_call(struct table *table, const struct source *source, const struct totals *totals)
{
    table_add(table, "%s", name_of(totals->first));
    add_time(table, source, totals);
    table_add_share(table, totals->waiting, totals->judged);
    table_add_share(table, totals->count - totals->handed_over, totals->count);
}

static void add_row(struct table *table, const struct source *source, const struct totals *totals)
{
    const struct report_row *row = totals->first;
    table_add(table, "%s", name_of(row));
    table_add(table, "%s", sizes_label(row->bytes).text);
    add_time(table, source, totals);
    double seconds = source->report->jobs.count ? row->summed.call_seconds : row->seconds;
    table_add_time(table, row->count ? seconds / totals->count : 0, row->count);
    table_add_share(table, totals->waiting, totals->judged);
    table_add_time(table, row->skew, row->sampled);
    table_add(table, "%s", row->algorithm);
    struct kind_text kind = data_kind_format(row->kind);
    table_add(table, *kind.text ? "%s (%s)" : "%s", row->reason, kind.text);
}

static void add_hand_over(struct table *table, const struct source *source,
                          const struct totals *totals)
{
    table_add(table, "%s", name_of(totals->first));
    table_add(table, "%s", totals->first->reason);
    add_time(table, source, totals);
    table_add(table, "%.0f", totals->inexact);
}

/* Groups the report's rows, and calls `add` to make a row of the table from each group's totals. */
static void fill(struct table *table, const struct source *source, enum grouping grouping,
                 void (*add)(struct table *, const struct source *, const struct totals *))
{
    size_t count = 0;
    struct totals *totals = totals_of(source->report, grouping, &count);
    table->failed = !totals;
    for (size_t i = 0; totals && i < count; i++)
        add(table, source, &totals[i]);
    free(totals);
}

static void fill_late_ranks(struct table *table, const struct source *source)
{
    size_t count = 0;
    struct blame *blame = blame_of(source->report, &count);
    table->failed = !blame;
    for (size_t i = 0; blame && i < smaller(count, LATE_RANKS); i++) {
        table_add(table, "%d", blame[i].rank);
        table_add(table, "%s", time_format(blame[i].seconds / report_divisor(source->report)).text);
        table_add_share(table, blame[i].seconds, source->all.waiting);
        table_add(table, "%s", row_label(blame[i].worst).text);
    }
    free(blame);
}

struct site_of_row {
    const struct site *site;
    const struct report_row *row;
};

static int by_site_time(const void *left, const void *right)
{
    const struct site *a = ((const struct site_of_row *)left)->site;
    const struct site *b = ((const struct site_of_row *)right)->site;
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds) : COMPARE(a, b);
}

static void fill_sites(struct table *table, const struct source *source)
{
    const struct report *report = source->report;
    struct site_of_row *all = calloc(report->count * MOST_SITES + 1, sizeof *all);
    table->failed = !all;
    if (!all)
        return;
    size_t count = 0;
    for (size_t i = 0; i < report->count; i++)
        for (int place = 0; place < report->rows[i].sites.count; place++)
            all[count++] = (struct site_of_row){&report->rows[i].sites.of[place], &report->rows[i]};
    qsort(all, count, sizeof *all, by_site_time);
    for (size_t i = 0; i < count; i++) {
        table_add(table, "%s", name_of(all[i].row));
        table_add(table, "%s", sizes_label(all[i].row->bytes).text);
        add_time(
            table, source,
            &(struct totals){.count = (double)all[i].site->count, .seconds = all[i].site->seconds});
        table_add(table, "%s", all[i].row->algorithm);
        table_add(table, "%s", all[i].site->name);
    }
    free(all);
}

static void warn_of_missing_calls(struct findings *findings, const struct report *report)
{
    if (report->jobs.partial)
        findings_add(findings, FINDING_WARNING,
                     "%d of the %d reports %s partial, so some calls are missing.",
                     report->jobs.partial, report->jobs.count,
                     report->jobs.partial == 1 ? "is" : "are");
    else if (*report->partial)
        findings_add(findings, FINDING_WARNING,
                     "This report is partial (%s). It holds the calls of %.0f of %d rank%s.",
                     report->partial, report_divisor(report), report->ranks, plural(report->ranks));
    else if (!report->jobs.count && report_divisor(report) < report->ranks)
        findings_add(findings, FINDING_WARNING,
                     "This report holds the calls of only %d of %d ranks.", report->ranks_counted,
                     report->ranks);
}

/* For a job that ended early: passes on choir's last message, and names the unfinished call in
 * which the rank had been longest. */
static void warn_of_early_end(struct findings *findings, const struct report *report)
{
    const struct report_row *last = NULL;
    for (const struct report_row *row = report->rows; row < report->rows + report->count; row++)
        if (strcmp(row->reason, reason_text(REASON_UNFINISHED)) == 0 &&
            (!last || row->seconds > last->seconds))
            last = row;
    if (*report->message)
        findings_add(findings, FINDING_WARNING, "%s", report->message);
    if (last && !report->jobs.count)
        findings_add(findings, FINDING_WARNING, "It ended after %s in %s%s%s.",
                     time_format(last->seconds).text, row_label(last).text,
                     last->sites.count ? ", called from " : "",
                     last->sites.count ? last->sites.of->name : "");
}

static void describe_time(struct findings *findings, const struct report *report,
                          const struct totals *all)
{
    struct time_in_calls in_calls = time_in_calls_of(report);
    const char *bound = in_calls.is_bound ? "at most " : "";
    double added = all->seconds / report_divisor(report);
    bool overlapped = added > 1.01 * in_calls.seconds;
    if (report->elapsed > 0)
        findings_add(findings, FINDING_HEADLINE,
                     "Collectives took %s%s a rank: %.1f%% of the %s %s.", bound,
                     time_format(in_calls.seconds).text, 100 * in_calls.seconds / report->elapsed,
                     report->jobs.count ? "runs'" : "run's", time_format(report->elapsed).text);
    else
        findings_add(findings, FINDING_HEADLINE, "Collectives took %s%s a rank.", bound,
                     time_format(in_calls.seconds).text);
    if (overlapped)
        findings_add(findings, FINDING_REMARK,
                     "Calls overlapped. The tables count each in full, which adds up to %s a rank.",
                     time_format(added).text);
    if (all->judged > 0)
        findings_add(findings, FINDING_HEADLINE, "About %.0f%% of that was waiting for late ranks.",
                     100 * all->waiting / all->seconds);
    double gain = totals_possible_gain(report, all);
    if (report->elapsed > 0 && !*report->partial)
        findings_add(findings, FINDING_HEADLINE,
                     "Faster collectives could gain at most %s a rank, %.1f%% of the %s.",
                     time_format(gain).text, 100 * gain / report->elapsed,
                     report->jobs.count ? "runs" : "run");
}

static void add_findings(struct findings *findings, const struct report *report,
                         const struct totals *all)
{
    warn_of_missing_calls(findings, report);
    bool whole = findings->count == 0;
    warn_of_early_end(findings, report);
    if (all->count > 0) {
        describe_time(findings, report, all);
        findings_add(findings, FINDING_HEADLINE,
                     "choir took %.0f of %.0f calls, %sand the host %.0f.",
                     all->count - all->handed_over, all->count,
                     whole ? "counted on every rank, " : "", all->handed_over);
    } else {
        findings_add(findings, FINDING_REMARK, "It %s no collective call.",
                     whole ? "made" : "finished");
    }
    if (all->raced > 0)
        findings_add(findings, FINDING_REMARK,
                     "The host got %.0f of its calls in a race, on trial or as the winner.",
                     all->raced);
    if (report->jobs.unlike && all->waiting > 0)
        findings_add(findings, FINDING_REMARK,
                     "The jobs differ in program or ranks, so no late rank is named.");
    if (all->judged > 0 && all->judged < 0.95 * all->seconds)
        findings_add(findings, FINDING_REMARK,
                     "For %.0f%% of the time, the waiting is unknown and counts as none.",
                     100 - 100 * all->judged / all->seconds);
    if (all->judged > 0 && report->clock_error > 0)
        findings_add(findings, FINDING_REMARK,
                     "The nodes' clocks were matched to within %s; shorter waits are uncertain.",
                     time_format(report->clock_error).text);
    if (all->inexact > 0)
        findings_add(findings, FINDING_REMARK,
                     "%.0f of the host's calls asked for an exact sum and did not get one.",
                     all->inexact);
    if (time_in_calls_of(report).is_bound)
        findings_add(findings, FINDING_REMARK,
                     "A file from before release 0.2.5 times a nonblocking call from its start to "
                     "its completion, whatever the program did meanwhile.");
    if (report->unrecorded)
        findings_add(findings, FINDING_REMARK,
                     "%.0f more calls went unrecorded for want of memory.",
                     (double)report->unrecorded);
}

// clang-format off
static const struct column call_columns[] = {
    {"call", false}, {"count", true}, {"time", true}, {"share", true}, {"waiting", true},
    {"by choir", true}};
static const struct column row_columns[] = {
    {"call", false}, {"size", true}, {"count", true}, {"time", true}, {"share", true},
    {"each", true}, {"waiting", true}, {"skew", true}, {"algorithm", false}, {"reason", false}};
static const struct column site_columns[] = {
    {"call", false}, {"size", true}, {"count", true}, {"time", true}, {"share", true},
    {"algorithm", false}, {"called from", false}};
static const struct column late_columns[] = {
    {"rank", true}, {"time lost", true}, {"of all waiting", true}, {"mostly in", false}};
static const struct column hand_over_columns[] = {
    {"call", false}, {"reason", false}, {"count", true}, {"time", true}, {"share", true},
    {"inexact", true}};
// clang-format on

static const struct summary blank = {
    .tables = {
        TABLE_WITH(
            "By call", call_columns,
            "Counts are sums over the ranks and times are means over them. A nonblocking call's "
            "time is that of its start and of the waits and tests for it."),
        TABLE_WITH(
            "By call and size", row_columns,
            "A size is one rank's contribution, and 4 KiB+ means from there to under twice as "
            "much. Skew is the mean time from a call's first arrival to its last."),
        TABLE_WITH("Call sites", site_columns,
                   "The program's function, with its line where it was built with -g."),
        TABLE_WITH(
            "Late ranks", late_columns,
            "The time that a rank lost, on average, by waiting for each of these. No algorithm "
            "can win it back: it takes a better balance of work."),
        TABLE_WITH("Handed to the host", hand_over_columns,
                   "Calls that choir left to the program's own MPI library. Inexact ones had asked "
                   "for an exact "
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
    struct source source = {report, *all};
    free(all);

    summary->job = job_label(report);
    add_findings(&summary->findings, report, &source.all);
    races_describe(report, &summary->findings, &summary->tables[TABLE_OF_RACES],
                   &summary->tables[TABLE_OF_TRIED]);
    fill_sites(&summary->tables[TABLE_OF_SITES], &source);
    fill(&summary->tables[TABLE_OF_CALLS], &source, BY_CALL, add_call);
    fill(&summary->tables[TABLE_OF_ROWS], &source, BY_ROW, add_row);
    fill_late_ranks(&summary->tables[TABLE_OF_LATE_RANKS], &source);
    fill(&summary->tables[TABLE_OF_HAND_OVERS], &source, BY_CALL_AND_REASON_IF_HANDED_OVER,
         add_hand_over);
    for (size_t i = 0; i < SUMMARY_TABLES; i++)
        if (summary->tables[i].failed)
            return false;
    return true;
}

void summary_print(FILE *out, const struct summary *summary, size_t most_rows)
{
    fprintf(out, "choir report: %s\n", summary->job.text);
    findings_print(out, &summary->findings);
    for (size_t i = 0; i < SUMMARY_TABLES; i++)
        table_print(out, &summary->tables[i], most_rows);
}

void summary_free(struct summary *summary)
{
    for (size_t i = 0; i < SUMMARY_TABLES; i++)
        table_free(&summary->tables[i]);
}
