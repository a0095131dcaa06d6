/* Writes a report as JSON, with the keys that docs/report.md lists, or prints its summary. */
#include "files/report_file.h"

#include "files/document.h"
#include "report/summary.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* set() and append() take over the reference to `value`. On failure they free the container and set
 * it to NULL. The failure thus spreads to the root, and is checked once there. */
static void set(json_t **object, const char *key, json_t *value)
{
    if (json_object_set_new(*object, key, value) != 0) {
        json_decref(*object);
        *object = NULL;
    }
}

static void append(json_t **array, json_t *value)
{
    if (json_array_append_new(*array, value) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

static json_t *range_to_json(struct range range)
{
    return json_pack("[Io]", (json_int_t)range.least,
                     range_is_known(range) ? json_integer((json_int_t)range.most) : json_null());
}

/* Returns a JSON string. A symbol need not be UTF-8, or may have been cut within a character; then
 * all bytes beyond ASCII become '?'. */
static json_t *text_to_json(const char *text)
{
    json_t *value = json_string(text);
    if (value)
        return value;
    char plain[1024];
    snprintf(plain, sizeof plain, "%.1023s", text);
    for (char *letter = plain; *letter; letter++)
        if ((unsigned char)*letter > 0x7f)
            *letter = '?';
    return json_string(plain);
}

/* Returns 0, which a reader takes as unknown, for a figure that is out of range or not a number.
 * One failed measurement must not prevent the whole file from being written. */
static double measured(double amount)
{
    return amount > 0 && amount < 1e18 ? amount : 0;
}

static json_t *sites_to_json(const struct sites *sites)
{
    json_t *list = json_array();
    for (const struct site *site = sites->of; site < sites->of + sites->count; site++)
        append(&list, json_pack("{sosIsf}", "name", text_to_json(site->name), "count",
                                (json_int_t)site->count, "seconds", site->seconds));
    return list;
}

static json_t *lateness_to_json(const struct lateness *late)
{
    json_t *list = json_array();
    for (int i = 0; i < late->count; i++)
        append(&list,
               json_pack("{sisf}", "rank", late->of[i].rank, "seconds", late->of[i].seconds));
    return list;
}

static json_t *row_to_json(const struct report_row *row)
{
    json_t *object = json_pack("{sssssssIsf}", "collective", call_name(row->collective, row->form),
                               "algorithm", row->algorithm, "reason", row->reason, "count",
                               (json_int_t)row->count, "seconds", row->seconds);
    if (row->spread_known)
        set(&object, "spread", json_real(row->spread));
    if (range_is_known(row->bytes)) {
        set(&object, "bytes", range_to_json(row->bytes));
        set(&object, "mean_bytes", json_real(row->mean_bytes));
    }
    if (row->kind.spacing)
        set(&object, "layout", json_string(spacing_names[row->kind.spacing]));
    if (row->kind.operation)
        set(&object, "operation", json_string(operation_kind_names[row->kind.operation]));
    if (range_is_known(row->ranks))
        set(&object, "ranks", range_to_json(row->ranks));
    if (row->inexact)
        set(&object, "inexact", json_integer((json_int_t)row->inexact));
    if (row->sampled) {
        set(&object, "sampled", json_integer((json_int_t)row->sampled));
        set(&object, "waiting", json_real(row->waiting));
        set(&object, "skew", json_real(row->skew));
        set(&object, "late", lateness_to_json(&row->late));
    }
    if (row->sites.count)
        set(&object, "sites", sites_to_json(&row->sites));
    return object;
}

static json_t *race_to_json(const struct race_row *race)
{
    json_t *object = json_pack("{ss}", "collective", collective_name(race->collective));
    if (race->bytes.least || range_is_known(race->bytes))
        set(&object, "bytes", range_to_json(race->bytes));
    set(&object, "ranks", json_integer(race->ranks));
    set(&object, "nodes", json_integer(race->nodes));
    if (*race->operation)
        set(&object, "operation", text_to_json(race->operation));
    set(&object, "looks", json_integer(race->races));
    set(&object, "predicted", text_to_json(race->predicted));
    set(&object, "winner", text_to_json(race->winner));
    set(&object, "gain", json_real(measured(race->gain)));
    json_t *tried = json_array();
    for (int i = 0; i < race->count; i++)
        append(&tried, json_pack("{sosf}", "algorithm", text_to_json(race->tried[i].algorithm),
                                 "seconds", measured(race->tried[i].seconds)));
    set(&object, "tried", tried);
    return object;
}

static void set_learning(json_t **root, const struct report *report)
{
    double latency = measured(report->network.latency);
    double overhead = measured(report->network.overhead);
    double bandwidth = measured(report->network.bandwidth);
    if (latency + overhead + bandwidth > 0)
        set(root, "network",
            json_pack("{sfsfsf}", "latency", latency, "overhead", overhead, "bandwidth",
                      bandwidth));
    if (!report->race_count)
        return;
    json_t *races = json_array();
    for (size_t i = 0; i < report->race_count; i++)
        append(&races, race_to_json(&report->races[i]));
    set(root, "races", races);
}

/* A name that is not UTF-8 is left out. */
static void set_name(json_t **object, const char *key, const char *name)
{
    json_t *value = *name ? json_string(name) : NULL;
    if (value)
        set(object, key, value);
}

static bool save(const char *path, const struct report *report, struct error_message *error)
{
    json_t *root = json_pack("{sisi}", "format", 1, "ranks", report->ranks);
    if (*report->partial)
        set(&root, "partial", text_to_json(report->partial));
    if (*report->message)
        set(&root, "message", text_to_json(report->message));
    if (report_divisor(report) < report->ranks)
        set(&root, "ranks_counted", json_integer(report->ranks_counted));
    set_name(&root, "program", report->program);
    set_name(&root, "host", report->host);
    set(&root, "elapsed", json_real(report->elapsed));
    if (report->busy > 0)
        set(&root, "busy", json_real(report->busy));
    if (report->waits_timed)
        set(&root, "waits_timed", json_true());
    set(&root, "clock_error", json_real(report->clock_error));
    if (report->unrecorded)
        set(&root, "unrecorded", json_integer((json_int_t)report->unrecorded));
    json_t *calls = json_array();
    for (size_t i = 0; i < report->count; i++)
        append(&calls, row_to_json(&report->rows[i]));
    set(&root, "calls", calls);
    set_learning(&root, report);

    bool saved = root ? document_save(path, root, error)
                      : error_set(error, "%s: no memory to write the file", path);
    json_decref(root);
    return saved;
}

static bool print(const struct report *report, struct error_message *error)
{
    struct summary summary;
    bool made = summary_make(&summary, report);
    if (made)
        summary_print(stderr, &summary, SIZE_MAX);
    summary_free(&summary);
    return made || error_set(error, "no memory to print the report");
}

bool report_write(const char *path, const struct report *report, struct error_message *error)
{
    /* The program may have chosen a locale with a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return error_set(error, "no memory to write the report");
    locale_t theirs = uselocale(plain);
    bool written = strcmp(path, "-") == 0 ? print(report, error) : save(path, report, error);
    uselocale(theirs);
    freelocale(plain);
    return written;
}
