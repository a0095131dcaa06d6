/* How a report names sizes, rows and jobs. */
#ifndef CHOIR_REPORT_LABELS_H
#define CHOIR_REPORT_LABELS_H

#include "report/report.h"

struct label {
    char text[80];
};

/* "4 KiB+" for the sizes from there to under twice as much; "-" where they are unknown. */
struct label sizes_label(struct range bytes);

/* "barrier", or "bcast, 4 KiB+". */
struct label call_label(enum collective collective, enum form form, struct range bytes);

static inline struct label row_label(const struct report_row *row)
{
    return call_label(row->collective, row->form, row->bytes);
}

struct job_label {
    char text[640];
};

/* "app on 8 ranks, Open MPI v4.1.4". */
struct job_label job_label(const struct report *report);

static inline const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

#endif
