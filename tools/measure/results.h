/* Collects the rows of `choir bench` and summarises them. They are printed as a table while the run
 * goes on (results_print.c), and written as JSON or HTML at its end (results_write.c). Only rank 0
 * keeps rows; on other ranks the results stay empty. */
#ifndef CHOIR_MEASURE_RESULTS_H
#define CHOIR_MEASURE_RESULTS_H

#include "measure/row.h"

/* The rows of one call and one item of --algorithm are adjacent, and are called a series. */
struct results {
    const struct bench_options *options;
    struct row *rows;
    size_t count, room;
};

void results_add(struct results *results, const struct row *row);

/* Returns the index after the last row of the series that holds row `first`. */
size_t results_series_end(const struct results *results, size_t first);

/* Summarises the speedups of the rows from `first` up to, but not including, `end`. */
struct score results_score(const struct results *results, size_t first, size_t end);

/* Summarises the speedups of all collectives that carry data. The score is empty if any call was
 * measured with more than one item of --algorithm. */
struct score results_overall(const struct results *results);

/* These return the machine's limits (machine_limits.h) as medians over the rows: the seconds to
 * pass a cache line, and the bytes a second that one core writes. They return 0 if no row has that
 * limit. */
double results_line_seconds(const struct results *results);
double results_copy_rate(const struct results *results);

/* Prints the lines above the table, which describe the job and the options. */
void results_print_job(const struct results *results);

/* Prints the row that was added last, under a heading if it begins a series. */
void results_print_last_row(const struct results *results);

/* Prints the summary of the series that began at row `first`, if it has several speedups. */
void results_print_score(const struct results *results, size_t first);

/* Prints the lines below the table: the limits and the overall speedup. */
void results_print_end(const struct results *results);

/* Writes the files that the options ask for. Returns false and sets `error` if that fails. */
bool results_write(const struct results *results, struct error_message *error);

#endif
