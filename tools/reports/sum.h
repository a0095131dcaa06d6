/* Adds up the reports of several jobs, as if they had run one after another.
 *
 * Each job adds its run time, and the mean time of one of its ranks. So the sum's seconds are those
 * of one rank, and its `ranks_counted` is 1. A sum can be shown, but not written as a report
 * file. */
#ifndef CHOIR_REPORTS_SUM_H
#define CHOIR_REPORTS_SUM_H

#include "report/report.h"

/* Adds `job` to `sum`, which starts zeroed and whose rows the caller frees in the end. If memory
 * runs out, returns false and leaves the sum unchanged. */
bool sum_add(struct report *sum, const struct report *job);

#endif
