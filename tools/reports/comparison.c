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
    return difference->sides[WITHOUT].calls != difference->sides[WITH].calls;
}

static struct label calls_label(double calls)
{
    struct label label;
    snprintf(label.text, sizeof label.text,
             calls == floor(calls) ? "%.0f"
             : calls < 1           ? "%.2g"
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

static void warn_of_jobs(struct findings *findings, const struct report *const jobs[SIDES])
{
    const struct report *without = jobs[WITHOUT];
    const struct report *with = jobs[WITH];
    for (int side = 0; side < SIDES; side++) {
        const struct report *job = jobs[side];
        if (*job->partial || report_divisor(job) < job->ranks)
            findings_add(findings, FINDING_WARNING,
                         "The report \"%s\" is partial (%s), and holds %.0f of %d rank%s.",
                         side_names[side], *job->partial ? job->partial : "unknown cause",
                         report_divisor(job), job->ranks, plural(job->ranks));
    }
    if (names_differ(without->program, with->program))
        findings_add(findings, FINDING_WARNING, "The programs differ: %s without, %s with.",
                     without->program, with->program);
    if (without->ranks != with->ranks)
        findings_add(findings, FINDING_WARNING, "The numbers of ranks differ: %d without, %d with.",
                     without->ranks, with->ranks);
    if (names_differ(without->host, with->host))
        findings_add(findings, FINDING_WARNING, "The hosts differ: %s without, %s with.",
                     without->host, with->host);
    if (with->count && is_all_host(with))
        findings_add(findings, FINDING_WARNING, "The host ran every call of the job \"with\".%s",
                     is_all_host(without) ? "" : " Are the files in the wrong order?");
}

static void warn_of_counts(struct comparison *comparison)
{
    const struct difference *first = NULL;
    size_t rows = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        const struct difference *difference = &comparison->differences[i];
        /* The host's persistent call counts once, however often it is started. */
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

static void find_answer(struct findings *findings, const struct overall_difference *overall)
{
    if (overall->outcome == OUTCOME_NOT_COMPARABLE) {
        findings_add(findings, FINDING_HEADLINE,
                     "There is no time in blocking collectives to compare.");
        return;
    }
    double without = overall->time[WITHOUT];
    double with = overall->time[WITH];
    findings_add(findings, FINDING_HEADLINE,
                 "Blocking collectives took %s a rank without and %s with: a speedup of %.2f.",
                 time_format(without).text, time_format(with).text, without / with);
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
        findings_add(findings, FINDING_HEADLINE, "It %s: the %s of %s is beyond the noise of %s.",
                     with < without ? "helped" : "hurt", with < without ? "gain" : "loss",
                     change.text, noise.text);
}

static void find_remarks(struct comparison *comparison, const struct report *const jobs[SIDES])
{
    struct findings *findings = &comparison->findings;
    double without = jobs[WITHOUT]->elapsed;
    double with = jobs[WITH]->elapsed;
    double noise = fmax(without, with) * RUN_NOISE_PERCENT / 100;
    if (without > 0 && with > 0)
        findings_add(findings, FINDING_HEADLINE, "The whole run took %s without and %s with%s.",
                     time_format(without).text, time_format(with).text,
                     fabs(without - with) <= noise ? ", which is within the noise" : "");
    bool untimed = false;
    for (size_t i = 0; i < comparison->count; i++)
        untimed |= comparison->differences[i].outcome == OUTCOME_NOT_COMPARABLE;
    if (untimed)
        findings_add(findings, FINDING_REMARK,
                     "Of the host's nonblocking and persistent calls only the start is timed: "
                     "judge those by the whole run.");
    findings_add(findings, FINDING_REMARK,
                 "This is one run against one, so the noise allows %d%% between runs for calls and "
                 "%d%% for the whole.",
                 CALL_NOISE_PERCENT, RUN_NOISE_PERCENT);
}

bool comparison_make(struct comparison *comparison, const struct report *without,
                     const struct report *with)
{
    const struct report *const jobs[SIDES] = {without, with};
    *comparison = (struct comparison){
        .job = job_label(with),
        .table = TABLE_WITH(
            "By call and size", columns,
            "Calls and the time saved are a rank's. Without, with and the noise are for one call, "
            "waiting included. A difference counts only where it is larger than the noise.")};
    comparison->differences = differences_of(jobs, &comparison->count);
    if (!comparison->differences)
        return false;
    comparison->overall = differences_overall(comparison->differences, comparison->count);
    warn_of_jobs(&comparison->findings, jobs);
    warn_of_counts(comparison);
    find_answer(&comparison->findings, &comparison->overall);
    find_remarks(comparison, jobs);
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
