/* Reads, writes and updates tuning files, which are lists of rules (select/rule.h, docs/files.md).
 * The rules that tuning_read() returns are all that a file holds, so writing them back with others
 * added loses nothing. A function that fails sets `error` and returns false or NULL. */
#ifndef CHOIR_FILES_TUNING_H
#define CHOIR_FILES_TUNING_H

#include "base/arithmetic.h"
#include "select/rule.h"
#include "text/error.h"

#define TUNING_FILE_LIMIT (4 * MIB)

/* Reads a file's rules. The caller frees `*rules`, which is NULL after a failure. */
bool tuning_read(const char *path, struct rule **rules, size_t *count, struct error_message *error);

/* Writes the rules, one to a line, whole or not at all. It refuses to write a file larger than
 * tuning_read() would accept. */
bool tuning_write(const char *path, const struct rule *rules, size_t count,
                  struct error_message *error);

/* Like tuning_read(), but a missing or empty file counts as one without rules. */
bool tuning_read_if_present(const char *path, struct rule **rules, size_t *count,
                            struct error_message *error);

/* Checks that tuning_update() could read and replace the file at this point. Returns the absolute
 * form of `path`, which the caller frees. */
char *tuning_destination(const char *path, struct error_message *error);

/* Adds rules to the front of a tuning file, which need not exist yet. A rule whose origin is
 * WITHDRAWN is not added, but removed from the file. Any other old rule is removed only if new
 * rules with the same conditions cover all of its sizes, and a learnt rule never removes a written
 * one. `*kept` is set to the number of old rules that stay. A lock keeps concurrent updates of one
 * file apart. */
bool tuning_update(const char *path, const struct rule *rules, size_t count, size_t *kept,
                   struct error_message *error);

#endif
