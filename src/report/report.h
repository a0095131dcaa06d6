/* A job's report, as it is written to a file and read back. */
#ifndef CHOIR_REPORT_REPORT_H
#define CHOIR_REPORT_REPORT_H

#include "data/kind.h"
#include "select/rule.h"

#include <stdint.h>

enum {
    LATE_RANKS = 16
};

/* The ranks that kept the others waiting longest, worst first. */
struct lateness {
    int count;
    struct late_rank {
        int rank;       /* in the world */
        double seconds; /* that the others waited for it, summed over them */
    } of[LATE_RANKS];
};

/* Where there is no room, the rank with the least time is forgotten. */
void lateness_add(struct lateness *lateness, int rank, double seconds);

/* Counts, bytes and seconds are sums over ranks. */
struct report_row {
    enum collective collective;
    enum form form;
    struct data_kind kind;
    char algorithm[64], reason[64];
    struct range bytes; /* the size class; 0 to SIZE_MAX where a file leaves it out */
    struct range ranks; /* of the communicators; 0 to SIZE_MAX where unknown */
    uint64_t count;
    uint64_t inexact; /* calls that asked for an exact sum and went to the host */
    double mean_bytes;
    double seconds;
    /* Estimates from `sampled` of the `count` calls; unknown where that is 0. */
    uint64_t sampled;
    double waiting; /* the part of `seconds` before the last awaited rank arrived */
    double skew;    /* mean seconds from a call's first arrival to its last */
    struct lateness late;
};

struct report {
    int ranks;
    char program[256], host[256]; /* "" where unknown */
    double elapsed;               /* seconds from Init to Finalize; 0 where unknown */
    double clock_error;           /* seconds by which two ranks' clocks may have differed */
    uint64_t unrecorded;          /* calls that are in no row, for want of memory */
    size_t count;
    struct report_row *rows; /* the owner of the report frees them */
};

static inline bool range_is_known(struct range range)
{
    return range.most != SIZE_MAX;
}

#endif
