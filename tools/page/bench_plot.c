/* Collects curves from the rows of benchmark results, and draws them as charts. */
#include "page/bench_plot.h"

#include "base/arithmetic.h"
#include "collective/collective.h"
#include "page/bench_rows.h"
#include "page/chart.h"

#include <stdlib.h>
#include <strings.h>

enum {
    MOST_COLUMNS = 3
};

static void add_points(struct curve *curve, const struct series *series, const char *key)
{
    for (size_t i = series->first; i < series->end; i++) {
        const json_t *row = json_array_get(series->rows, i);
        curve_add(curve, number_at(row, "bytes"), number_at(row, key));
    }
}

/* Returns whether choir chose the algorithm itself in this series, rather than being forced. */
static bool is_own_choice(const struct series *series)
{
    return strcasecmp(series_text(series, "series"), "auto") == 0;
}

/* Adds a grey curve of the times under `key`, with which choir's times can be compared. */
static void add_reference(struct panel *panel, const json_t *results, const char *call,
                          const char *key, const char *title, int dashes)
{
    for (struct series series = series_of(results); series_next_of(&series, call);) {
        struct curve *curve = series_has(&series, key) ? panel_curve(panel, title) : NULL;
        add_points(curve, &series, key);
        if (curve) {
            curve->colour = dashes == 1 ? "#6e7781" : "#afb8c1";
            curve->dashes = dashes;
        }
    }
}

char *bench_plot_call(const json_t *results, const char *call, struct error_message *error)
{
    struct panel *times = calloc(2, sizeof *times);
    if (!times) {
        error_set(error, "no memory");
        return NULL;
    }
    struct panel *speedups = times + 1;
    speedups->of_speedups = true;
    for (struct series series = series_of(results); series_next_of(&series, call);) {
        const char *title = is_own_choice(&series) ? "choir" : series_text(&series, "series");
        if (series_has(&series, "choir_seconds")) {
            add_points(panel_curve(times, title), &series, "choir_seconds");
            add_points(panel_curve(speedups, title), &series, "speedup");
        }
    }
    add_reference(times, results, call, "host_seconds", "the host", 1);
    add_reference(times, results, call, "limit_seconds", "limit of the machine", 3);

    struct bounds bounds[] = {NO_BOUNDS, NO_BOUNDS};
    panel_take_medians(times, &bounds[0]);
    panel_take_medians(speedups, &bounds[1]);
    size_t columns = bounds[1].most.bytes > 0 ? 2 : 1;
    struct chart chart;
    char *svg = NULL;
    if (bounds[0].most.bytes == 0) {
        error_set(error, "%s has no times", call);
    } else if (chart_begin(&chart, times, 1, columns, error)) {
        for (size_t i = 0; i < columns; i++)
            chart_add(&chart, &times[i], &bounds[i],
                      i ? "speedup over the host" : "time of a call");
        svg = chart_finish(&chart, error);
    }
    free(times);
    return svg;
}

static bool shows_speedup(const struct series *series)
{
    return is_own_choice(series) && series_has_sizes(series) && series_has(series, "speedup");
}

bool bench_has_speedups(const json_t *results)
{
    for (struct series series = series_of(results); series_next(&series);)
        if (shows_speedup(&series))
            return true;
    return false;
}

/* Fills the panel with the speedups of one call, and returns whether there are any. Every panel
 * gets a curve for every job, even an empty one, so that a job has the same colour in all
 * panels. */
static bool fill_speedups(struct panel *panel, const json_t *runs, const char *call,
                          struct bounds *bounds)
{
    bool filled = false;
    panel->of_speedups = true;
    panel->count = 0;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *results = json_array_get(runs, i);
        struct curve *curve = panel_curve(panel, bench_job(results).text);
        for (struct series series = series_of(results); series_next_of(&series, call);)
            if (shows_speedup(&series))
                add_points(curve, &series, "speedup");
        filled |= curve && curve->count;
    }
    panel_take_medians(panel, bounds);
    return filled;
}

char *bench_plot_speedups(const json_t *runs, struct error_message *error)
{
    struct panel *panel = calloc(1, sizeof *panel);
    struct bounds bounds = NO_BOUNDS;
    const char *calls[COLLECTIVES * FORMS];
    size_t count = 0;
    for (unsigned i = 0; panel && i < COLLECTIVES * FORMS; i++) {
        calls[count] = call_name(i % COLLECTIVES, i / COLLECTIVES);
        count += fill_speedups(panel, runs, calls[count], &bounds);
    }
    size_t columns = count == 4 ? 2 : smaller(count, MOST_COLUMNS);
    struct chart chart;
    char *svg = NULL;
    if (!count) {
        error_set(error, "%s", panel ? "there is no speedup to draw" : "no memory");
    } else if (chart_begin(&chart, panel, divide_up(count, columns), columns, error)) {
        for (size_t i = 0; i < count; i++) {
            fill_speedups(panel, runs, calls[i], &bounds);
            char title[80];
            snprintf(title, sizeof title, "%s: speedup", calls[i]);
            chart_add(&chart, panel, &bounds, title);
        }
        svg = chart_finish(&chart, error);
    }
    free(panel);
    return svg;
}
