/* Finds who waited for whom, from all ranks' samples of the same calls. */
#ifndef CHOIR_RECORDING_JOIN_H
#define CHOIR_RECORDING_JOIN_H

#include "recording/journal.h"

/* By call, and within a call by arrival. */
void samples_sort(struct sample *samples, size_t count);

/* Adds to the rows' sampled sums each call that all of its ranks kept. The times must be on one
 * clock. A rank waited until the latest arrival before it left, and for the rank that made it. */
void samples_join(struct sample *samples, size_t count, struct tallies *tallies);

#endif
