/* What reports without and with choir tell a person who asks whether choir helped. */
#ifndef CHOIR_REPORTS_COMPARISON_H
#define CHOIR_REPORTS_COMPARISON_H

#include "report/labels.h"
#include "report/table.h"
#include "reports/difference.h"

/* It points into the reports. */
struct comparison {
    struct job_label job; /* the one with choir */
    struct difference *differences;
    size_t count;
    struct overall_difference collectives, whole;
    bool has_all_forms; /* else `collectives` is of the blocking ones */
    struct findings findings;
    struct table table;
};

/* False without memory. Free it either way. */
bool comparison_make(struct comparison *comparison, const struct runs runs[SIDES]);

void comparison_print(FILE *out, const struct comparison *comparison, size_t most_rows);

void comparison_free(struct comparison *comparison);

/* "faster", "within noise" and so on. */
const char *outcome_text(enum outcome outcome);

#endif
