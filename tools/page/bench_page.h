/* The page of `choir bench --html`. */
#ifndef CHOIR_TOOLS_PAGE_BENCH_PAGE_H
#define CHOIR_TOOLS_PAGE_BENCH_PAGE_H

#include "text/error.h"

#include <jansson.h>

/* `results` is the document that `choir bench --json` writes. Link the target choir_page. */
bool bench_page_write(const char *path, const json_t *results, struct error_message *error);

#endif
