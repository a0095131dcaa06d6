/* A job's report, as it is written to a file and read back. */
#ifndef CHOIR_REPORT_REPORT_H
#define CHOIR_REPORT_REPORT_H

#include "collective/data_kind.h"
#include "select/rule.h"

#include <stdint.h>

enum {
    LATE_RANKS = 16,
    MOST_SITES = 8,
    MOST_TRIED = 8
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

/* The places in the program whose calls took longest, costliest first. */
struct sites {
    int count;
    struct site {
        char name[224]; /* "/bin/app+0x11d3" until it is written: see support/symbols.h */
        uint64_t count;
        double seconds;
    } of[MOST_SITES];
};

/* Where there is no room, the site with the least time is forgotten. */
void sites_add(struct sites *sites, const struct site *site);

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
    bool spread_known;
    double spread; /* the standard deviation of one call's seconds on one rank */
    struct sites sites;
    /* Estimates from `sampled` of the `count` calls; unknown where that is 0. */
    uint64_t sampled;
    double waiting; /* the part of `seconds` before the last awaited rank arrived */
    double skew;    /* mean seconds from a call's first arrival to its last */
    struct lateness late;
    /* Only in a sum of jobs, whose `seconds` are no longer those of `count` calls. */
    struct {
        double call_seconds; /* those that are */
        double unjudged;     /* the part of `seconds` from jobs whose waiting is unknown */
    } summed;
};

/* Algorithms that took turns on one kind of the program's calls. */
struct race_row {
    enum collective collective;
    struct range bytes; /* 0 to SIZE_MAX: any size */
    int ranks, nodes;
    char operation[16]; /* "", "rounding", "exact" or "integer" */
    unsigned looks;
    char predicted[64], winner[64]; /* such as "chain:segment=64KiB" */
    double gain;                    /* winner over predicted; 1 if the same */
    int count;
    struct {
        char algorithm[64];
        double seconds;
    } tried[MOST_TRIED];
};

struct report {
    int ranks;
    int ranks_counted;            /* whose records it holds; 0 stands for all */
    char partial[64];             /* why the job ended early, such as "SIGTERM"; "" if it did not */
    char program[256], host[256]; /* "" where unknown */
    double elapsed;               /* seconds from Init to Finalize; 0 where unknown */
    char message[1024];           /* the last that choir printed before that end; or "" */
    double busy; /* seconds inside calls and waits, summed over ranks; 0 where unknown */
    /* If not, choir's nonblocking calls were timed from start to completion, in `busy` too, and of
     * the host's only the start. */
    bool waits_timed;
    double clock_error;  /* seconds by which two ranks' clocks may have differed */
    uint64_t unrecorded; /* calls that are in no row, for want of memory */
    size_t count;
    struct report_row *rows; /* the owner of the report frees them */
    size_t race_count;
    struct race_row *races; /* never freed: see report_allocate() */
    struct {
        double latency, overhead, bandwidth; /* seconds, seconds, bytes a second */
    } network;                               /* zeros if not measured */
    /* Zeros, except in a sum of jobs. */
    struct {
        int count, partial, least_ranks;
        bool unlike;        /* in program or ranks, so that a rank's number means nothing */
        bool busy_is_bound; /* some job's was only a bound */
    } jobs;
};

/* Sets both counts, and makes zeroed rows and races in one block, which free(report->rows) ends.
 * False without memory. */
bool report_allocate(struct report *report, size_t rows, size_t races);

/* What seconds are divided by to give a rank's mean. */
static inline double report_divisor(const struct report *report)
{
    return report->ranks_counted ? report->ranks_counted : report->ranks;
}

static inline bool range_is_known(struct range range)
{
    return range.most != SIZE_MAX;
}

#endif
