/* Runs `choir bench` in an MPI job that has been started: times choir and the host on the calls
 * that the options name, and prints or writes the results. */
#ifndef CHOIR_MEASURE_BENCH_H
#define CHOIR_MEASURE_BENCH_H

#include "common/bench_options.h"

/* Collective. Returns false on all ranks if it fails, after rank 0 has printed the reason. */
bool bench(const struct bench_options *options);

#endif
