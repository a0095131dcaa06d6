/* Parses sizes and durations, and formats sizes. */
#include "text/quantity.h"
#include "base/arithmetic.h"
#include "text/words.h"

#include <ctype.h>
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char prefixes[] = "KMGT";
static const uint64_t most = (uint64_t)1 << 62;

/* Appends the digits at `*text` to `*value`, multiplies `*scale` by ten for each, and advances
 * `*text`. Returns false if there are none, or too many. strtod() would not do, since it follows
 * the program's locale and accepts signs, "inf" and hexadecimal. */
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
    uint64_t whole = 0; /* a dummy scale: only the digits after the point go into `divisor` */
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
    /* A fraction needs a prefix such as K, because a plain "4.096" means 4,096 in much of the
     * world. */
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

bool duration_parse(const char *name, const char *text, double *seconds,
                    struct error_message *error)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1},      {"s", 1},     {"sec", 1}, {"ms", 1e-3}, {"us", 1e-6},
                 {"µs", 1e-6}, {"ns", 1e-9}, {"m", 60},  {"min", 60},  {"h", 3600}};
    /* The program's locale may have a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    char *unit = NULL;
    double number = strtod_l(text, &unit, plain);
    freelocale(plain);
    for (size_t i = 0; i < LENGTH(units); i++) {
        double time = number * units[i].seconds;
        if (word_is(word_of(unit), units[i].name) && time > 0 && time <= 24 * 3600) {
            *seconds = time;
            return true;
        }
    }
    return error_set(error, "%s: '%.*s' is no time above 0 and up to 24h; write 5ms, 30s or 10min",
                     name, WORD(word_of(text)));
}
