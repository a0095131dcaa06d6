/* Parses a report's JSON and checks the type and range of every value, since the file may have been
 * written by hand or by another program. */
#include "reports/read.h"

#include "files/document.h"
#include "text/words.h"

#include <limits.h>
#include <stdlib.h>

/* The values of one JSON object, indexed like `keys`. The first bad value sets `error` and clears
 * `good`, and the rest are then not read. */
struct fields {
    const char *const *keys;
    json_t *values[24];
    struct error_message *error;
    bool good;
};

/* Looks up the `count` keys in `object`. The first `needed` of them must be present, so callers
 * pass the index of their first optional key. */
static struct fields fields_of(json_t *object, const char *const *keys, size_t count, size_t needed,
                               struct error_message *error)
{
    struct fields fields = {.keys = keys, .error = error};
    fields.good = document_members(object, keys, count, needed, fields.values, error);
    return fields;
}

static json_t *given(const struct fields *fields, int key)
{
    return fields->good ? fields->values[key] : NULL;
}

/* Unless the condition is `met`, records the error that the value of `key` must be `wanted`. */
static void expect(struct fields *fields, int key, bool met, const char *wanted)
{
    struct value_text room;
    if (!met)
        fields->good = error_set(fields->error, "\"%s\" must be %s, not %.*s", fields->keys[key],
                                 wanted, WORD(document_word(fields->values[key], &room)));
}

/* The take_ functions read and check the value of one key. If the key is absent, they return 0,
 * NULL or ANY_RANGE, or leave their output alone. */
static size_t take_count(struct fields *fields, int key, size_t least, size_t most)
{
    struct value_text room;
    size_t count = 0;
    if (given(fields, key)) {
        char wanted[80];
        snprintf(wanted, sizeof wanted, "a whole number from %zu to %zu", least, most);
        bool whole = word_parse_count(document_word(fields->values[key], &room), most, &count);
        expect(fields, key, whole && count >= least, wanted);
    }
    return count;
}

static double take_amount(struct fields *fields, int key)
{
    const json_t *value = given(fields, key);
    double amount = json_number_value(value);
    if (value)
        expect(fields, key, json_is_number(value) && amount >= 0 && amount < 1e19,
               "a number from 0 to 1e19, without quotes");
    return amount;
}

static void take_text(struct fields *fields, int key, char *text, size_t size)
{
    const json_t *value = given(fields, key);
    if (!value)
        return;
    char wanted[80];
    snprintf(wanted, sizeof wanted, "a text of under %zu bytes", size);
    expect(fields, key,
           json_is_string(value) && word_copy(word_of(json_string_value(value)), text, size),
           wanted);
    make_printable(text);
}

static int take_choice(struct fields *fields, int key, const char *const *names, size_t count,
                       const char *wanted)
{
    struct value_text room;
    const json_t *value = given(fields, key);
    int index = value ? word_find(document_word(value, &room), names, count) : 0;
    expect(fields, key, index >= 0, wanted);
    return index >= 0 ? index : 0;
}

static struct range take_range(struct fields *fields, int key)
{
    const json_t *pair = given(fields, key);
    struct value_text room;
    struct range range = ANY_RANGE;
    if (pair)
        expect(fields, key,
               json_array_size(pair) == 2 &&
                   word_parse_size(document_word(json_array_get(pair, 0), &room), &range.least) &&
                   (json_is_null(json_array_get(pair, 1)) ||
                    word_parse_size(document_word(json_array_get(pair, 1), &room), &range.most)) &&
                   range.least <= range.most,
               "[least, most]");
    return range;
}

static json_t *take_list(struct fields *fields, int key)
{
    if (given(fields, key))
        expect(fields, key, json_is_array(fields->values[key]), "a list [...]");
    return given(fields, key);
}

static bool read_lateness(const json_t *list, int ranks, struct lateness *late,
                          struct error_message *error)
{
    static const char *const keys[] = {"rank", "seconds"};
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct fields fields = fields_of(json_array_get(list, i), keys, 2, 2, error);
        int rank = (int)take_count(&fields, 0, 0, (size_t)ranks - 1);
        lateness_add(late, rank, take_amount(&fields, 1));
        if (!fields.good)
            return document_prefix_error(error, "late rank %zu", i + 1);
    }
    return true;
}

static bool read_sites(const json_t *list, struct report_row *row, struct error_message *error)
{
    static const char *const keys[] = {"name", "count", "seconds"};
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct fields fields = fields_of(json_array_get(list, i), keys, 3, 3, error);
        struct site site = {0};
        take_text(&fields, 0, site.name, sizeof site.name);
        site.count = take_count(&fields, 1, 0, row->count);
        site.seconds = take_amount(&fields, 2);
        expect(&fields, 2, !fields.good || site.seconds <= row->seconds * (1 + 1e-6),
               "at most the row's");
        if (!fields.good)
            return document_prefix_error(error, "site %zu", i + 1);
        sites_add(&row->sites, &site);
    }
    return true;
}

static bool read_tried(const json_t *list, struct race_row *race, struct error_message *error)
{
    static const char *const keys[] = {"algorithm", "seconds"};
    if (json_array_size(list) > MOST_TRIED)
        return error_set(error, "\"tried\" must have at most %d algorithms, not %zu", MOST_TRIED,
                         json_array_size(list));
    race->count = (int)json_array_size(list);
    for (int i = 0; i < race->count; i++) {
        struct fields fields = fields_of(json_array_get(list, (size_t)i), keys, 2, 2, error);
        take_text(&fields, 0, race->tried[i].algorithm, sizeof race->tried[i].algorithm);
        race->tried[i].seconds = take_amount(&fields, 1);
        if (!fields.good)
            return document_prefix_error(error, "algorithm %d of \"tried\"", i + 1);
    }
    return true;
}

/* Reads one row of "races". Its key "looks" is the number of races that were held. */
static bool read_race(json_t *object, struct race_row *race, struct error_message *error)
{
    // clang-format off
    enum {CALL, PREDICTED, WINNER, GAIN, SIZES, RACE_RANKS, NODES, KIND, HELD, TRIED, KEYS};
    static const char *const keys[KEYS] = {
        "collective", "predicted", "winner", "gain", "bytes", "ranks", "nodes", "operation",
        "looks", "tried"};
    // clang-format on
    struct fields fields = fields_of(object, keys, KEYS, SIZES, error);
    char call[64] = "";
    enum form form = BLOCKING;
    take_text(&fields, CALL, call, sizeof call);
    if (fields.good)
        expect(&fields, CALL, call_parse(call, &race->collective, &form) && form == BLOCKING,
               "a collective's name, such as allreduce");
    take_text(&fields, PREDICTED, race->predicted, sizeof race->predicted);
    take_text(&fields, WINNER, race->winner, sizeof race->winner);
    race->gain = take_amount(&fields, GAIN);
    race->bytes = take_range(&fields, SIZES);
    race->ranks = (int)take_count(&fields, RACE_RANKS, 0, INT_MAX);
    race->nodes = (int)take_count(&fields, NODES, 0, INT_MAX);
    take_text(&fields, KIND, race->operation, sizeof race->operation);
    race->races = (unsigned)take_count(&fields, HELD, 0, UINT_MAX);
    const json_t *tried = take_list(&fields, TRIED);
    return fields.good && read_tried(tried, race, error);
}

static bool read_network(json_t *object, struct report *report, struct error_message *error)
{
    static const char *const keys[] = {"latency", "overhead", "bandwidth"};
    struct fields fields = fields_of(object, keys, 3, 0, error);
    report->network.latency = take_amount(&fields, 0);
    report->network.overhead = take_amount(&fields, 1);
    report->network.bandwidth = take_amount(&fields, 2);
    return fields.good || document_prefix_error(error, "\"network\"");
}

// clang-format off
enum {
    COLLECTIVE, ALGORITHM, COUNT, SECONDS, REASON, BYTES, MEAN_BYTES, RANKS, INEXACT, SAMPLED,
    WAITING, SKEW, LATE, LAYOUT, OPERATION, SPREAD, SITES, ROW_KEYS
};
static const char *const row_keys[ROW_KEYS] = {
    "collective", "algorithm", "count", "seconds", "reason", "bytes", "mean_bytes", "ranks",
    "inexact", "sampled", "waiting", "skew", "late", "layout", "operation", "spread", "sites"};
// clang-format on

static void take_names(struct fields *fields, struct report_row *row)
{
    char call[64] = "";
    take_text(fields, COLLECTIVE, call, sizeof call);
    if (fields->good)
        expect(fields, COLLECTIVE, call_parse(call, &row->collective, &row->form),
               "a call's name, such as allreduce, ibcast or barrier_init");
    take_text(fields, ALGORITHM, row->algorithm, sizeof row->algorithm);
    for (char *letter = row->algorithm; *letter; letter++)
        if (*letter >= 'A' && *letter <= 'Z')
            *letter += 'a' - 'A';
    take_text(fields, REASON, row->reason, sizeof row->reason);
    row->kind.spacing =
        (enum spacing)take_choice(fields, LAYOUT, spacing_names, SPACINGS,
                                  "dense, strided, rows, subarray, indexed or struct");
    row->kind.operation =
        (enum operation_kind)take_choice(fields, OPERATION, operation_kind_names, OPERATION_KINDS,
                                         "predefined, user or noncommutative");
}

static bool read_row(json_t *object, int ranks, struct report_row *row, struct error_message *error)
{
    struct fields fields = fields_of(object, row_keys, ROW_KEYS, REASON, error);
    take_names(&fields, row);
    row->count = take_count(&fields, COUNT, 0, LLONG_MAX);
    row->seconds = take_amount(&fields, SECONDS);
    row->bytes = take_range(&fields, BYTES);
    row->mean_bytes =
        given(&fields, MEAN_BYTES) ? take_amount(&fields, MEAN_BYTES) : (double)row->bytes.least;
    row->ranks = take_range(&fields, RANKS);
    row->inexact = take_count(&fields, INEXACT, 0, row->count);
    row->waiting = take_amount(&fields, WAITING);
    expect(&fields, WAITING, !fields.good || row->waiting <= row->seconds * (1 + 1e-6),
           "at most \"seconds\"");
    row->skew = take_amount(&fields, SKEW);
    /* A row that gives "waiting" counts as sampled, even if it does not give "sampled". */
    row->sampled = larger(take_count(&fields, SAMPLED, 0, LLONG_MAX), !!given(&fields, WAITING));
    const json_t *late = take_list(&fields, LATE);
    row->spread = take_amount(&fields, SPREAD);
    row->spread_known = given(&fields, SPREAD);
    const json_t *sites = take_list(&fields, SITES);
    return fields.good && read_lateness(late, ranks, &row->late, error) &&
           read_sites(sites, row, error);
}

static bool read_report(json_t *root, struct report *report, struct error_message *error)
{
    // clang-format off
    enum {FORMAT, CALLS, JOB_RANKS, PROGRAM, HOST, ELAPSED, CLOCK_ERROR, UNRECORDED, BUSY, PARTIAL,
          COUNTED, RACES, NETWORK, MESSAGE, WAITS_TIMED, KEYS};
    static const char *const keys[KEYS] = {
        "format", "calls", "ranks", "program", "host", "elapsed", "clock_error", "unrecorded",
        "busy", "partial", "ranks_counted", "races", "network", "message", "waits_timed"};
    // clang-format on
    struct fields fields = fields_of(root, keys, KEYS, PROGRAM, error);
    report->ranks = (int)take_count(&fields, JOB_RANKS, 1, INT_MAX);
    take_text(&fields, PROGRAM, report->program, sizeof report->program);
    take_text(&fields, HOST, report->host, sizeof report->host);
    report->elapsed = take_amount(&fields, ELAPSED);
    report->clock_error = take_amount(&fields, CLOCK_ERROR);
    report->unrecorded = take_count(&fields, UNRECORDED, 0, LLONG_MAX);
    report->busy = take_amount(&fields, BUSY);
    take_text(&fields, PARTIAL, report->partial, sizeof report->partial);
    take_text(&fields, MESSAGE, report->message, sizeof report->message);
    const json_t *waits_timed = given(&fields, WAITS_TIMED);
    expect(&fields, WAITS_TIMED, !waits_timed || json_is_boolean(waits_timed), "true or false");
    report->waits_timed = json_is_true(waits_timed);
    report->ranks_counted = given(&fields, COUNTED)
                                ? (int)take_count(&fields, COUNTED, 1, (size_t)report->ranks)
                                : report->ranks;
    const json_t *races = take_list(&fields, RACES);
    const json_t *calls = take_list(&fields, CALLS);
    if (!fields.good)
        return false;

    if (!report_allocate(report, json_array_size(calls), json_array_size(races)))
        return error_set(error, "no memory for %zu rows",
                         json_array_size(calls) + json_array_size(races));
    for (size_t i = 0; i < report->count; i++)
        if (!read_row(json_array_get(calls, i), report->ranks, &report->rows[i], error))
            return document_prefix_error(error, "row %zu of \"calls\"", i + 1);
    for (size_t i = 0; i < report->race_count; i++)
        if (!read_race(json_array_get(races, i), &report->races[i], error))
            return document_prefix_error(error, "row %zu of \"races\"", i + 1);
    return !given(&fields, NETWORK) || read_network(given(&fields, NETWORK), report, error);
}

bool report_read(const char *path, struct report *report, struct error_message *error)
{
    *report = (struct report){0};
    json_t *root = document_load(path, REPORT_FILE_LIMIT, error);
    bool read =
        root && (read_report(root, report, error) || document_prefix_error(error, "%s", path));
    json_decref(root);
    if (!read) {
        free(report->rows);
        *report = (struct report){0};
    }
    return read;
}
