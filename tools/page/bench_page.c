/* Turns benchmark results into a page: headline figures, a summary, and then a plot and a table for
 * each collective. */
#include "page/bench_page.h"

#include "base/arithmetic.h"
#include "page/bench_plot.h"
#include "page/bench_rows.h"
#include "page/page.h"
#include "text/quantity.h"

#include <stdint.h>
#include <string.h>
#include <strings.h>

enum unit {
    SIZE,
    TIME,
    COUNT,
    RATIO,
    SHARE,
    NAME
};

/* The possible columns of a table of results. A table has a column if any of its rows has the key.
 * It has the first column only if an algorithm was forced. */
static const struct field {
    const char *key, *title;
    enum unit unit;
} fields[] = {
    {"series", "asked for", NAME},
    {"bytes", "size", SIZE},
    {"choir_seconds", "choir", TIME},
    {"host_seconds", "host", TIME},
    {"speedup", "speedup", RATIO},
    {"host_wrong", "host was wrong", NAME},
    {"plain_seconds", "plain", TIME},
    {"plain_multiple", "choir/plain", RATIO},
    {"limit_seconds", "limit", TIME},
    {"limit_multiple", "choir/limit", RATIO},
    {"delay_seconds", "delay", TIME},
    {"choir_tail_seconds", "choir tail", TIME},
    {"host_tail_seconds", "host tail", TIME},
    {"choir_punctual_seconds", "choir punctual", TIME},
    {"host_punctual_seconds", "host punctual", TIME},
    {"choir_hidden", "choir hides", SHARE},
    {"host_hidden", "host hides", SHARE},
    {"algorithm", "algorithm", NAME},
    {"segment", "segment", SIZE},
    {"radix", "radix", COUNT},
    {"reason", "reason", NAME},
};

static void add_value(struct table *table, const json_t *value, enum unit unit)
{
    double number = json_number_value(value);
    if (!value)
        table_add(table, "-");
    else if (json_is_boolean(value))
        table_add(table, "%s", json_is_true(value) ? "yes" : "no");
    else if (json_is_string(value))
        table_add(table, "%s", json_string_value(value));
    else if (unit == SIZE)
        table_add(table, "%s", size_format((size_t)number).text);
    else if (unit == TIME)
        table_add(table, "%s", time_format(number).text);
    else if (unit == SHARE)
        table_add_share(table, number, 1);
    else
        table_add(table, "%.*f", unit == COUNT ? 0 : 2, number);
}

static bool is_forced(const json_t *row)
{
    return strcasecmp(text_at(row, "series"), "auto") != 0;
}

static bool has_field(const struct series *rows, const struct field *field)
{
    if (field->unit == SIZE)
        return series_has(rows, field->key);
    for (size_t i = rows->first; i < rows->end; i++) {
        const json_t *row = json_array_get(rows->rows, i);
        if (json_object_get(row, field->key) && (field != fields || is_forced(row)))
            return true;
    }
    return false;
}

static void add_rows(struct page *page, const struct series *rows, size_t open_rows)
{
    struct column columns[LENGTH(fields)];
    const struct field *shown[LENGTH(fields)];
    size_t width = 0;
    for (const struct field *field = fields; field < fields + LENGTH(fields); field++)
        if (has_field(rows, field)) {
            shown[width] = field;
            columns[width++] = (struct column){field->title, field->unit != NAME};
        }
    struct table table = {.columns = columns, .width = width};
    for (size_t i = rows->first; i < rows->end; i++)
        for (size_t column = 0; column < width; column++)
            add_value(&table, json_object_get(json_array_get(rows->rows, i), shown[column]->key),
                      shown[column]->unit);
    if (width)
        page_table(page, &table, open_rows);
    table_free(&table);
}

/* Adds a section for all the series of one call, and leaves `series` at the last of them. */
static void add_call(struct page *page, const json_t *results, struct series *series)
{
    const char *call = series_text(series, "collective");
    const char *type = series_text(series, "type");
    char title[128];
    snprintf(title, sizeof title, "%s%s%s", call, *type ? " of " : "", type);
    page_element(page, "h2", title);

    struct series rows = *series;
    bool has_sizes = series_has_sizes(series);
    for (struct series next = *series;
         series_next(&next) && strcmp(series_text(&next, "collective"), call) == 0; *series = next)
        has_sizes |= series_has_sizes(&next);
    rows.end = series->end;

    char *svg = has_sizes ? bench_plot_call(results, call, &page->plot_error) : NULL;
    size_t open_rows = svg ? 0 : SIZE_MAX;
    page_plot(page, svg, "");
    add_rows(page, &rows, open_rows);
}

static void add_figures(struct page *page, const json_t *results)
{
    const json_t *overall = json_object_get(results, "overall");
    const json_t *limits = json_object_get(results, "limits");
    struct table figures = {.width = 2};
    if (overall) {
        table_add(&figures, "%.2f\u00d7", number_at(overall, "geometric_mean"));
        table_add(&figures, "speedup, geometric mean");
        table_add(&figures, "%.2f\u00d7", number_at(overall, "worst"));
        table_add(&figures, "at worst: %s of %s", text_at(overall, "collective"),
                  size_format((size_t)number_at(overall, "worst_bytes")).text);
    }
    if (number_at(limits, "line_seconds") > 0) {
        table_add(&figures, "%s", time_format(number_at(limits, "line_seconds")).text);
        table_add(&figures, "a cache line, core to core");
    }
    if (number_at(limits, "copy_bytes_per_second") > 0) {
        table_add(&figures, "%.1f GB/s", number_at(limits, "copy_bytes_per_second") / 1e9);
        table_add(&figures, "one core writing a block");
    }
    page_figures(page, &figures);
    table_free(&figures);
}

static void add_summaries(struct page *page, const json_t *summaries)
{
    static const struct column columns[] = {{"call", false},
                                            {"algorithm", false},
                                            {"geometric mean", true},
                                            {"worst", true},
                                            {"at", true}};
    struct table table = {
        .note =
            "A speedup is the host's time over choir's: the median of ratios from timing the two "
            "turn about. Above 1, choir is faster. A size is one rank's contribution.",
        .columns = columns,
        .width = LENGTH(columns)};
    for (size_t i = 0; i < json_array_size(summaries); i++) {
        const json_t *summary = json_array_get(summaries, i);
        add_value(&table, json_object_get(summary, "collective"), NAME);
        add_value(&table, json_object_get(summary, "series"), NAME);
        add_value(&table, json_object_get(summary, "geometric_mean"), RATIO);
        add_value(&table, json_object_get(summary, "worst"), RATIO);
        add_value(&table, json_object_get(summary, "worst_bytes"), SIZE);
    }
    if (table.count || table.failed) {
        page_element(page, "h2", "Speedup over the host");
        page_table(page, &table, SIZE_MAX);
    }
    table_free(&table);
}

bool bench_page_write(const char *path, const json_t *results, struct error_message *error)
{
    char subtitle[256];
    snprintf(subtitle, sizeof subtitle, "choir %.20s against %s", text_at(results, "choir"),
             bench_job(results).text);
    struct page page;
    if (!page_begin(&page, "choir bench", subtitle, error))
        return false;
    add_figures(&page, results);
    if (json_is_true(json_object_get(results, "simulated")))
        page_element(&page, "p",
                     "These times are simulated. Copies and arithmetic cost nothing in the model, "
                     "and the host is SimGrid's imitation of a library's choices.");
    add_summaries(&page, json_object_get(results, "summaries"));

    for (struct series series = series_of(results); series_next(&series);)
        add_call(&page, results, &series);
    return page_save(&page, path, error);
}
