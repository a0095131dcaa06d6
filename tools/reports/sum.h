/* Several jobs as one, as if they had run in turn.
 *
 * Each job adds its length, and its mean time a rank. So the sum's seconds are those of one rank,
 * and its `ranks_counted` is 1. It is for showing, not for a file. */
#ifndef CHOIR_REPORTS_SUM_H
#define CHOIR_REPORTS_SUM_H

#include "report/report.h"

/* `sum` starts zeroed, and its owner frees its rows. Without memory it is unchanged. */
bool sum_add(struct report *sum, const struct report *job);

#endif
