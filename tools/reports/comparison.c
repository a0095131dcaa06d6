/* Puts the differences between runs into words: warnings about runs that do not match, headlines,
 * remarks, and a table by call and size. */
#include "reports/comparison.h"

#include "report/totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const side_names[SIDES] = {"without", "with"};

// clang-format off
static const struct column columns[] = {
    {"call", false}, {"size", true}, {"calls", true}, {"without", true}, {"with", true},
    {"noise", true}, {"speedup", true}, {"saved", true}, {"verdict", false}, {"algorithm", false}};
// clang-format on

const char *outcome_text(enum outcome outcome)
{
    static const char *const texts[] = {
        [OUTCOME_FASTER] = "faster",
        [OUTCOME_SLOWER] = "slower",
        [OUTCOME_WITHIN_NOISE] = "within noise",
        [OUTCOME_NOISE_UNKNOWN] = "noise unknown",
        [OUTCOME_TOO_FEW] = "too few calls",
        [OUTCOME_NOT_COMPARABLE] = "not comparable",
        [OUTCOME_ONLY_WITHOUT] = "only without",
        [OUTCOME_ONLY_WITH] = "only with",
    };
    return texts[outcome];
}

static bool counts_differ(const struct difference *difference)
{
    double without = difference->sides[WITHOUT].calls, with = difference->sides[WITH].calls;
    return fabs(without - with) > 1e-9 * with;
}

static struct label calls_label(double calls)
{
    struct label label;
    snprintf(label.text, sizeof label.text,
             fabs(calls - round(calls)) <= 1e-9 * calls ? "%.0f"
             : calls < 1                                ? "%.2g"
                                                        : "%.1f",
             calls);
    return label;
}

static void add_difference(struct table *table, const struct difference *difference)
{
    const struct side *sides = difference->sides;
    table_add(table, "%s", call_name(difference->collective, difference->form));
    table_add(table, "%s", sizes_label(difference->bytes).text);
    table_add(table, counts_differ(difference) ? "%s / %s" : "%s",
              calls_label(sides[WITHOUT].calls).text, calls_label(sides[WITH].calls).text);
    double each[SIDES];
    for (int side = 0; side < SIDES; side++) {
        each[side] = sides[side].costliest ? sides[side].seconds / sides[side].count : 0;
        table_add_time(table, each[side], sides[side].costliest);
    }
    bool comparable = difference->outcome < OUTCOME_NOT_COMPARABLE;
    table_add_time(table, difference->noise, difference->outcome <= OUTCOME_WITHIN_NOISE);
    if (comparable && each[WITH] > 0)
        table_add(table, "%.2f", each[WITHOUT] / each[WITH]);
    else
        table_add(table, "-");
    table_add_time(table, (each[WITHOUT] - each[WITH]) * sides[WITH].calls, comparable);
    table_add(table, "%s", outcome_text(difference->outcome));
    table_add(table, "%s%s", sides[WITH].costliest ? sides[WITH].costliest->algorithm : "-",
              sides[WITH].mixed ? " and others" : "");
}

static bool is_all_host(const struct report *report)
{
    for (size_t i = 0; i < report->count; i++)
        if (!row_ran_on_host(&report->rows[i]))
            return false;
    return true;
}

static bool names_differ(const char *one, const char *other)
{
    return *one && *other && strcmp(one, other) != 0;
}

/* Warns if `run` is partial, differs from `first`, which is the first run without choir, or seems
 * to be on the wrong side. */
static void warn_of_run(struct findings *findings, const struct report *first,
                        const struct report *run, int side)
{
    const char *name = side_names[side], *other = side == WITH ? name : "in another such run";
    if (*run->partial || report_divisor(run) < run->ranks)
        findings_add(findings, FINDING_WARNING,
                     "The report \"%s\" is partial (%s), and holds %.0f of %d rank%s.", name,
                     *run->partial ? run->partial : "unknown cause", report_divisor(run),
                     run->ranks, plural(run->ranks));
    if (names_differ(first->program, run->program))
        findings_add(findings, FINDING_WARNING, "The programs differ: %s without, %s %s.",
                     first->program, run->program, other);
    if (first->ranks != run->ranks)
        findings_add(findings, FINDING_WARNING, "The numbers of ranks differ: %d without, %d %s.",
                     first->ranks, run->ranks, other);
    if (names_differ(first->host, run->host))
        findings_add(findings, FINDING_WARNING, "The hosts differ: %s without, %s %s.", first->host,
                     run->host, other);
    if (side == WITHOUT && is_all_host(first) != is_all_host(run))
        findings_add(findings, FINDING_WARNING,
                     "choir took calls in only some of the runs \"without\".");
    if (side == WITH && run->count && is_all_host(run))
        findings_add(findings, FINDING_WARNING, "The host ran every call of the job \"with\".%s",
                     is_all_host(first) ? "" : " Are the files in the wrong order?");
}

/* Checks each side's runs, and stops at the first of that side that draws a warning. */
static void warn_of_runs(struct findings *findings, const struct runs runs[SIDES])
{
    for (int side = 0; side < SIDES; side++)
        for (size_t run = 0, before = findings->count;
             run < runs[side].count && findings->count == before; run++)
            warn_of_run(findings, runs[WITHOUT].of, &runs[side].of[run], side);
}

static void warn_of_counts(struct comparison *comparison)
{
    const struct difference *first = NULL;
    size_t rows = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        const struct difference *difference = &comparison->differences[i];
        /* A report that does not time waits counts the host's persistent call once, however often
         * it is started. So a different count there deserves no warning. */
        bool uncounted =
            difference->form == PERSISTENT && difference->outcome == OUTCOME_NOT_COMPARABLE;
        if (counts_differ(difference) && !uncounted && !rows++)
            first = difference;
    }
    if (first)
        findings_add(
            &comparison->findings, FINDING_WARNING,
            "The call counts differ in %zu of %zu row%s, as in %s: %s a rank without, %s with.",
            rows, comparison->count, plural((double)comparison->count),
            call_label(first->collective, first->form, first->bytes).text,
            calls_label(first->sides[WITHOUT].calls).text,
            calls_label(first->sides[WITH].calls).text);
}

static void add_collectives_headline(struct findings *findings,
                                     const struct overall_difference *overall, bool all_forms)
{
    if (overall->outcome == OUTCOME_NOT_COMPARABLE) {
        findings_add(findings, FINDING_HEADLINE, "There is no time in %scollectives to compare.",
                     all_forms ? "" : "blocking ");
        return;
    }
    double without = overall->time[WITHOUT];
    double with = overall->time[WITH];
    findings_add(findings, FINDING_HEADLINE,
                 "%s took %s a rank without and %s with: a speedup of %.2f.",
                 all_forms ? "Collectives" : "Blocking collectives", time_format(without).text,
                 time_format(with).text, without / with);
    struct time_text change = time_format(fabs(without - with));
    struct time_text noise = time_format(overall->noise);
    if (overall->outcome == OUTCOME_NOISE_UNKNOWN)
        findings_add(
            findings, FINDING_HEADLINE,
            "The noise is unknown, since a file does not record the spread of its calls' times.");
    else if (overall->outcome == OUTCOME_TOO_FEW)
        findings_add(findings, FINDING_HEADLINE,
                     "There are too few calls to tell that from noise.");
    else if (overall->outcome == OUTCOME_WITHIN_NOISE)
        findings_add(findings, FINDING_HEADLINE, "The difference of %s is within the noise of %s.",
                     change.text, noise.text);
    else
        findings_add(findings, FINDING_HEADLINE,
                     "It %s there: the %s of %s is beyond the noise of %s.",
                     with < without ? "helped" : "hurt", with < without ? "gain" : "loss",
                     change.text, noise.text);
}

static void add_whole_run_headline(struct findings *findings,
                                   const struct overall_difference *whole)
{
    double without = whole->time[WITHOUT], with = whole->time[WITH];
    if (whole->outcome != OUTCOME_NOT_COMPARABLE)
        findings_add(
            findings, FINDING_HEADLINE,
            "The whole run took %s without and %s with: a speedup of %.2f, %s the noise of %s.",
            time_format(without).text, time_format(with).text, without / with,
            whole->outcome == OUTCOME_WITHIN_NOISE ? "within"
            : with < without                       ? "a gain beyond"
                                                   : "a loss beyond",
            time_format(whole->noise).text);
}

static void add_remarks(struct comparison *comparison, const struct runs runs[SIDES])
{
    struct findings *findings = &comparison->findings;
    bool untimed = false;
    for (size_t i = 0; i < comparison->count; i++)
        untimed |= comparison->differences[i].outcome == OUTCOME_NOT_COMPARABLE;
    if (untimed)
        findings_add(findings, FINDING_REMARK,
                     "A file from before release 0.2.5 times only the start of the host's "
                     "nonblocking and persistent calls: judge those by the whole run.");
    if (runs_are_repeated(runs))
        findings_add(
            findings, FINDING_REMARK,
            "These are means of %zu run%s without and %zu with. The noise is a 95%% interval "
            "from the spread between runs.",
            runs[WITHOUT].count, plural((double)runs[WITHOUT].count), runs[WITH].count);
    else
        findings_add(findings, FINDING_REMARK,
                     "A side has only one run, so the noise allows %d%% between runs for calls and "
                     "%d%% for the whole. Repeat the runs to measure it.",
                     CALL_NOISE_PERCENT, RUN_NOISE_PERCENT);
}

bool comparison_make(struct comparison *comparison, const struct runs runs[SIDES])
{
    *comparison = (struct comparison){
        .job = job_label(runs[WITH].of),
        .has_all_forms = runs_have_timed_waits(runs),
        .table = TABLE_WITH(
            "By call and size", columns,
            "Calls and the time saved are a rank's. Without, with and the noise are for one call, "
            "waiting included. A difference counts only where it is larger than the noise.")};
    comparison->differences = differences_of(runs, &comparison->count);
    if (!comparison->differences)
        return false;
    comparison->collectives =
        difference_of_collectives(runs, comparison->differences, comparison->count);
    comparison->whole = difference_of_whole_runs(runs);
    warn_of_runs(&comparison->findings, runs);
    warn_of_counts(comparison);
    add_collectives_headline(&comparison->findings, &comparison->collectives,
                             comparison->has_all_forms);
    add_whole_run_headline(&comparison->findings, &comparison->whole);
    add_remarks(comparison, runs);
    for (size_t i = 0; i < comparison->count; i++)
        add_difference(&comparison->table, &comparison->differences[i]);
    return !comparison->table.failed;
}

void comparison_print(FILE *out, const struct comparison *comparison, size_t most_rows)
{
    fprintf(out, "choir comparison: %s\n", comparison->job.text);
    findings_print(out, &comparison->findings);
    table_print(out, &comparison->table, most_rows);
}

void comparison_free(struct comparison *comparison)
{
    free(comparison->differences);
    table_free(&comparison->table);
}
