/* Writes the results of `choir bench` as JSON, and as an HTML page that is made from the same JSON
 * document. docs/commands.md lists the keys. */
#include "measure/results.h"

#include "files/file.h"
#include "page/bench_page.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static void put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        job_fail("cannot put \"%s\" into the results", key);
}

static void append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        job_fail("out of memory");
}

static void put_real(json_t *object, const char *role, const char *name, double value)
{
    char key[64];
    snprintf(key, sizeof key, "%s%s", role, name);
    put(object, key, json_real(value));
}

static void put_role(json_t *object, const struct bench_options *options, const struct row *row,
                     enum role role)
{
    static const char *const names[ROLES] = {"choir", "host", "plain", "limit"};
    const struct figures *figures = &row->of[role];
    put_real(object, names[role], "_seconds", figures->timing.of[METRIC_TIME]);
    if (role > ROLE_HOST && figures->ratio > 0)
        put_real(object, names[role], "_multiple", 1 / figures->ratio);
    if (row->delay > 0)
        put_real(object, names[role], "_tail_seconds", figures->timing.of[METRIC_TAIL]);
    if (figures->timing.of[METRIC_PUNCTUAL] > 0)
        put_real(object, names[role], "_punctual_seconds", figures->timing.of[METRIC_PUNCTUAL]);
    if (options->overlap && !row->extra && role <= ROLE_HOST)
        put_real(object, names[role], "_hidden", figures->hidden);
}

static json_t *row_json(const struct bench_options *options, const struct row *row)
{
    json_t *object =
        json_pack("{s:s, s:s, s:s*, s:I, s:s*, s:s*}", "collective", row->call, "series",
                  row->series.text, "type", row->type, "bytes", (json_int_t)row->bytes, "algorithm",
                  row->choice.algorithm, "reason", row->choice.reason);
    if (row->kind.spacing)
        put(object, "layout", json_string(spacing_names[row->kind.spacing]));
    if (row->kind.operation)
        put(object, "operation", json_string(operation_kind_names[row->kind.operation]));
    if (row->choice.segment)
        put(object, "segment", json_integer((json_int_t)row->choice.segment));
    if (row->choice.radix)
        put(object, "radix", json_integer(row->choice.radix));
    if (row->delay > 0)
        put(object, "delay_seconds", json_real(row->delay));
    for (enum role role = 0; role < ROLES; role++)
        if (row->of[role].measured)
            put_role(object, options, row, role);
    if (row_speedup(row) > 0)
        put(object, "speedup", json_real(row_speedup(row)));
    if (row_speedup(row) > 0 && row->extra)
        put(object, "added_seconds", json_real(row->added));
    if (row->host_wrong)
        put(object, "host_wrong", json_true());
    put(object, "rounds", json_integer(row->rounds));
    put(object, "burst", json_integer(row->burst));
    return object;
}

static json_t *score_json(const struct score *score)
{
    return json_pack("{s:f, s:f, s:s, s:I}", "geometric_mean", score_mean(score), "worst",
                     score->worst, "collective", score->worst_call, "worst_bytes",
                     (json_int_t)score->worst_bytes);
}

static json_t *series_json(const struct results *results)
{
    json_t *list = json_array();
    for (size_t first = 0, end; first < results->count; first = end) {
        end = results_series_end(results, first);
        struct score score = results_score(results, first, end);
        if (score.count == 0 || results->rows[first].extra)
            continue;
        json_t *object = score_json(&score);
        put(object, "series", json_string(results->rows[first].series.text));
        append(list, object);
    }
    return list;
}

static json_t *results_json(const struct results *results)
{
    const struct bench_options *options = results->options;
    json_t *document = json_pack(
        "{s:i, s:s, s:s, s:b, s:i, s:i, s:s, s:b}", "format", 1, "choir", choir_version(), "host",
        job.host_name, "simulated", SIMULATED, "ranks", job.ranks, "nodes", job.nodes, "arrival",
        options->arrival_name ? options->arrival_name : "none", "exact", options->exact);
    if (options->has_offset)
        put(document, "offset", json_integer((json_int_t)options->offset));
    if (options->huge_pages)
        put(document, "pages", json_string("huge"));
    if (options->reads)
        put(document, "read", json_true());
    if (options->after || options->first)
        put(document, options->first ? "first" : "after",
            json_integer((json_int_t)options->after + (json_int_t)options->first));
    json_t *limits = json_object();
    if (results_line_seconds(results) > 0)
        put(limits, "line_seconds", json_real(results_line_seconds(results)));
    if (results_copy_rate(results) > 0)
        put(limits, "copy_bytes_per_second", json_real(results_copy_rate(results)));
    put(document, "limits", limits);
    struct score overall = results_overall(results);
    if (overall.count)
        put(document, "overall", score_json(&overall));
    put(document, "summaries", series_json(results));
    json_t *rows = json_array();
    for (size_t i = 0; i < results->count; i++)
        append(rows, row_json(options, &results->rows[i]));
    put(document, "rows", rows);
    return document;
}

static bool write_json(const char *path, const json_t *document, struct error_message *error)
{
    char *text = json_dumps(document, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
    if (!text)
        return error_set(error, "out of memory");
    size_t length = strlen(text);
    text[length++] = '\n';
    bool written = strcmp(path, "-") == 0
                       ? (fwrite(text, 1, length, stdout) == length && fflush(stdout) == 0) ||
                             error_set(error, "cannot write to standard output")
                       : file_replace(path, text, length, error);
    free(text);
    return written;
}

bool results_write(const struct results *results, struct error_message *error)
{
    const struct bench_options *options = results->options;
    if (!options->json && !options->html)
        return true;
    json_t *document = results_json(results);
    bool written = (!options->json || write_json(options->json, document, error)) &&
                   (!options->html || bench_page_write(options->html, document, error));
    json_decref(document);
    return written;
}
