/* Turns a report's summary into a page: headline figures, findings and tables, with bar charts of
 * where the time went. */
#include "page/report_page.h"

#include "base/arithmetic.h"
#include "page/gnuplot.h"
#include "page/page.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_BARS = 12,
    OPEN_ROWS = 20
};

/* Labels a bar with its name at the left and its time at the right. Returns the length of the
 * name. */
static size_t label_bar(struct plot *plot, const struct totals *totals, enum grouping grouping,
                        size_t place, const struct summary *summary, double ranks)
{
    const struct report_row *row = totals->first;
    char label[128];
    if (grouping == BY_ROW)
        snprintf(label, sizeof label, "%s (%.32s)", row_label(row).text, row->algorithm);
    else
        snprintf(label, sizeof label, "%s", call_name(row->collective, row->form));
    fputs("set ytics add (", plot->script);
    plot_quote(plot, label);
    fprintf(plot->script, " %zu)\nset label '%s' at %g,%zu offset 0.7,0 textcolor '#424a53'\n",
            place, time_format(totals->seconds / ranks).text,
            100 * totals->seconds / summary->all.seconds, place);
    return strlen(label);
}

/* Draws horizontal bars. Each is a share of all time in collectives, split by what the ranks were
 * doing. */
static void write_bars(struct plot *plot, const struct totals *totals, size_t count, double whole)
{
    static const char *const titles[] = {"communicating", "waiting for late ranks", "not known"};
    const char *colours[] = {plot_colour(0), plot_colour(1), "#8c959f"};
    bool seen[LENGTH(titles)] = {false};
    fputs("$bars << END\n", plot->script);
    for (size_t i = 0; i < count; i++) {
        double edges[] = {0, totals[i].judged - totals[i].waiting, totals[i].judged,
                          totals[i].seconds};
        for (size_t edge = 0; edge < LENGTH(edges); edge++)
            fprintf(plot->script, "%g ", 100 * edges[edge] / whole);
        for (size_t category = 0; category < LENGTH(titles); category++)
            seen[category] |= edges[category + 1] - edges[category] > whole / 1000;
        fputc('\n', plot->script);
    }
    fputs("END\nplot ", plot->script);
    for (size_t category = 0; category < LENGTH(titles); category++)
        if (seen[category])
            fprintf(plot->script,
                    "$bars using %zu:0:%zu:%zu:($0 - 0.34):($0 + 0.34) with boxxyerror "
                    "linecolor '%s' title '%s', ",
                    category + 1, category + 1, category + 2, colours[category], titles[category]);
    fputc('\n', plot->script);
}

static char *draw_time(const struct report *report, const struct summary *summary,
                       enum grouping grouping, struct error_message *error)
{
    size_t count = 0;
    struct totals *totals = totals_of(report, grouping, &count);
    count = smaller(count, MOST_BARS);
    struct plot plot;
    char *svg = NULL;
    if (!totals) {
        error_set(error, "no memory");
    } else if (plot_begin(&plot, 1000, 70 + 26 * (int)count, error)) {
        fprintf(plot.script,
                "set xrange [0:%g]\nset yrange [%zu - 0.4:-0.6]\nset format x '%%g%%%%'\n"
                "set grid xtics linestyle 100\nset ytics () scale 0\n"
                "set key above left horizontal reverse Left samplen 1.5\n",
                112 * totals->seconds / summary->all.seconds, count);
        size_t longest = 0;
        for (size_t i = 0; i < count; i++)
            longest = larger(longest, label_bar(&plot, &totals[i], grouping, i, summary,
                                                report_divisor(report)));
        fprintf(plot.script, "set lmargin at screen %g\n", 0.025 + 0.006 * (double)longest);
        write_bars(&plot, totals, count, summary->all.seconds);
        svg = plot_finish(&plot, error);
    }
    free(totals);
    return svg;
}

static void add_figures(struct page *page, const struct report *report, const struct totals *all)
{
    struct table figures = {.width = 2};
    struct time_in_calls open = time_in_calls_of(report);
    const char *bound = open.is_bound ? "at most, " : "";
    table_add(&figures, "%s", time_format(open.seconds).text);
    table_add(&figures, "%sin collectives, a rank", bound);
    if (report->elapsed > 0) {
        table_add_share(&figures, open.seconds, report->elapsed);
        table_add(&figures, "%sof the %s %s", bound, report->jobs.count ? "runs'" : "run's",
                  time_format(report->elapsed).text);
    }
    if (all->judged > 0) {
        table_add_share(&figures, all->waiting, all->seconds);
        table_add(&figures, "of the calls' time spent waiting");
    }
    if (report->elapsed > 0 && !*report->partial) {
        table_add_share(&figures, totals_possible_gain(report, all), report->elapsed);
        table_add(&figures, "of the run, at most, is left to gain");
    }
    table_add_share(&figures, all->count - all->handed_over, all->count);
    table_add(&figures, "of %.0f calls taken by choir", all->count);
    page_figures(page, &figures);
    table_free(&figures);
}

static void add_section(struct page *page, const struct report *report,
                        const struct summary *summary, size_t index)
{
    const struct table *table = &summary->tables[index];
    if (!table_rows(table))
        return;
    page_element(page, "h2", table->title);
    if (index <= TABLE_OF_ROWS && summary->all.seconds > 0)
        page_plot(page,
                  draw_time(report, summary, index == TABLE_OF_ROWS ? BY_ROW : BY_CALL,
                            &page->plot_error),
                  index == TABLE_OF_ROWS
                      ? "The sizes that took longest, and the algorithms that ran."
                      : "Each call's share of all the time in collectives, and its time a rank.");
    page_table(page, table, OPEN_ROWS);
}

bool report_page_write(const char *path, const struct report *report, const struct summary *summary,
                       struct error_message *error)
{
    struct page page;
    if (!page_begin(&page, "choir report", summary->job.text, error))
        return false;
    page_findings(&page, &summary->findings, FINDING_WARNING);
    if (summary->all.count > 0)
        add_figures(&page, report, &summary->all);
    page_findings(&page, &summary->findings, FINDING_REMARK);
    for (size_t i = 0; i < SUMMARY_TABLES; i++)
        add_section(&page, report, summary, i);
    return page_save(&page, path, error);
}
