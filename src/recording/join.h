/* Works out which ranks waited for which, by joining all ranks' samples of the same calls. */
#ifndef CHOIR_RECORDING_JOIN_H
#define CHOIR_RECORDING_JOIN_H

#include "recording/journal.h"

/* Sorts samples by call, and those of one call by time of arrival. */
void samples_sort(struct sample *samples, size_t count);

/* Sorts the samples, and adds each call that all of its ranks sampled to the `sampled` sums of
 * `tallies`. The samples' times must be on one clock. A rank counts as having waited until the last
 * arrival before it left the call, and the rank that arrived then is blamed for that wait. */
void samples_join(struct sample *samples, size_t count, struct tallies *tallies);

#endif
