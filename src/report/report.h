/* A job's report in memory: what is written to a report file, and read back from one.
 * docs/report.md describes the file. Apart from the arrays of rows and races, it is plain data. */
#ifndef CHOIR_REPORT_REPORT_H
#define CHOIR_REPORT_REPORT_H

#include "collective/data_kind.h"
#include "select/rule.h"

#include <stdint.h>

enum {
    LATE_RANKS = 16,
    MOST_SITES = 8,
    MOST_TRIED = 8 /* candidates in a race's row */
};

/* The ranks that kept the others waiting longest, worst first. */
struct lateness {
    int count;
    struct late_rank {
        int rank;       /* in the world */
        double seconds; /* how long the others waited for it, summed over them */
    } of[LATE_RANKS];
};

/* Adds `seconds` to a rank's entry, and keeps the list in order. If the list is full, the rank with
 * the least time is dropped. */
void lateness_add(struct lateness *lateness, int rank, double seconds);

/* The places in the program whose calls took longest, costliest first. */
struct sites {
    int count;
    struct site {
        /* An address such as "/bin/app+0x11d3", until support/symbols.h replaces it by a function's
         * name for the written report. */
        char name[224];
        uint64_t count;
        double seconds;
    } of[MOST_SITES];
};

/* Adds a site's count and time to the entry with the same name, and keeps the list in order. If the
 * list is full, the site with the least time is dropped. */
void sites_add(struct sites *sites, const struct site *site);

/* The calls that have the same name, kind of data, algorithm, reason and size class. Counts and
 * seconds are sums over the ranks. */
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
    /* `waiting`, `skew` and `late` are estimated from this many of the `count` calls. They are
     * unknown if it is 0. */
    uint64_t sampled;
    double waiting; /* the part of `seconds` before the last awaited rank arrived */
    double skew;    /* mean seconds from a call's first arrival to its last */
    struct lateness late;
    /* These are set only in a report that sums several jobs. There `seconds` is scaled so that each
     * job weighs by its time and not by its ranks, and is no longer the time of `count` calls. */
    struct {
        double call_seconds; /* the unscaled time of the `count` calls */
        double unjudged;     /* the part of `seconds` from jobs whose waiting is unknown */
    } summed;
};

/* The result of the races for one call class. */
struct race_row {
    enum collective collective;
    struct range bytes; /* 0 to SIZE_MAX: any size */
    int ranks, nodes;
    char operation[16];             /* "", "rounding", "exact" or "integer" */
    unsigned races;                 /* how many were held; the key "looks" in the file */
    char predicted[64], winner[64]; /* such as "chain:segment=64KiB" */
    double gain;                    /* the winner's speedup; 1 if it is the predicted one */
    int count;
    struct {
        char algorithm[64];
        double seconds;
    } tried[MOST_TRIED];
};

struct report {
    int ranks;
    int ranks_counted;            /* how many ranks' records it holds; 0 stands for all */
    char partial[64];             /* why the job ended early, such as "SIGTERM"; "" if it did not */
    char program[256], host[256]; /* "" where unknown */
    double elapsed;               /* seconds from Init to Finalize; 0 where unknown */
    char message[1024];           /* choir's last message before an early end, or "" */
    double busy; /* seconds inside calls and waits, summed over ranks; 0 where unknown */
    /* Whether a nonblocking call's time is that of its start and of the waits and tests for it. If
     * not, choir's nonblocking calls were timed from start to completion, in `busy` too, and the
     * host's only while they started. */
    bool waits_timed;
    double clock_error;  /* seconds by which two ranks' clocks may have differed */
    uint64_t unrecorded; /* calls that are in no row, for want of memory */
    size_t count;
    struct report_row *rows; /* the owner of the report frees them */
    size_t race_count;
    struct race_row *races; /* not freed on their own: see report_allocate() */
    struct {
        double latency, overhead, bandwidth; /* seconds, seconds, bytes a second */
    } network;                               /* zeros if not measured */
    /* These are zero, except in a report that sums several jobs. */
    struct {
        /* The number of jobs, how many of their reports are partial, and the smallest job's
         * ranks. */
        int count, partial, least_ranks;
        /* The jobs differ in program or number of ranks, so a rank's number means nothing. */
        bool unlike;
        bool busy_is_bound; /* some job's `busy` was only an upper bound */
    } jobs;
};

/* Allocates zeroed rows and races, and sets their counts. Both are in one allocation, which
 * free(report->rows) releases. Returns false if memory runs out. */
bool report_allocate(struct report *report, size_t rows, size_t races);

/* Returns the number of ranks by which to divide a sum of seconds to get a rank's mean. */
static inline double report_divisor(const struct report *report)
{
    return report->ranks_counted ? report->ranks_counted : report->ranks;
}

static inline bool range_is_known(struct range range)
{
    return range.most != SIZE_MAX;
}

#endif
