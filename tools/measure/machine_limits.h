/* What no collective can beat on this machine: the time to pass one cache line from rank 0's core
 * to rank 1's, and the time for a core to write one block of the result when it has the data at
 * hand. */
#ifndef CHOIR_MEASURE_MACHINE_LIMITS_H
#define CHOIR_MEASURE_MACHINE_LIMITS_H

#include "measure/timing.h"
#include "measure/work.h"

/* Collective. There are limits only where all ranks share one real node and each has a core. */
void limits_open(void);
void limits_close(void);

/* Whether a call with such blocks is held against the cache line rather than the writing. */
bool limit_is_line(size_t bytes);

/* False where there is no limit for this size. It replaces the contender made before. */
bool limit_contender(const struct work *work, struct contender *contender);

#endif
