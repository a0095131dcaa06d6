/* Writes the gnuplot script for a grid of panels with logarithmic axes and one shared key. */
#include "page/chart.h"

#include "base/arithmetic.h"
#include "report/table.h"
#include "text/quantity.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIDTH = 1000,
    PANEL_HEIGHT = 290,
    KEY_LINE = 22
};

struct curve *panel_curve(struct panel *panel, const char *title)
{
    struct curve *curve = panel->curves;
    while (curve < panel->curves + panel->count && strcmp(curve->title, title) != 0)
        curve++;
    if (curve == panel->curves + MOST_CURVES)
        return NULL;
    if (curve == panel->curves + panel->count) {
        snprintf(curve->title, sizeof curve->title, "%s", title);
        curve->colour = plot_colour(panel->count);
        curve->dashes = 1 + (int)(panel->count++ / PLOT_COLOURS);
        curve->count = 0;
    }
    return curve;
}

void curve_add(struct curve *curve, double bytes, double value)
{
    if (curve && curve->count < MOST_POINTS && bytes >= 1 && bytes < 0x1p62 && value > 1e-15 &&
        value < 1e15)
        curve->points[curve->count++] = (struct point){bytes, value};
}

static int by_size_and_value(const void *left, const void *right)
{
    const struct point *a = left;
    const struct point *b = right;
    double difference = a->bytes != b->bytes ? a->bytes - b->bytes : a->value - b->value;
    return (difference > 0) - (difference < 0);
}

void panel_take_medians(struct panel *panel, struct bounds *bounds)
{
    for (struct curve *curve = panel->curves; curve < panel->curves + panel->count; curve++) {
        struct point *points = curve->points;
        size_t kept = 0;
        qsort(points, curve->count, sizeof *points, by_size_and_value);
        for (size_t first = 0, end = 0; first < curve->count; first = end) {
            while (end < curve->count && points[end].bytes == points[first].bytes)
                end++;
            struct point point = points[(first + end) / 2];
            point.value = (point.value + points[(first + end - 1) / 2].value) / 2;
            points[kept++] = point;
            bounds->least = (struct point){fmin(bounds->least.bytes, point.bytes),
                                           fmin(bounds->least.value, point.value)};
            bounds->most = (struct point){fmax(bounds->most.bytes, point.bytes),
                                          fmax(bounds->most.value, point.value)};
        }
        curve->count = kept;
    }
}

static void write_size_axis(FILE *script, const struct bounds *bounds, int most_steps)
{
    int first = (int)floor(log2(bounds->least.bytes));
    int last = (int)ceil(log2(bounds->most.bytes));
    fprintf(script, "set logscale xy 2\nset xrange [%g:%g]\nset xtics (", exp2(first - 0.5),
            exp2(last + 0.5));
    for (int power = first; power <= last; power += 1 + (last - first - 1) / most_steps)
        fprintf(script, "%s'%s' %g", power > first ? ", " : "",
                size_format((size_t)1 << power).text, exp2(power));
    fputs(")\n", script);
}

/* Both scales are logarithmic, so that half as fast lies as far from 1 as twice as fast. */
static void write_value_axis(FILE *script, const struct bounds *bounds, bool of_speedups)
{
    double base = of_speedups ? 2 : 10;
    double least = of_speedups ? fmin(bounds->least.value, 0.9) : bounds->least.value;
    double most = of_speedups ? fmax(bounds->most.value, 2) : bounds->most.value;
    int first = (int)floor(log(least) / log(base));
    int last = (int)ceil(log(most) / log(base));
    fprintf(script, "set yrange [%g:%g]\nset ytics (", of_speedups ? least / 1.1 : pow(base, first),
            of_speedups ? most * 1.15 : pow(base, last) * 1.01);
    int step = 1 + (last - first) / 10;
    first = first / step * step;
    for (int power = first; power <= last; power += step) {
        double value = pow(base, power);
        fputs(power > first ? ", " : "", script);
        if (!of_speedups)
            fprintf(script, "'%s' %g", time_format(value).text, value);
        else if (power < 0)
            fprintf(script, "'1/%g' %g", 1 / value, value);
        else
            fprintf(script, "'%g\u00d7' %g", value, value);
    }
    fputs(")\n", script);
}

static void write_style(FILE *script, const struct curve *curve)
{
    fprintf(script,
            " with linespoints linewidth 2 pointtype 7 pointsize 0.45 dashtype %d "
            "linecolor '%s'",
            curve->dashes, curve->colour);
}

void chart_add(struct chart *chart, const struct panel *panel, const struct bounds *bounds,
               const char *title)
{
    struct plot *plot = &chart->plot;
    fputs("set title ", plot->script);
    plot_quote(plot, title);
    fputs(" font ',14' offset 0,-0.5\n", plot->script);
    write_size_axis(plot->script, bounds, chart->columns > 2 ? 3 : 7);
    write_value_axis(plot->script, bounds, panel->of_speedups);
    fprintf(plot->script, "plot %s linecolor '#57606a' linewidth 1.5 dashtype 2 notitle",
            panel->of_speedups ? "1" : "NaN");
    const struct curve *end = panel->curves + panel->count;
    for (const struct curve *curve = panel->curves; curve < end; curve++)
        if (curve->count) {
            fputs(", '-' notitle", plot->script);
            write_style(plot->script, curve);
        }
    fputc('\n', plot->script);
    for (const struct curve *curve = panel->curves; curve < end; curve++) {
        for (size_t i = 0; i < curve->count; i++)
            fprintf(plot->script, "%.17g %g\n", curve->points[i].bytes, curve->points[i].value);
        fputs(curve->count ? "e\n" : "", plot->script);
    }
    fputs("unset arrow\nunset label\n", plot->script); /* the key is drawn once */
}

/* Returns how many entries fit on one line of the key, by an estimate of their width in pixels. */
static size_t key_columns(const struct panel *panel)
{
    size_t longest = 0;
    for (size_t i = 0; i < panel->count; i++)
        longest = larger(longest, strlen(panel->curves[i].title));
    return larger((WIDTH - 60) / (7 * longest + 55), 1);
}

bool chart_begin(struct chart *chart, const struct panel *legend, size_t rows, size_t columns,
                 struct error_message *error)
{
    struct plot *plot = &chart->plot;
    chart->columns = columns;
    size_t across = key_columns(legend);
    double top = (double)(KEY_LINE * divide_up(legend->count, across)) + 40;
    double height = top + (double)(rows * PANEL_HEIGHT) - 30;
    if (!plot_begin(plot, WIDTH, (int)height, error))
        return false;
    for (size_t i = 0; i < legend->count; i++) {
        size_t line = i / across;
        double x = 0.06 + 0.94 * (double)(i % across) / (double)across;
        double y = 1 - (double)(14 + KEY_LINE * line) / height;
        fprintf(plot->script,
                "set arrow from screen %g,%g to screen %g,%g nohead linewidth 3 dashtype %d "
                "linecolor '%s'\nset label ",
                x, y, x + 0.028, y, legend->curves[i].dashes, legend->curves[i].colour);
        plot_quote(plot, legend->curves[i].title);
        fprintf(plot->script, " at screen %g,%g\n", x + 0.035, y);
    }
    fprintf(plot->script,
            "set grid linestyle 100\nunset mxtics\nunset mytics\n"
            "set multiplot layout %zu,%zu margins 0.06,0.98,%g,%g spacing 0.065,%g\n",
            rows, columns, 35 / height, 1 - top / height, 65 / height);
    return true;
}

char *chart_finish(struct chart *chart, struct error_message *error)
{
    fputs("unset multiplot\n", chart->plot.script);
    return plot_finish(&chart->plot, error);
}
