/* A job's ranks, grouped by the call that they are in. */
#ifndef CHOIR_TOOLS_GROUPS_H
#define CHOIR_TOOLS_GROUPS_H

#include "status/snapshots.h"

#include <jansson.h>
#include <stdio.h>

struct group {
    const struct snapshot *members; /* by rank */
    size_t count;
};

/* Sorts the sightings, gives them the names that any of them knows, and fills `groups`, which has
 * room for one each: job by job, with the odd ones out first. Returns how many there are. */
size_t groups_make(struct snapshots *snapshots, struct group *groups);

/* How many at the start are of one job. */
size_t groups_of_job(const struct group *groups, size_t count);

/* Each is for the groups of one job, and fails for want of memory. */
bool groups_print(FILE *out, const struct group *groups, size_t count);
json_t *groups_to_json(const struct group *groups, size_t count);

#endif
