/* The rows of `choir bench habits` and `choir bench waits`. A habit is something that real programs
 * do and simple benchmarks do not, such as using a datatype only once. Each is timed through choir
 * and on the host. */
#ifndef CHOIR_MEASURE_HABITS_H
#define CHOIR_MEASURE_HABITS_H

#include "measure/row.h"

extern const size_t habit_count;

/* Returns whether the options ask for the habit with this index. The last few belong to `choir
 * bench waits`, and the others to `choir bench habits`. */
bool habit_is_wanted(size_t index, const struct bench_options *options);

/* Collective. Measures the habit, fills `row` and returns NULL. If this job cannot run it, returns
 * the reason instead; the row's name is set even then. */
const char *habit_measure(size_t index, const struct bench_options *options, struct row *row);

#endif
