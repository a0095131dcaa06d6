/* What real programs do and simple benchmarks do not, each timed beside the host. */
#ifndef CHOIR_MEASURE_HABITS_H
#define CHOIR_MEASURE_HABITS_H

#include "measure/row.h"

extern const size_t habit_count;

/* `choir bench habits` has some of them, and `choir bench waits` the others. */
bool habit_is_wanted(size_t index, const struct bench_options *options);

/* Collective. NULL, or why this job cannot run it; the row has its name either way. */
const char *habit_measure(size_t index, const struct bench_options *options, struct row *row);

#endif
