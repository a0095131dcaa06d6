/* Turns a comparison into a page: its findings, a pair of bars for each of the calls that took
 * longest, and its table. */
#include "page/comparison_page.h"

#include "page/gnuplot.h"
#include "page/page.h"

#include <math.h>
#include <string.h>

enum {
    MOST_PAIRS = 12,
    OPEN_ROWS = 20
};

/* Labels a pair of bars with the call's name at the left, and the times and the outcome at the
 * right. Returns the length of the name. */
static size_t label_pair(struct plot *plot, const struct difference *difference, size_t place,
                         double longest)
{
    struct label label = call_label(difference->collective, difference->form, difference->bytes);
    fputs("set ytics add (", plot->script);
    plot_quote(plot, label.text);
    fprintf(plot->script, " %zu)\n", place);
    for (int side = 0; side < SIDES; side++) {
        double time = difference->sides[side].time;
        fprintf(plot->script, "set label '%s%s%s' at %g,%g offset 0.7,0 textcolor '#424a53'\n",
                time_format(time).text, side == WITH ? ", " : "",
                side == WITH ? outcome_text(difference->outcome) : "", time / longest,
                (double)place + (side == WITH ? 0.2 : -0.2));
    }
    return strlen(label.text);
}

static char *draw_pairs(const struct difference *const *pairs, size_t count,
                        struct error_message *error)
{
    double longest = fmax(pairs[0]->sides[WITHOUT].time, pairs[0]->sides[WITH].time);
    struct plot plot;
    if (longest <= 0 || !plot_begin(&plot, 1000, 50 + 44 * (int)count, error))
        return NULL;
    fprintf(plot.script,
            "set xrange [0:1.25]\nset yrange [%zu - 0.5:-0.5]\nunset xtics\nset border 2\n"
            "set ytics () scale 0\nset key above left horizontal reverse Left samplen 1.5\n",
            count);
    size_t widest = 0;
    for (size_t i = 0; i < count; i++)
        widest = larger(widest, label_pair(&plot, pairs[i], i, longest));
    fprintf(plot.script, "set lmargin at screen %g\n$bars << END\n",
            0.03 + 0.0065 * (double)widest);
    for (size_t i = 0; i < count; i++)
        fprintf(plot.script, "%g %g\n", pairs[i]->sides[WITHOUT].time / longest,
                pairs[i]->sides[WITH].time / longest);
    fprintf(plot.script,
            "END\nplot $bars using 1:0:(0):1:($0 - 0.38):($0 - 0.02) with boxxyerror "
            "linecolor '#8c959f' title 'without', "
            "$bars using 2:0:(0):2:($0 + 0.02):($0 + 0.38) with boxxyerror "
            "linecolor '%s' title 'with'\n",
            plot_colour(0));
    return plot_finish(&plot, error);
}

static void add_plot(struct page *page, const struct comparison *comparison)
{
    const struct difference *pairs[MOST_PAIRS];
    size_t count = 0;
    for (size_t i = 0; i < comparison->count && count < MOST_PAIRS; i++)
        if (comparison->differences[i].outcome != OUTCOME_NOT_COMPARABLE)
            pairs[count++] = &comparison->differences[i];
    if (count)
        page_plot(page, draw_pairs(pairs, count, &page->plot_error),
                  "The time a rank of the calls that took longest.");
}

static void add_outcome(struct table *figures, const struct overall_difference *overall,
                        const char *subject)
{
    if (overall->outcome == OUTCOME_NOT_COMPARABLE)
        return;
    table_add(figures, "%s", outcome_text(overall->outcome));
    table_add(figures, "%s, by a ratio of %.2f", subject,
              overall->time[WITHOUT] / overall->time[WITH]);
}

static void add_figures(struct page *page, const struct comparison *comparison)
{
    struct table figures = {.width = 2};
    add_outcome(&figures, &comparison->collectives,
                comparison->has_all_forms ? "in collectives" : "in blocking collectives");
    add_outcome(&figures, &comparison->whole, "over the whole run");
    page_figures(page, &figures);
    table_free(&figures);
}

bool comparison_page_write(const char *path, const struct comparison *comparison,
                           struct error_message *error)
{
    struct page page;
    if (!page_begin(&page, "choir comparison", comparison->job.text, error))
        return false;
    page_findings(&page, &comparison->findings, FINDING_WARNING);
    add_figures(&page, comparison);
    page_findings(&page, &comparison->findings, FINDING_HEADLINE);
    page_findings(&page, &comparison->findings, FINDING_REMARK);
    if (comparison->count) {
        page_element(&page, "h2", comparison->table.title);
        add_plot(&page, comparison);
        page_table(&page, &comparison->table, OPEN_ROWS);
    }
    return page_save(&page, path, error);
}
