/* Plots of benchmark results against the size. Each returns an SVG for the caller to free, or NULL
 * after a complaint. */
#ifndef CHOIR_TOOLS_PAGE_BENCH_PLOT_H
#define CHOIR_TOOLS_PAGE_BENCH_PLOT_H

#include "text/error.h"

#include <jansson.h>

/* Two panels for one call of one run: the times, and the speedups over the host. */
char *bench_plot_call(const json_t *results, const char *call, struct error_message *error);

/* A panel for each call, with the speedup of choir's own choice, from an array of runs. Runs with
 * the same bench_job() make one curve through their medians. */
char *bench_plot_speedups(const json_t *runs, struct error_message *error);

/* Whether a run has anything for that plot. */
bool bench_has_speedups(const json_t *results);

#endif
