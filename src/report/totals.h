/* Sums over a report's rows. */
#ifndef CHOIR_REPORT_TOTALS_H
#define CHOIR_REPORT_TOTALS_H

#include "report/report.h"

struct totals {
    const struct report_row *first; /* of the rows summed, for their common names */
    double count, handed_over, inexact;
    double raced; /* of those that were handed over, the ones that a race gave the host */
    double seconds;
    double judged; /* the part of `seconds` in rows whose waiting is known */
    double waiting;
};

enum grouping {
    AS_ONE,
    BY_CALL,
    BY_CALL_AND_REASON_IF_HANDED_OVER,
    BY_ROW
};

/* Returns an array that the caller frees, with the most time first. NULL without memory. */
struct totals *totals_of(const struct report *report, enum grouping grouping, size_t *count);

/* Seconds a rank inside calls and waits for them, and never more than the run's. */
struct open_time {
    double seconds;
    bool is_bound; /* the file's times include work that the program did meanwhile */
};

struct open_time open_time_of(const struct report *report);

/* The part of that which was not waiting for late ranks. `all` sums all of its rows. */
double totals_possible_gain(const struct report *report, const struct totals *all);

bool row_ran_on_host(const struct report_row *row);

struct blame {
    int rank;
    double seconds;                 /* that others waited for it */
    const struct report_row *worst; /* where they waited most */
};

/* The same for the ranks that were late. */
struct blame *blame_of(const struct report *report, size_t *count);

#endif
