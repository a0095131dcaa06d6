/* Sizes as people type and read them. */
#ifndef CHOIR_TEXT_QUANTITY_H
#define CHOIR_TEXT_QUANTITY_H

#include <stdbool.h>
#include <stddef.h>

/* Reads "4096", "64K", "64 KiB", "1.5M" or "2gb"; every unit is a power of 1024. False for
 * anything else, for a fraction of a byte and for more than 2^62 bytes. */
bool size_parse(const char *text, size_t *bytes);

struct size_text {
    char text[32];
};

/* "8 B" or "64 KiB": the largest unit that divides the size. */
struct size_text size_format(size_t bytes);

#endif
