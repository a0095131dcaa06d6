#include "text/duration.h"

#include "base/arithmetic.h"
#include "text/words.h"

#include <locale.h>
#include <stdlib.h>

bool duration_parse(const char *name, const char *text, double *seconds,
                    struct complaint *complaint)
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
    return complain(complaint,
                    "%s: '%.*s' is no time above 0 and up to 24h; write 5ms, 30s or 10min", name,
                    WORD(word_of(text)));
}
