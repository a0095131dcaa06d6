/* Looks up values in benchmark results, and iterates over their rows one series at a time. */
#include "page/bench_rows.h"

#include <string.h>

const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

struct run_text bench_job(const json_t *results)
{
    double ranks = number_at(results, "ranks");
    char nodes[32] = "";
    if (number_at(results, "nodes") > 1)
        snprintf(nodes, sizeof nodes, " on %g nodes", number_at(results, "nodes"));
    const char *arrival = text_at(results, "arrival");
    bool staggered = *arrival && strcmp(arrival, "none") != 0;
    struct run_text job;
    snprintf(job.text, sizeof job.text, "%.44s, %g rank%s%s%s%.20s%s%s", text_at(results, "host"),
             ranks, ranks == 1 ? "" : "s", nodes, staggered ? ", arrival " : "",
             staggered ? arrival : "",
             json_is_true(json_object_get(results, "exact")) ? ", exact sums" : "",
             json_is_true(json_object_get(results, "simulated")) ? ", simulated" : "");
    return job;
}

struct series series_of(const json_t *results)
{
    return (struct series){json_object_get(results, "rows"), 0, 0};
}

const char *series_text(const struct series *series, const char *key)
{
    return text_at(json_array_get(series->rows, series->first), key);
}

static bool continues(const struct series *series, const char *key)
{
    return strcmp(text_at(json_array_get(series->rows, series->end), key),
                  series_text(series, key)) == 0;
}

bool series_next(struct series *series)
{
    series->first = series->end;
    while (series->end < json_array_size(series->rows) && continues(series, "collective") &&
           continues(series, "series"))
        series->end++;
    return series->first < series->end;
}

bool series_next_of(struct series *series, const char *call)
{
    while (series_next(series))
        if (strcmp(series_text(series, "collective"), call) == 0)
            return true;
    return false;
}

bool series_has_sizes(const struct series *series)
{
    return series->end - series->first > 1 && series_has(series, "bytes");
}

bool series_has(const struct series *series, const char *key)
{
    for (size_t i = series->first; i < series->end; i++)
        if (number_at(json_array_get(series->rows, i), key) > 0)
            return true;
    return false;
}
