/* Replaces a file whole or not at all, and answers questions about paths. A function with an
 * `error` parameter sets it on failure, and returns false or NULL. */
#ifndef CHOIR_FILES_FILE_H
#define CHOIR_FILES_FILE_H

#include "text/error.h"

#include <stddef.h>

/* Makes `text` the contents of the file, which need not exist. A failure or an interruption leaves
 * the old file as it was. The file keeps its permissions, and a symbolic link stays a link. A
 * device or a pipe is simply written to. */
bool file_replace(const char *path, const char *text, size_t length, struct error_message *error);

/* Returns whether file_replace() is likely to succeed, so that a long job can find out before it
 * starts. It leaves the file as it is. */
bool file_can_replace(const char *path, struct error_message *error);

/* Returns the absolute form of `path`, which stays valid if the program changes its directory. The
 * caller frees it. */
char *file_absolute(const char *path, struct error_message *error);

/* Returns whether both paths lead to the same existing regular file, so that writing one would
 * destroy the other. */
bool file_is_same(const char *path, const char *other);

/* Like file_is_same(), but also returns true if both paths name the same place for a file that does
 * not exist yet. */
bool file_is_same_path(const char *path, const char *other);

#endif
