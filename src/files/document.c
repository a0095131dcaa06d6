/* Reads and writes JSON files with jansson, and turns its errors into messages that a user can act
 * on. */
#include "files/document.h"

#include "files/file.h"
#include "text/quantity.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct source {
    int descriptor;
    size_t limit, taken;
    int error;
};

bool document_prefix_error(struct error_message *error_message, const char *format, ...)
{
    struct error_message place;
    struct error_message cause = *error_message;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place.text, sizeof place.text, format, arguments);
    va_end(arguments);
    return error_set(error_message, "%s: %s", place.text, cause.text);
}

/* jansson's callback for reading. It replaces a byte order mark by spaces, and ends the input at an
 * error or beyond the limit. */
static size_t feed(void *buffer, size_t room, void *context)
{
    static const char mark[3] = "\xEF\xBB\xBF";
    struct source *source = context;
    ssize_t got = TEMP_FAILURE_RETRY(read(source->descriptor, buffer, room));
    if (got < 0) {
        source->error = errno;
        return 0;
    }
    if (!source->taken && (size_t)got >= sizeof mark && memcmp(buffer, mark, sizeof mark) == 0)
        memset(buffer, ' ', sizeof mark);
    source->taken += (size_t)got;
    return source->taken > source->limit ? 0 : (size_t)got;
}

static const char *hint(const json_error_t *error)
{
    switch (json_error_code(error)) {
    case json_error_invalid_utf8:
        return "; save the file as UTF-8";
    case json_error_premature_end_of_input:
        return "; is the file cut short?";
    case json_error_invalid_syntax:
        return "; JSON has only straight double quotes, no comments and no comma before ] or }";
    default:
        return "";
    }
}

static json_t *parse(struct source *source, struct error_message *error_message)
{
    struct stat status;
    json_error_t error = {0};
    json_t *root = NULL;
    errno = 0;
    if (fstat(source->descriptor, &status) == 0 && (size_t)status.st_size > source->limit)
        source->taken = (size_t)status.st_size;
    else
        root = json_load_callback(feed, source, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    /* jansson reports a failed allocation as no error at all, or as a bad token. */
    bool too_large = !root && errno == ENOMEM;
    if (source->error)
        error_set(error_message, "cannot read: %s", strerror(source->error));
    else if (source->taken > source->limit)
        error_set(error_message, "the file is larger than the limit of %s",
                  size_format(source->limit).text);
    else if (!source->taken)
        error_set(error_message, "the file is empty");
    else if (too_large)
        error_set(error_message, "not enough memory to read the file");
    else if (!root)
        error_set(error_message, "line %d, column %d: %s%s", error.line, error.column, error.text,
                  hint(&error));
    else
        return root;
    json_decref(root);
    return NULL;
}

static bool check_format(json_t *root, struct error_message *error_message)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(root, key, value)
    {
        struct value_text room;
        if (word_is(word_of(key), "format"))
            return word_is(document_word(value, &room), "1") ||
                   error_set(error_message,
                             "\"format\" is %s, and this version reads only format 1", room.text);
    }
    return error_set(error_message, "the file is no object with \"format\": 1");
}

json_t *document_load(const char *path, size_t limit, struct error_message *error_message)
{
    /* A blocking open would hang on a named pipe that nobody writes to. */
    struct source source = {open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), limit, 0, 0};
    if (source.descriptor < 0) {
        error_set(error_message, "%s: cannot read: %s", path, strerror(errno));
        return NULL;
    }
    fcntl(source.descriptor, F_SETFL, 0);
    json_t *root = parse(&source, error_message);
    close(source.descriptor);
    if (root && check_format(root, error_message))
        return root;
    json_decref(root);
    document_prefix_error(error_message, "%s", path);
    return NULL;
}

bool document_save(const char *path, const json_t *document, struct error_message *error_message)
{
    char *text = json_dumps(document, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    if (!text)
        return error_set(error_message, "%s: no memory to write the file", path);
    size_t length = strlen(text);
    text[length] = '\n';
    bool saved = file_replace(path, text, length + 1, error_message);
    free(text);
    return saved;
}

bool document_members(json_t *object, const char *const *keys, size_t count, size_t needed,
                      json_t **values, struct error_message *error_message)
{
    struct value_text room;
    for (size_t i = 0; i < count; i++)
        values[i] = NULL;
    if (!json_is_object(object))
        return error_set(error_message, "expected an object {...} and found %.80s",
                         document_word(object, &room).start);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value)
    {
        int index = word_find(word_of(key), keys, count);
        if (index < 0)
            return error_set(error_message, "unknown key \"%.80s\"; the keys are %s", key,
                             word_list_of(keys, count).text);
        if (values[index])
            return error_set(error_message, "the key \"%s\" is given twice", keys[index]);
        values[index] = value;
    }
    for (size_t i = 0; i < count; i++) {
        if (json_is_null(values[i]))
            values[i] = NULL;
        if (i < needed && !values[i])
            return error_set(error_message, "the key \"%s\" is missing", keys[i]);
    }
    return true;
}

struct word document_word(const json_t *value, struct value_text *room)
{
    double real = json_real_value(value);
    bool whole = json_is_real(value) && real == floor(real) && fabs(real) < 0x1p62;
    if (whole) {
        snprintf(room->text, sizeof room->text, "%lld", (long long)real);
    } else if (json_is_string(value)) {
        /* Mark a string that is cut short, so that it is not mistaken for its own beginning. */
        if (!word_copy(word_of(json_string_value(value)), room->text, sizeof room->text))
            snprintf(room->text, sizeof room->text, "%.250s ...", json_string_value(value));
    } else {
        char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        snprintf(room->text, sizeof room->text, "%s", text ? text : "");
        free(text);
    }
    return word_of(room->text);
}
