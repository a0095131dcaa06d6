/* Prints the results of `choir bench` as a table, row by row. */
#include "measure/results.h"

#include "measure/console.h"
#include "report/table.h"
#include "text/quantity.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    FEW_ROUNDS = 5 /* a speedup from fewer rounds is marked with "~" */
};

/* One line of the table. The same code builds a row and its heading, so that their columns always
 * match: with `heading` set, each cell shows its title instead of its value. */
struct line {
    bool heading;
    char text[256];
};

__attribute__((format(printf, 3, 4))) static void add_cell(struct line *line, const char *title,
                                                           const char *format, ...)
{
    char cell[32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell, sizeof cell, format, arguments);
    va_end(arguments);
    size_t used = strlen(line->text);
    int width = strlen(title) > 8 ? (int)strlen(title) : 8;
    snprintf(line->text + used, sizeof line->text - used, "  %*s", width,
             line->heading ? title : cell);
}

static void add_time(struct line *line, const char *title, const struct figures *figures,
                     enum metric metric)
{
    double seconds = figures->timing.of[metric];
    bool known = figures->measured && (metric != METRIC_PUNCTUAL || seconds > 0);
    add_cell(line, title, "%s", known ? time_format(seconds).text : "-");
}

/* Adds a cell for choir and one for the host, each only if that side was measured. */
static void add_sides(struct line *line, const struct row *row, const char *what,
                      enum metric metric)
{
    for (enum role role = ROLE_CHOIR; role <= ROLE_HOST; role++) {
        char title[32];
        snprintf(title, sizeof title, "%s%s", role == ROLE_CHOIR ? "choir" : "host", what);
        if (row->of[role].measured)
            add_time(line, title, &row->of[role], metric);
    }
}

/* Adds two cells: the time of something that choir is compared with, and choir's time over that. */
static void add_reference(struct line *line, const char *name, const struct figures *figures)
{
    char title[32];
    snprintf(title, sizeof title, "choir/%s", name);
    add_time(line, name, figures, METRIC_TIME);
    add_cell(line, title, figures->ratio > 0 ? "%.2f" : "-", 1 / figures->ratio);
}

/* Builds the line for `row`, or its heading. `first` is the first row of the series, which decides
 * whether there are columns for the limit. */
static struct line make_line(const struct bench_options *options, const struct row *row,
                             const struct row *first, bool heading)
{
    struct line line = {.heading = heading};
    add_cell(&line, "size", "%s", row->bytes ? size_format(row->bytes).text : "-");
    add_sides(&line, row, "", METRIC_TIME);
    if (row->host_wrong)
        add_cell(&line, "speedup", "WRONG");
    else if (row_speedup(row) > 0)
        add_cell(&line, "speedup", "%s%.2f", !SIMULATED && row->rounds < FEW_ROUNDS ? "~" : "",
                 row_speedup(row));
    if (row->of[ROLE_PLAIN].measured)
        add_reference(&line, options->exact ? "inexact" : "float", &row->of[ROLE_PLAIN]);
    if (first->of[ROLE_LIMIT].measured && first->of[ROLE_CHOIR].measured)
        add_reference(&line, "limit", &row->of[ROLE_LIMIT]);
    else if (first->of[ROLE_LIMIT].measured)
        add_time(&line, "limit", &row->of[ROLE_LIMIT], METRIC_TIME);
    if (options->arrival.kind != ARRIVAL_NONE) {
        add_cell(&line, "delay", "%s", time_format(row->delay).text);
        add_sides(&line, row, " tail", METRIC_TAIL);
        add_sides(&line, row, " punctual", METRIC_PUNCTUAL);
    }
    if (options->overlap && row->of[ROLE_CHOIR].measured)
        add_cell(&line, "choir hides", "%.0f%%", 100 * row->of[ROLE_CHOIR].hidden);
    if (options->overlap && row->of[ROLE_HOST].measured)
        add_cell(&line, "host hides", "%.0f%%", 100 * row->of[ROLE_HOST].hidden);
    return line;
}

static void print_extra(const struct row *row)
{
    struct time_text choir = time_format(row->of[ROLE_CHOIR].timing.of[METRIC_TIME]);
    const struct figures *plain = &row->of[ROLE_PLAIN];
    if (plain->measured)
        console_print("\n%s: choir %s, a plain loop %s: %.2f times as long\n", row->call,
                      choir.text, time_format(plain->timing.of[METRIC_TIME]).text,
                      1 / plain->ratio);
    else
        console_print("\n%s: choir %s, host %s: %s%s, %.2f times as long\n", row->call, choir.text,
                      time_format(row->of[ROLE_HOST].timing.of[METRIC_TIME]).text,
                      row->added < 0 ? "-" : "+", time_format(fabs(row->added)).text,
                      1 / row_speedup(row));
}

static void print_habit(const struct bench_options *options, const struct row *row, bool first)
{
    if (first)
        console_print("\n%-26s%s  algorithm\n", "habit", make_line(options, row, row, true).text);
    console_print("%-26s%s  %s\n", row->call, make_line(options, row, row, false).text,
                  choice_format(&row->choice).text);
}

void results_print_last_row(const struct results *results)
{
    if (results->count == 0)
        return;
    const struct row *row = &results->rows[results->count - 1];
    const struct row *first = row;
    while (first > results->rows &&
           results_series_end(results, (size_t)(first - results->rows) - 1) == results->count)
        first--;
    if (row->habit) {
        print_habit(results->options, row, results->count == 1 || !row[-1].habit);
        return;
    }
    if (row->extra) {
        print_extra(row);
        return;
    }
    bool forced = strcasecmp(row->series.text, "auto") != 0;
    struct kind_text kind = data_kind_format(row->kind);
    if (row == first)
        console_print("\n%s%s%s%s%s%s%s%s\n%s%s\n", row->call, row->type ? " of " : "",
                      row->type ? row->type : "", *kind.text ? ", " : "", kind.text,
                      results->options->exact ? ", exact" : "", forced ? " by " : "",
                      forced ? row->series.text : "",
                      make_line(results->options, row, first, true).text,
                      row->choice.algorithm ? "  algorithm" : "");
    bool handed_over = !forced && row->choice.algorithm && !strcmp(row->choice.algorithm, "host");
    console_print("%s%s%s%s%s%s\n", make_line(results->options, row, first, false).text,
                  row->choice.algorithm ? "  " : "", choice_format(&row->choice).text,
                  handed_over ? " (" : "", handed_over ? row->choice.reason : "",
                  handed_over ? ")" : "");
}

void results_print_score(const struct results *results, size_t first)
{
    struct score score = results_score(results, first, results->count);
    if (score.count > 1)
        console_print("  geometric mean %.2f, worst %.2f at %s\n", score_mean(&score), score.worst,
                      size_format(score.worst_bytes).text);
}

void results_print_job(const struct results *results)
{
    const struct bench_options *options = results->options;
    console_print("choir %s against %s: %s\n", choir_version(), job.host_name, job_describe().text);
    if (options->huge_pages)
        console_print("Buffers lie on huge pages.\n");
    if (options->reads)
        console_print("Times include reading the result.\n");
    if (options->has_offset)
        console_print("Buffers start %zu bytes into a page.\n", options->offset);
    if (options->arrival.kind != ARRIVAL_NONE)
        console_print("Arrival %s. Times are the mean in the call; tail: from the last arrival to "
                      "the last exit;\npunctual: the longest wait of a rank that is neither late "
                      "nor the root.\n",
                      options->arrival_name);
}

void results_print_end(const struct results *results)
{
    struct score score = results_overall(results);
    bool few_rounds = false;
    for (size_t i = 0; i < results->count; i++)
        few_rounds |= row_speedup(&results->rows[i]) > 0 && results->rows[i].rounds < FEW_ROUNDS;
    console_print("\n");
    if (few_rounds && !SIMULATED)
        console_print("~ marks fewer than %d rounds; --time gives each row longer.\n", FEW_ROUNDS);
    if (results_line_seconds(results) > 0)
        console_print("Limit up to 1 KiB: one cache line passed between two cores, %s.\n",
                      time_format(results_line_seconds(results)).text);
    if (results_copy_rate(results) > 0)
        console_print("Limit above 1 KiB: one core writes one block of the result, %.1f GB/s.\n",
                      results_copy_rate(results) / 1e9);
    if (score.count > 1)
        console_print("Speedup over the host: geometric mean %.2f of %d rows, worst %.2f (%s of "
                      "%s).\n",
                      score_mean(&score), score.count, score.worst, score.worst_call,
                      size_format(score.worst_bytes).text);
}
