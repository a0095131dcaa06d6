/* Plots benchmark results against the message size. Each plotting function returns an SVG text that
 * the caller frees, or sets `error` and returns NULL. */
#ifndef CHOIR_TOOLS_PAGE_BENCH_PLOT_H
#define CHOIR_TOOLS_PAGE_BENCH_PLOT_H

#include "text/error.h"

#include <jansson.h>

/* Draws one call of one run in two panels: its times, and its speedups over the host if it has
 * any. */
char *bench_plot_call(const json_t *results, const char *call, struct error_message *error);

/* Draws a panel for each call, with the speedup of the algorithm that choir chose itself. `runs` is
 * an array of results. Runs with the same bench_job() make one curve through their medians. */
char *bench_plot_speedups(const json_t *runs, struct error_message *error);

/* Returns whether a run has anything for bench_plot_speedups() to draw. */
bool bench_has_speedups(const json_t *results);

#endif
