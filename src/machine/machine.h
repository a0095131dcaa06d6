/* What hwloc and the kernel know of a node and of where its ranks may run. */
#ifndef CHOIR_MACHINE_MACHINE_H
#define CHOIR_MACHINE_MACHINE_H

#include "base/complaint.h"
#include "topology/cache_tree.h"

#include <sched.h>
#include <stddef.h>

struct machine {
    size_t cache_bytes;  /* of all last-level caches that the ranks can use; SIZE_MAX if unknown */
    bool oversubscribed; /* some ranks must take turns on a core */
};

struct machine_rank {
    cpu_set_t cores; /* the caller's */
    struct locality locality;
};

/* `oversubscribed` is right even if this fails. */
bool machine_survey(struct machine *machine, struct machine_rank *ranks, int count,
                    struct complaint *complaint);

/* Whether the ranks' affinities, or a quota of so many cores, leave too few. */
bool machine_is_oversubscribed(const struct machine_rank *ranks, int count, double quota);

/* In cores, the tightest CPU quota on a control group or its ancestors; infinite if there is none.
 * `root` is where the hierarchies are mounted, and `groups` a file like /proc/self/cgroup. */
double machine_quota(const char *root, const char *groups);

#endif
