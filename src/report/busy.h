/* The time during which at least one call was open on this rank.
 *
 * A call is told only when it ends, and may reach back over any number of earlier ones. So the
 * past is kept as spans, and old ones are joined. The total is exact unless a call began in a
 * joined span, which is short beside the length of that call. */
#ifndef CHOIR_REPORT_BUSY_H
#define CHOIR_REPORT_BUSY_H

#include <stddef.h>

enum {
    BUSY_SPANS = 1024
};

/* Starts zeroed. */
struct busy {
    size_t count;
    struct busy_span {
        double start, end;
        double total; /* busy seconds from the first call to `end` */
    } spans[BUSY_SPANS];
};

void busy_add(struct busy *busy, double entered, double left);

static inline double busy_seconds(const struct busy *busy)
{
    return busy->count ? busy->spans[busy->count - 1].total : 0;
}

#endif
