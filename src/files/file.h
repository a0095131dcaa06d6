/* Writes a file whole or not at all. */
#ifndef CHOIR_FILES_FILE_H
#define CHOIR_FILES_FILE_H

#include "text/error.h"

#include <stddef.h>

/* A failure or an interruption leaves the old file as it was. The file keeps its permissions, and
 * a symbolic link stays one. A device or a pipe is simply written to. */
bool file_replace(const char *path, const char *text, size_t length, struct error_message *error);

/* Whether file_replace() is likely to succeed, for asking before a long job. It changes nothing. */
bool file_can_replace(const char *path, struct error_message *error);

/* The path as it holds whatever directory the program moves to. The caller frees it. */
char *file_absolute(const char *path, struct error_message *error);

/* Whether both exist and are one file, so that writing one would lose the other. */
bool file_is_same(const char *path, const char *other);

/* The same, or else whether both name one place for a file that is yet to be made. */
bool file_is_same_path(const char *path, const char *other);

#endif
