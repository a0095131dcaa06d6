#include "text/quantity.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char prefixes[] = "KMGT";
static const uint64_t most = (uint64_t)1 << 62;

/* Digits by hand, since strtod follows the program's locale and takes signs, "inf" and hex. */
static bool read_digits(const char **text, uint64_t *value, uint64_t *scale)
{
    const char *start = *text;
    for (; isdigit((unsigned char)**text); ++*text) {
        if (*value > most / 10 || *scale > most / 10)
            return false;
        *value = *value * 10 + (uint64_t)(**text - '0');
        *scale *= 10;
    }
    return *text != start;
}

bool size_parse(const char *text, size_t *bytes)
{
    uint64_t value = 0;
    uint64_t whole = 0;
    uint64_t divisor = 1;
    text += strspn(text, " \t");
    if (!read_digits(&text, &value, &whole))
        return false;
    if (*text == '.') {
        text++;
        if (!read_digits(&text, &value, &divisor))
            return false;
    }
    text += strspn(text, " \t");

    unsigned shift = 0;
    const char *prefix = *text ? strchr(prefixes, toupper((unsigned char)*text)) : NULL;
    if (prefix) {
        shift = 10 * (unsigned)(prefix - prefixes + 1);
        text += strncasecmp(text + 1, "i", 1) == 0 ? 2 : 1;
    }
    if (toupper((unsigned char)*text) == 'B')
        text++;
    /* "4.096" with no unit is 4,096 in much of the world. */
    if (text[strspn(text, " \t\r\n")] || value > most >> shift || (divisor > 1 && !prefix) ||
        (value << shift) % divisor)
        return false;
    *bytes = (value << shift) / divisor;
    return true;
}

struct size_text size_format(size_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes && bytes % 1024 == 0 && unit < 4; unit++)
        bytes /= 1024;
    struct size_text size;
    snprintf(size.text, sizeof size.text, "%zu %s", bytes, units[unit]);
    return size;
}
