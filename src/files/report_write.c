#include "files/report_file.h"

#include "files/document.h"
#include "files/file.h"
#include "report/summary.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *report_destination(const char *path, struct complaint *complaint)
{
    bool table = strcmp(path, "-") == 0;
    if (!table && !file_can_replace(path, complaint))
        return NULL;
    char *destination = NULL;
    if (table || path[0] == '/') {
        destination = strdup(path);
    } else {
        char *directory = getcwd(NULL, 0);
        if (directory && asprintf(&destination, "%s/%s", directory, path) < 0)
            destination = NULL;
        free(directory);
    }
    if (!destination)
        complain(complaint, "%s: cannot find its full path: %s", path, strerror(errno));
    return destination;
}

/* Each of these takes over `value`. A failure frees the container and leaves NULL in its place. */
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
    return json_pack("[II]", (json_int_t)range.least, (json_int_t)range.most);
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
    return object;
}

/* A name that is not UTF-8 is left out. */
static void set_name(json_t **object, const char *key, const char *name)
{
    json_t *value = *name ? json_string(name) : NULL;
    if (value)
        set(object, key, value);
}

static bool save(const char *path, const struct report *report, struct complaint *complaint)
{
    json_t *root = json_pack("{sisi}", "format", 1, "ranks", report->ranks);
    set_name(&root, "program", report->program);
    set_name(&root, "host", report->host);
    set(&root, "elapsed", json_real(report->elapsed));
    set(&root, "clock_error", json_real(report->clock_error));
    if (report->unrecorded)
        set(&root, "unrecorded", json_integer((json_int_t)report->unrecorded));
    json_t *calls = json_array();
    for (size_t i = 0; i < report->count; i++)
        append(&calls, row_to_json(&report->rows[i]));
    set(&root, "calls", calls);

    bool saved = root ? document_save(path, root, complaint)
                      : complain(complaint, "%s: no memory to write the file", path);
    json_decref(root);
    return saved;
}

static bool print(const struct report *report, struct complaint *complaint)
{
    struct summary summary;
    bool made = summary_make(&summary, report);
    if (made)
        summary_print(stderr, &summary, SIZE_MAX);
    summary_free(&summary);
    return made || complain(complaint, "no memory to print the report");
}

bool report_write(const char *path, const struct report *report, struct complaint *complaint)
{
    /* The program may have chosen a locale with a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return complain(complaint, "no memory to write the report");
    locale_t theirs = uselocale(plain);
    bool written =
        strcmp(path, "-") == 0 ? print(report, complaint) : save(path, report, complaint);
    uselocale(theirs);
    freelocale(plain);
    return written;
}
