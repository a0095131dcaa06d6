/* Groups the ranks of each job by the call that they are in, and shows the groups as text or
 * JSON. */
#ifndef CHOIR_TOOLS_GROUPS_H
#define CHOIR_TOOLS_GROUPS_H

#include "status/snapshots.h"

#include <jansson.h>
#include <stdio.h>

struct group {
    const struct snapshot *members; /* sorted by rank */
    size_t count;
};

/* Sorts the snapshots, gives each the name of its communicator if any of them knows it, and fills
 * `groups`, which must have room for one group for each snapshot. The groups are ordered by job,
 * and within a job the smallest come first. Returns their number. */
size_t groups_make(struct snapshots *snapshots, struct group *groups);

/* Returns how many groups at the start of the array belong to the same job. */
size_t groups_of_job(const struct group *groups, size_t count);

/* These show the groups of one job. They return false or NULL if memory runs out. */
bool groups_print(FILE *out, const struct group *groups, size_t count);
json_t *groups_to_json(const struct group *groups, size_t count);

#endif
