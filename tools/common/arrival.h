/* Arrival patterns, which say which ranks come late to a measured call, and by how much. Such calls
 * have rank 0 as their root. It is late only with `first_late`, or in a list of ranks that names
 * it. docs/commands.md describes each pattern. */
#ifndef CHOIR_TOOLS_ARRIVAL_H
#define CHOIR_TOOLS_ARRIVAL_H

#include "text/error.h"

#include <stdint.h>

enum arrival_kind {
    ARRIVAL_NONE,
    ARRIVAL_FIRST_LATE,
    ARRIVAL_LAST_LATE,
    ARRIVAL_HALF_LATE,
    ARRIVAL_SOME_LATE,
    ARRIVAL_ASCENDING,
    ARRIVAL_DESCENDING,
    ARRIVAL_RANDOM,
    ARRIVAL_LISTED
};

enum {
    MOST_LATE_RANKS = 64
};

struct arrival {
    enum arrival_kind kind;
    int listed; /* with ARRIVAL_LISTED: the number of ranks in `late` */
    int late[MOST_LATE_RANKS];
};

/* Parses a pattern's name, or a list of late ranks such as "3,5". Returns false and sets `error` if
 * the text is neither, or the list is too long. */
bool arrival_parse(const char *text, struct arrival *arrival, struct error_message *error);

/* Returns the fraction of the full delay, from 0 to 1, by which `rank` is late. `round` seeds the
 * random pattern, so that the same round gives the same delays again. */
double arrival_fraction(const struct arrival *arrival, int rank, int ranks, int round);

#endif
