/* Answers whether choir helped a program, from the reports of runs without and with it. The answer
 * is a list of findings and a table, which can be printed or put on a page. */
#ifndef CHOIR_REPORTS_COMPARISON_H
#define CHOIR_REPORTS_COMPARISON_H

#include "report/labels.h"
#include "report/table.h"
#include "reports/difference.h"

/* A comparison points into the reports, so they must outlive it. */
struct comparison {
    struct job_label job; /* describes the first run with choir */
    struct difference *differences;
    size_t count;
    /* The differences in the time spent in collectives, and in the length of the run. */
    struct overall_difference collectives, whole;
    bool has_all_forms; /* if false, `collectives` covers only blocking calls */
    struct findings findings;
    struct table table;
};

/* Compares the runs. Returns false if memory runs out. Call comparison_free() in either case. */
bool comparison_make(struct comparison *comparison, const struct runs runs[SIDES]);

void comparison_print(FILE *out, const struct comparison *comparison, size_t most_rows);

void comparison_free(struct comparison *comparison);

/* "faster", "within noise" and so on. */
const char *outcome_text(enum outcome outcome);

#endif
