/* Converts sizes and durations from and to the text that people type and read, whatever the
 * program's locale. */
#ifndef CHOIR_TEXT_QUANTITY_H
#define CHOIR_TEXT_QUANTITY_H

#include <stdbool.h>
#include <stddef.h>

#include "text/error.h"

/* Parses a size such as "4096", "64K", "64 KiB", "1.5M" or "2gb". Every unit is a power of 1024.
 * Returns false for any other text, for a fraction of a byte, and for more than 2^62 bytes. */
bool size_parse(const char *text, size_t *bytes);

struct size_text {
    char text[32];
};

/* Formats a size in the largest unit that divides it, such as "8 B" or "64 KiB". */
struct size_text size_format(size_t bytes);

/* Parses a time above zero and up to a day: "720us", "100 ms", "2min", or a plain number of
 * seconds. For anything else it returns false, and sets an error message that begins with `name`,
 * the option or setting. */
bool duration_parse(const char *name, const char *text, double *seconds,
                    struct error_message *error);

#endif
