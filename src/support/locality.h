/* Asks hwloc in which package, NUMA node and last-level cache each rank of a node runs. */
#ifndef CHOIR_SUPPORT_LOCALITY_H
#define CHOIR_SUPPORT_LOCALITY_H

#include "text/error.h"
#include "topology/cache_tree.h"

#include <sched.h>

/* Fills in the localities of `count` ranks from their affinity masks, `cores`. At a level where no
 * single domain holds all of a rank's cores, the rank gets -1. Returns false, with an error
 * message, if hwloc fails. */
bool machine_locate(const cpu_set_t *cores, int count, struct locality *localities,
                    struct error_message *error);

#endif
