/* Writes the HTML page of `choir report --compare --html`. */
#ifndef CHOIR_TOOLS_PAGE_COMPARISON_PAGE_H
#define CHOIR_TOOLS_PAGE_COMPARISON_PAGE_H

#include "reports/comparison.h"
#include "text/error.h"

/* Writes the page to `path`. On failure, sets `error` and returns false. */
bool comparison_page_write(const char *path, const struct comparison *comparison,
                           struct error_message *error);

#endif
