/* Allocates a report, and keeps its bounded lists of late ranks and of call sites in order. */
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

void lateness_add(struct lateness *lateness, int rank, double seconds)
{
    if (seconds <= 0)
        return;
    int place = 0;
    while (place < lateness->count && lateness->of[place].rank != rank)
        place++;
    if (place < lateness->count)
        seconds += lateness->of[place].seconds;
    else if (place < LATE_RANKS)
        lateness->count++;
    else if (seconds <= lateness->of[--place].seconds)
        return;

    for (; place > 0 && lateness->of[place - 1].seconds < seconds; place--)
        lateness->of[place] = lateness->of[place - 1];
    lateness->of[place] = (struct late_rank){rank, seconds};
}

void sites_add(struct sites *sites, const struct site *site)
{
    struct site sum = *site;
    int place = 0;
    while (place < sites->count && strcmp(sites->of[place].name, sum.name) != 0)
        place++;
    if (place < sites->count) {
        sum.count += sites->of[place].count;
        sum.seconds += sites->of[place].seconds;
    } else if (place < MOST_SITES) {
        sites->count++;
    } else if (sum.seconds <= sites->of[--place].seconds) {
        return;
    }

    for (; place > 0 && sites->of[place - 1].seconds < sum.seconds; place--)
        sites->of[place] = sites->of[place - 1];
    sites->of[place] = sum;
}

bool report_allocate(struct report *report, size_t rows, size_t races)
{
    _Static_assert(sizeof *report->races <= sizeof *report->rows, "a race takes a row's place");
    report->rows = calloc(rows + races + 1, sizeof *report->rows);
    report->count = report->rows ? rows : 0;
    report->race_count = report->rows ? races : 0;
    report->races = report->race_count ? (void *)(report->rows + rows) : NULL;
    return report->rows != NULL;
}
