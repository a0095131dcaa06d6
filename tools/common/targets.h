/* What a report says is worth tuning: the calls that a program made on all of its ranks. */
#ifndef CHOIR_TOOLS_TARGETS_H
#define CHOIR_TOOLS_TARGETS_H

#include "common/arrival.h"
#include "report/report.h"

/* One collective and size class. Plain data, so that it can be sent as bytes. */
struct target {
    enum collective collective;
    enum form form;        /* that took the most time */
    struct data_kind kind; /* the same */
    size_t bytes;          /* to measure at */
    struct range covers;   /* the sizes that the answer holds for */
    struct arrival arrival;
    double delay; /* of the pattern's latest rank; 0 where ranks arrived together */
    double seconds;
};

/* Fills `targets`, which has room for one for each row, costliest first, and returns their number.
 * `ranks` is the size of the job that will measure. `elsewhere` gets the share of the report's time
 * that went to calls on smaller communicators. */
size_t targets_from_report(const struct report *report, int ranks, struct target *targets,
                           double *elsewhere);

#endif
