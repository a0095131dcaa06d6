/* What the kernel says of the cores on which a node's ranks may run. `cores` has a set for each. */
#ifndef CHOIR_TOPOLOGY_CORES_H
#define CHOIR_TOPOLOGY_CORES_H

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

/* In cores, the tightest CPU quota on a control group or its ancestors; infinite if there is none.
 * `root` is where the hierarchies are mounted, and `groups` a file like /proc/self/cgroup. */
double cores_quota(const char *root, const char *groups);

/* Whether some ranks must take turns on a core, by their affinities or by that quota. */
bool cores_are_too_few(const cpu_set_t *cores, int count, double quota);

/* Of all last-level caches that the ranks can use; SIZE_MAX if unknown. `root` is a directory like
 * /sys/devices/system/cpu. hwloc would tell, but takes longer to start than all the rest of choir.
 */
size_t cores_cache_bytes(const char *root, const cpu_set_t *cores, int count);

#endif
