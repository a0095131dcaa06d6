/* Draws a chart: a grid of panels, each with curves of times or speedups against the message size.
 *
 * Fill a panel with panel_curve() and curve_add(), and pass it to panel_take_medians(). Then call
 * chart_begin(), chart_add() for each panel, and chart_finish(). */
#ifndef CHOIR_TOOLS_PAGE_CHART_H
#define CHOIR_TOOLS_PAGE_CHART_H

#include "page/gnuplot.h"

#include <math.h>

enum {
    MOST_CURVES = 32,
    MOST_POINTS = 4096
};

struct point {
    double bytes, value;
};

struct curve {
    char title[160];
    const char *colour;
    int dashes; /* gnuplot's dash type, where 1 is solid */
    size_t count;
    struct point points[MOST_POINTS];
};

struct panel {
    bool of_speedups;
    size_t count;
    struct curve curves[MOST_CURVES];
};

struct bounds {
    struct point least, most;
};

struct chart {
    struct plot plot;
    size_t columns;
};

#define NO_BOUNDS ((struct bounds){{INFINITY, INFINITY}, {0, 0}})

/* Returns the curve with this title, and adds it if there was none. Returns NULL if the panel has
 * no room for it. */
struct curve *panel_curve(struct panel *panel, const char *title);

/* Adds a point. Does nothing if the curve is NULL or full, or if a logarithmic scale cannot show
 * the point. */
void curve_add(struct curve *curve, double bytes, double value);

/* Replaces the points of each size on each curve by one at their median, and widens `bounds` to
 * hold those. */
void panel_take_medians(struct panel *panel, struct bounds *bounds);

/* Starts a chart of `rows` by `columns` panels. It has a single key, which names the curves of the
 * panel `legend`. On failure, sets `error` and returns false. */
bool chart_begin(struct chart *chart, const struct panel *legend, size_t rows, size_t columns,
                 struct error_message *error);

/* Draws the next panel. It must have been through panel_take_medians(), and `bounds` must hold at
 * least one point. */
void chart_add(struct chart *chart, const struct panel *panel, const struct bounds *bounds,
               const char *title);

/* Runs gnuplot. Returns an SVG text that the caller frees, or sets `error` and returns NULL. */
char *chart_finish(struct chart *chart, struct error_message *error);

#endif
