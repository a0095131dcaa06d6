/* Turns a program's report into the list of calls that `choir tune --from` measures. Only calls
 * that the program made on all of its ranks are listed. */
#ifndef CHOIR_TOOLS_TARGETS_H
#define CHOIR_TOOLS_TARGETS_H

#include "common/arrival.h"
#include "report/report.h"

/* One collective and size class to tune. It holds no pointers, so it can be broadcast as bytes. */
struct target {
    enum collective collective;
    enum form form;        /* the call form that took the most time */
    struct data_kind kind; /* the layout and operation that took the most time */
    size_t bytes;          /* the size to measure at */
    struct range covers;   /* the sizes that the resulting rule will hold for */
    struct arrival arrival;
    /* The full delay of the arrival pattern, in seconds; 0 if the ranks arrived together. */
    double delay;
    double seconds; /* the time that the program spent in these calls */
};

/* Fills `targets`, costliest first, and returns their number. The array needs room for one target
 * for each row of the report. `ranks` is the size of the job that will measure. `*elsewhere` is set
 * to the fraction of the report's time that went to calls on smaller communicators. */
size_t targets_from_report(const struct report *report, int ranks, struct target *targets,
                           double *elsewhere);

#endif
