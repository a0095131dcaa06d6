/* What hwloc knows of where a node's ranks may run. */
#ifndef CHOIR_SUPPORT_LOCALITY_H
#define CHOIR_SUPPORT_LOCALITY_H

#include "text/error.h"
#include "topology/cache_tree.h"

#include <sched.h>

/* `cores` and `localities` have an entry for each rank. */
bool machine_locate(const cpu_set_t *cores, int count, struct locality *localities,
                    struct error_message *error);

#endif
