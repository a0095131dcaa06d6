/* Formats the labels by which a report's text and tables name sizes, calls and jobs. */
#ifndef CHOIR_REPORT_LABELS_H
#define CHOIR_REPORT_LABELS_H

#include "report/report.h"

struct label {
    char text[80];
};

/* Formats a range of sizes: "4 KiB+" for those from 4 KiB to under twice as much, or "-" if they
 * are unknown. */
struct label sizes_label(struct range bytes);

/* Formats a call with its sizes, such as "bcast, 4 KiB+", or just "barrier". */
struct label call_label(enum collective collective, enum form form, struct range bytes);

static inline struct label row_label(const struct report_row *row)
{
    return call_label(row->collective, row->form, row->bytes);
}

struct job_label {
    char text[640];
};

/* Describes the job, as in "app on 8 ranks, Open MPI v4.1.4". */
struct job_label job_label(const struct report *report);

static inline const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

#endif
