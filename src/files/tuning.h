/* Tuning files. What tuning_read() returns is all that a file holds, so writing it back, with more
 * rules before or after, loses nothing. */
#ifndef CHOIR_FILES_TUNING_H
#define CHOIR_FILES_TUNING_H

#include "base/arithmetic.h"
#include "select/rule.h"
#include "text/error.h"

#define TUNING_FILE_LIMIT (4 * MIB)

/* The caller frees `*rules`, which is NULL after a failure. */
bool tuning_read(const char *path, struct rule **rules, size_t *count, struct error_message *error);

/* One rule a line, whole or not at all. It refuses to write more than it could read. */
bool tuning_write(const char *path, const struct rule *rules, size_t count,
                  struct error_message *error);

/* Adds new rules to a tuning file, which need not exist yet. */

/* As tuning_read(), but a missing or empty file has no rules. */
bool tuning_read_old(const char *path, struct rule **rules, size_t *count,
                     struct error_message *error);

/* The absolute form of `path`, for the caller to free. NULL if an update would fail now. */
char *tuning_destination(const char *path, struct error_message *error);

/* Puts the new rules first. An old rule goes only if new ones with the same conditions cover all of
 * its sizes, or if it is among them as WITHDRAWN. A learnt rule displaces no written one. `kept`
 * counts the others. Updates of one file take turns. */
bool tuning_update(const char *path, const struct rule *rules, size_t count, size_t *kept,
                   struct error_message *error);

#endif
