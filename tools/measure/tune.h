/* Runs `choir tune` in an MPI job: searches for algorithms that beat choir's usual choice on this
 * job's ranks and nodes, and adds a rule for each to a tuning file. */
#ifndef CHOIR_MEASURE_TUNE_H
#define CHOIR_MEASURE_TUNE_H

#include "common/tune_options.h"

/* Sets the environment so that the library chooses as it would in a job with the existing tuning
 * file, since that is what a new rule has to beat. It must be called before MPI starts. */
void tune_prepare(const struct tune_options *options);

/* Collective. `began` is the clock_seconds() from which the budget counts. Returns false on all
 * ranks if it fails, after rank 0 has printed the reason. */
bool tune(const struct tune_options *options, double began);

#endif
