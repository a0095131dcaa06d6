/* Sizes as people type and read them. */
#ifndef CHOIR_TEXT_QUANTITY_H
#define CHOIR_TEXT_QUANTITY_H

#include <stdbool.h>
#include <stddef.h>

#include "text/error.h"

/* Reads "4096", "64K", "64 KiB", "1.5M" or "2gb"; every unit is a power of 1024. False for
 * anything else, for a fraction of a byte and for more than 2^62 bytes. */
bool size_parse(const char *text, size_t *bytes);

struct size_text {
    char text[32];
};

/* "8 B" or "64 KiB": the largest unit that divides the size. */
struct size_text size_format(size_t bytes);

/* Times as people type them. */

/* Reads a time above zero and up to a day: "720us", "100 ms", "2min", or a number of seconds. The
 * complaint begins with `name`, the option or setting. */
bool duration_parse(const char *name, const char *text, double *seconds,
                    struct error_message *error);

#endif
