/* choir's JSON files: loading them as people save them, and the checks that all readers share. */
#ifndef CHOIR_FILES_DOCUMENT_H
#define CHOIR_FILES_DOCUMENT_H

#include "text/error.h"
#include "text/words.h"

#include <jansson.h>

/* Loads an object with "format": 1 from a file of at most `limit` bytes, which may start with a
 * byte order mark. NULL after a complaint that names the file. */
json_t *document_load(const char *path, size_t limit, struct error_message *error);

/* Writes indented JSON, whole or not at all. */
bool document_save(const char *path, const json_t *document, struct error_message *error);

/* The complaints of the functions below give only the cause. This puts the place before it, as in
 * document_at(error, "%s: rule %zu", path, number), and returns false. */
bool document_at(struct error_message *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Sorts an object's values by `keys`, which match in any case; one that is absent or null gives
 * NULL. An unknown or repeated key is an error, and so is the lack of one of the first `needed`. */
bool document_members(json_t *object, const char *const *keys, size_t count, size_t needed,
                      json_t **values, struct error_message *error);

struct value_text {
    char text[256];
};

/* Spells a value in `room`, so that 64, 64.0 and "64" all give the same word. */
struct word document_word(const json_t *value, struct value_text *room);

#endif
