/* Arrival patterns: which ranks come late to a call. Rank 0 is the root of such calls, and only
 * `first_late` or a list that names it makes it late. */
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
    int listed;
    int late[MOST_LATE_RANKS];
};

/* Reads a pattern's name, or a list of late ranks such as "3,5". */
bool arrival_parse(const char *text, struct arrival *arrival, struct error_message *error);

/* The share of the delay, from 0 to 1, by which a rank is late in a round. */
double arrival_share(const struct arrival *arrival, int rank, int ranks, int round);

#endif
