/* What a report tells a person: a few sentences and tables. Times are means over the ranks,
 * so that they compare with the length of the run. */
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
    struct totals all;
    struct job_label job;
    struct findings findings;
    struct table tables[SUMMARY_TABLES];
};

/* False without memory. Free it either way. */
bool summary_make(struct summary *summary, const struct report *report);

/* With at most `most_rows` rows to a table. */
void summary_print(FILE *out, const struct summary *summary, size_t most_rows);

void summary_free(struct summary *summary);

#endif
