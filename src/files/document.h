/* Loads and saves choir's JSON files, and has the checks that all their readers share. People edit
 * these files by hand, so harmless variations are accepted, such as a byte order mark, keys in any
 * case and numbers in quotes. A function that fails sets `error` and returns false or NULL. */
#ifndef CHOIR_FILES_DOCUMENT_H
#define CHOIR_FILES_DOCUMENT_H

#include "text/error.h"
#include "text/words.h"

#include <jansson.h>

/* Loads a JSON object with "format": 1 from a file of at most `limit` bytes. The caller releases
 * the result with json_decref(). On failure, the error message names the file. */
json_t *document_load(const char *path, size_t limit, struct error_message *error);

/* Writes the document as indented JSON, whole or not at all. */
bool document_save(const char *path, const json_t *document, struct error_message *error);

/* Puts a place in front of an error message that gives only the cause, as in
 * document_prefix_error(error, "%s: rule %zu", path, number). Always returns false. */
bool document_prefix_error(struct error_message *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Sets values[i] to the object's member keys[i], or to NULL if that is absent or null. Keys match
 * in any case. It is an error if a key is unknown or repeated, or if one of the first `needed` keys
 * has no value. The error message gives only the cause. */
bool document_members(json_t *object, const char *const *keys, size_t count, size_t needed,
                      json_t **values, struct error_message *error);

struct value_text {
    char text[256];
};

/* Writes a value as text into `room`, and returns it as a word. 64, 64.0 and "64" all give the same
 * word. */
struct word document_word(const json_t *value, struct value_text *room);

#endif
