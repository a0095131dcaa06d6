/* Writes the HTML page of `choir bench --html`. A program that calls this must link the CMake
 * target choir_page. */
#ifndef CHOIR_TOOLS_PAGE_BENCH_PAGE_H
#define CHOIR_TOOLS_PAGE_BENCH_PAGE_H

#include "text/error.h"

#include <jansson.h>

/* Writes the page to `path`. `results` is the document that `choir bench --json` writes. On
 * failure, sets `error` and returns false. */
bool bench_page_write(const char *path, const json_t *results, struct error_message *error);

#endif
