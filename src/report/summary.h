/* Turns a report into what a person reads: a few sentences and some tables, for a terminal or an
 * HTML page. Times are means over the ranks, so that they can be compared with the length of the
 * run. */
#ifndef CHOIR_REPORT_SUMMARY_H
#define CHOIR_REPORT_SUMMARY_H

#include "report/labels.h"
#include "report/table.h"
#include "report/totals.h"

enum {
    TABLE_OF_CALLS,
    TABLE_OF_ROWS,
    TABLE_OF_SITES,
    TABLE_OF_LATE_RANKS,
    TABLE_OF_HAND_OVERS,
    TABLE_OF_RACES,
    TABLE_OF_TRIED,
    SUMMARY_TABLES
};

struct summary {
    struct totals all; /* over all rows of the report */
    struct job_label job;
    struct findings findings;
    struct table tables[SUMMARY_TABLES];
};

/* Makes the summary of a report. Returns false if memory runs out. The caller must call
 * summary_free() in either case. */
bool summary_make(struct summary *summary, const struct report *report);

/* Prints the summary as text, with at most `most_rows` rows of each table. */
void summary_print(FILE *out, const struct summary *summary, size_t most_rows);

void summary_free(struct summary *summary);

#endif
