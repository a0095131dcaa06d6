/* Sums a report's rows by call, by reason or by late rank, and works out how much time its job
 * spent in collectives. */
#ifndef CHOIR_REPORT_TOTALS_H
#define CHOIR_REPORT_TOTALS_H

#include "report/report.h"

struct totals {
    const struct report_row *first; /* one of the rows summed, for the names that they share */
    /* The number of calls, of those that the host ran, and of those that asked for an exact sum and
     * went to the host. */
    double count, handed_over, inexact;
    double raced; /* the calls that the host ran because of a race */
    double seconds;
    double judged; /* the part of `seconds` in rows whose waiting is known */
    double waiting;
};

/* Which rows are summed together. A call is a collective in one form. The third grouping leaves out
 * all rows that the host did not run. */
enum grouping {
    AS_ONE,
    BY_CALL,
    BY_CALL_AND_REASON_IF_HANDED_OVER,
    BY_ROW
};

/* Returns the totals of each group of rows, with the most time first, and their number in `*count`.
 * The caller frees the array. Returns NULL if memory runs out. */
struct totals *totals_of(const struct report *report, enum grouping grouping, size_t *count);

/* The mean time that a rank spent inside calls and in waits for them. It is never more than the
 * length of the run. */
struct time_in_calls {
    double seconds;
    bool is_bound; /* it is an upper bound, which includes other work of the program's */
};

struct time_in_calls time_in_calls_of(const struct report *report);

/* Returns the most seconds that faster collectives could save a rank: its time in calls, without
 * the waiting for late ranks. `all` is the totals of all the report's rows. */
double totals_possible_gain(const struct report *report, const struct totals *all);

bool row_ran_on_host(const struct report_row *row);

/* The waiting that one late rank caused. */
struct blame {
    int rank;
    double seconds;                 /* how long the others waited for it */
    const struct report_row *worst; /* the row in which they waited longest */
};

/* Returns an entry for each late rank, with the most time first, and their number in `*count`. The
 * caller frees the array. Returns NULL if memory runs out. */
struct blame *blame_of(const struct report *report, size_t *count);

#endif
