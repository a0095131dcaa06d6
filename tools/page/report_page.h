/* Writes the HTML page of `choir report --html`. */
#ifndef CHOIR_TOOLS_PAGE_REPORT_PAGE_H
#define CHOIR_TOOLS_PAGE_REPORT_PAGE_H

#include "report/summary.h"
#include "text/error.h"

/* Writes the page to `path`. On failure, sets `error` and returns false. */
bool report_page_write(const char *path, const struct report *report, const struct summary *summary,
                       struct error_message *error);

#endif
