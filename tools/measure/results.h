/* A benchmark's results, as a table that grows while it runs and as files at its end. */
#ifndef CHOIR_MEASURE_RESULTS_H
#define CHOIR_MEASURE_RESULTS_H

#include "measure/row.h"

/* The rows of one call and one item of --algorithm stand together, and make a series. */
struct results {
    const struct bench_options *options;
    struct row *rows;
    size_t count, room;
};

void results_add(struct results *results, const struct row *row);

/* One past the last row of the series that begins at `first`. */
size_t results_series_end(const struct results *results, size_t first);

struct score results_score(const struct results *results, size_t first, size_t end);

/* Over the collectives that carry data; empty if several algorithms were tried for one. */
struct score results_overall(const struct results *results);

/* Medians over the rows, or 0: the cache line's seconds, and the copy's bytes a second. */
double results_line_seconds(const struct results *results);
double results_copy_rate(const struct results *results);

void results_print_job(const struct results *results);
void results_print_last_row(const struct results *results);
void results_print_score(const struct results *results, size_t first);
void results_print_end(const struct results *results);

/* Writes the files that the options ask for. */
bool results_write(const struct results *results, struct error_message *error);

#endif
