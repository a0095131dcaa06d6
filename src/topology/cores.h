/* Tells from the kernel's files whether a node is oversubscribed, and how much cache its ranks
 * have. In these functions, `cores` holds the affinity mask of each of the node's `count` ranks. */
#ifndef CHOIR_TOPOLOGY_CORES_H
#define CHOIR_TOPOLOGY_CORES_H

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

/* Returns the tightest CPU quota, in cores, on a process's control groups and their ancestors, or
 * infinity if there is none. `root` is where the hierarchies are mounted, and `groups` is a file
 * like /proc/self/cgroup. */
double cores_quota(const char *root, const char *groups);

/* Returns whether some ranks must take turns on a core, because of their affinity masks or of the
 * quota from cores_quota(). */
bool cores_are_too_few(const cpu_set_t *cores, int count, double quota);

/* Returns the total size of the last-level caches that the ranks can use, or SIZE_MAX if unknown.
 * `root` is a directory like /sys/devices/system/cpu. hwloc could tell this too, but takes longer
 * to start than all the rest of choir. */
size_t cores_cache_bytes(const char *root, const cpu_set_t *cores, int count);

#endif
