#include "report/busy.h"

/* Joins neighbours that together last at most this fraction of their age. */
static void join_spans(struct busy *busy, double fraction)
{
    double now = busy->spans[busy->count - 1].end;
    struct busy_span *kept = busy->spans;
    for (const struct busy_span *span = kept + 1; span < busy->spans + busy->count; span++)
        if (span->end - kept->start <= fraction * (now - span->end))
            *kept = (struct busy_span){kept->start, span->end, span->total};
        else
            *++kept = *span;
    busy->count = (size_t)(kept - busy->spans) + 1;
}

/* Forgets what came after `moment`. A span's busy time counts as evenly spread over it. */
static void cut_back(struct busy *busy, double moment)
{
    while (busy->count && busy->spans[busy->count - 1].start >= moment)
        busy->count--;
    if (!busy->count || busy->spans[busy->count - 1].end <= moment)
        return;
    struct busy_span *last = &busy->spans[busy->count - 1];
    double within = last->total - (busy->count > 1 ? last[-1].total : 0);
    last->total -= within * (last->end - moment) / (last->end - last->start);
    last->end = moment;
}

void busy_add(struct busy *busy, double entered, double left)
{
    /* A thread that another overtook on its way here is still inside its call. */
    if (busy->count && left < busy->spans[busy->count - 1].end)
        left = busy->spans[busy->count - 1].end;
    if (!(entered < left))
        return;
    cut_back(busy, entered);
    if (busy->count == BUSY_SPANS)
        for (int parts = 128; parts && busy->count > BUSY_SPANS * 3 / 4; parts /= 2)
            join_spans(busy, 1.0 / parts);
    struct busy_span span = {entered, left, busy_seconds(busy) + (left - entered)};
    busy->spans[busy->count++] = span;
}
