/* The page of `choir report --compare`. */
#ifndef CHOIR_TOOLS_PAGE_COMPARISON_PAGE_H
#define CHOIR_TOOLS_PAGE_COMPARISON_PAGE_H

#include "reports/comparison.h"
#include "text/error.h"

bool comparison_page_write(const char *path, const struct comparison *comparison,
                           struct error_message *error);

#endif
