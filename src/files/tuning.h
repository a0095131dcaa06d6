/* Tuning files. What tuning_read() returns is all that a file holds, so writing it back, with more
 * rules before or after, loses nothing. */
#ifndef CHOIR_FILES_TUNING_H
#define CHOIR_FILES_TUNING_H

#include "base/arithmetic.h"
#include "select/rule.h"
#include "text/complaint.h"

#define TUNING_FILE_LIMIT (4 * MIB)

/* The caller frees `*rules`, which is NULL after a failure. */
bool tuning_read(const char *path, struct rule **rules, size_t *count, struct complaint *complaint);

/* One rule a line, whole or not at all. It refuses to write more than it could read. */
bool tuning_write(const char *path, const struct rule *rules, size_t count,
                  struct complaint *complaint);

#endif
