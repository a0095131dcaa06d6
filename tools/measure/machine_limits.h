/* Measures two lower bounds on the time of any collective on this machine, for the `limit` column
 * of `choir bench`. For short blocks the bound is the time to pass one cache line from rank 0's
 * core to rank 1's. For long ones it is the time for one core to write one block, from data in its
 * first-level cache. */
#ifndef CHOIR_MEASURE_MACHINE_LIMITS_H
#define CHOIR_MEASURE_MACHINE_LIMITS_H

#include "measure/timing.h"
#include "measure/work.h"

/* Collective. Prepares the measurements. Limits are available only if there are at least two ranks,
 * all on one real node, and each has a core. */
void limits_open(void);
void limits_close(void);

/* Returns whether the limit for blocks of this size is that of the cache line, and not that of
 * writing the block. */
bool limit_is_line(size_t bytes);

/* Fills `contender` with the measurement of the limit for this work. Returns false if there is no
 * such limit. The block size is kept in a static variable, so only the latest contender is
 * valid. */
bool limit_contender(const struct work *work, struct contender *contender);

#endif
