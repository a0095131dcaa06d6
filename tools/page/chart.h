/* A grid of panels, each with curves of times or speedups against the size. */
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

/* The curve of that title, which is new if there was none. NULL if the panel is full. */
struct curve *panel_curve(struct panel *panel, const char *title);

/* Ignores a point that a logarithmic scale cannot show, and a NULL curve. */
void curve_add(struct curve *curve, double bytes, double value);

/* Leaves one point for each size, at the median, and widens the bounds to hold them. */
void panel_take_medians(struct panel *panel, struct bounds *bounds);

/* The chart has one key, which names the curves of `keyed`. */
bool chart_begin(struct chart *chart, const struct panel *legend, size_t rows, size_t columns,
                 struct error_message *error);

/* The panel must be settled, and the bounds hold a point. */
void chart_add(struct chart *chart, const struct panel *panel, const struct bounds *bounds,
               const char *title);

/* As plot_finish(). */
char *chart_finish(struct chart *chart, struct error_message *error);

#endif
