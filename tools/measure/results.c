/* Stores the rows of `choir bench`, and computes summaries over them. */
#include "measure/results.h"

#include "measure/machine_limits.h"

#include <stdlib.h>
#include <string.h>

void results_add(struct results *results, const struct row *row)
{
    /* Only rank 0 shows the rows. Copies on other ranks would waste memory in a simulation, where
     * all ranks share one machine. */
    if (job.rank != 0)
        return;
    if (results->count == results->room) {
        results->room = 2 * results->room + 64;
        struct row *rows = reallocarray(results->rows, results->room, sizeof *rows);
        if (!rows)
            job_fail("out of memory");
        results->rows = rows;
    }
    results->rows[results->count++] = *row;
}

size_t results_series_end(const struct results *results, size_t first)
{
    const struct row *rows = results->rows;
    size_t end = first;
    while (end < results->count && rows[end].call == rows[first].call &&
           strcmp(rows[end].series.text, rows[first].series.text) == 0)
        end++;
    return end;
}

struct score results_score(const struct results *results, size_t first, size_t end)
{
    struct score score = {0};
    for (size_t i = first; i < end; i++)
        score_add(&score, &results->rows[i]);
    return score;
}

struct score results_overall(const struct results *results)
{
    struct score score = {0};
    for (size_t i = 0; i < results->count; i++) {
        const struct row *row = &results->rows[i];
        if (i > 0 && row->call == row[-1].call && results_series_end(results, i - 1) == i)
            return (struct score){0};
        if (!row->extra && row->bytes > 0)
            score_add(&score, row);
    }
    return score;
}

static double median_limit(const struct results *results, bool line)
{
    double *values = job_allocate(results->count, sizeof *values);
    int count = 0;
    for (size_t i = 0; i < results->count; i++) {
        const struct row *row = &results->rows[i];
        double seconds = row->of[ROLE_LIMIT].timing.of[METRIC_TIME];
        if (row->of[ROLE_LIMIT].measured && limit_is_line(row->block) == line)
            values[count++] = line ? seconds : (double)row->block / seconds;
    }
    double middle = count ? median(values, count) : 0;
    free(values);
    return middle;
}

double results_line_seconds(const struct results *results)
{
    return median_limit(results, true);
}

double results_copy_rate(const struct results *results)
{
    return median_limit(results, false);
}
